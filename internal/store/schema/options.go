package schema

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/params"
)

// TextPrecision is the precision that keeps the digits which the source had.
const TextPrecision = "text"

// Options are the choices that decide names, parameters, layout, type and
// precision. A collection records them, so that later jobs agree with the first.
type Options struct {
	Layout     string             `json:"layout"`
	Flat       bool               `json:"flat,omitempty"`
	Pattern    string             `json:"pattern,omitempty"`
	Params     []string           `json:"params,omitempty"` // paths from the collection's folder
	ParamNames []string           `json:"param_names,omitempty"`
	Config     params.ConfigGlobs `json:"config,omitempty"`
	GroupBy    []string           `json:"group_by,omitempty"`
	Dtype      string             `json:"dtype,omitempty"`    // "" is auto
	Integers   string             `json:"integers,omitempty"` // the type of tables of integers: int64 or float64
	Ndmin      int                `json:"ndmin,omitempty"`
	Precision  string             `json:"precision,omitempty"` // "" is exact

	// Renamed is what edit has done to the parameters of all runs, for later ones to follow.
	Renamed params.Renaming `json:"renamed,omitempty"`

	// Adopted means that another program made the file. It never records a lossy
	// option, so each job that wants one has to ask for it.
	Adopted bool `json:"adopted,omitempty"`
}

// Rounds reports whether values are stored with fewer bits than were read.
func (o Options) Rounds() bool { return o.Precision != "" || o.Dtype == "float32" }

// LosesDigits reports whether that rounding keeps the source from being printed back.
func (o Options) LosesDigits() bool {
	return o.Precision != "" && o.Precision != TextPrecision || o.Dtype == "float32"
}

// WithoutRounding returns the options less those that round.
func (o Options) WithoutRounding() Options {
	o.Precision = ""
	if o.Dtype == "float32" {
		o.Dtype = ""
	}
	return o
}

// PathFrom rewrites a path for Options.Params, so that it holds wherever a later job starts.
func PathFrom(collection, path string) string {
	dir, _ := filepath.Abs(filepath.Dir(collection))
	full, _ := filepath.Abs(path)
	if relative, err := filepath.Rel(dir, full); err == nil {
		return relative
	}
	return path
}

// PathBeside is the opposite of PathFrom.
func PathBeside(collection, path string) string { return filepath.Join(filepath.Dir(collection), path) }

// PathsBeside is PathBeside for each of paths.
func PathsBeside(collection string, paths []string) (beside []string) {
	for _, path := range paths {
		beside = append(beside, PathBeside(collection, path))
	}
	return beside
}

// recordedOptions is the attribute collect_options. It also has what a file says about itself alone.
type recordedOptions struct {
	Options
	Part  int      `json:"part,omitempty"`  // the file's number, if it is a part
	Texts textSums `json:"texts,omitempty"` // of the root group's other attributes
	Sum   string   `json:"xxh3,omitempty"`  // of the other keys
}

func formatOptions(recorded recordedOptions) string {
	text, _ := json.Marshal(recorded) // Strings and numbers cannot fail.
	recorded.Sum = optionsSum(text)
	text, _ = json.Marshal(recorded)
	return string(text)
}

// parseOptions also reports whether the options still match their checksum, if they have one.
func parseOptions(text string) (recorded recordedOptions, intact bool, err error) {
	err = json.Unmarshal([]byte(text), &recorded)
	if err != nil || !IsLayout(recorded.Layout) {
		return recorded, false, fmt.Errorf("its %s are unreadable", attrOptions)
	}
	if recorded.Sum != "" {
		return recorded, recorded.Sum == optionsSum([]byte(text)), nil
	}
	return recorded, neverHadSum(text), nil
}

// optionsSum covers all other keys of a JSON object, known or not, however it is spaced and ordered.
func optionsSum(object []byte) string {
	var keys map[string]any
	_ = json.Unmarshal(object, &keys) // It has been read or written as JSON before.
	delete(keys, "xxh3")
	canonical, _ := json.Marshal(keys)
	return strconv.FormatUint(xxh3.Hash(canonical), 16)
}
