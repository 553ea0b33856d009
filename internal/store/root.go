package store

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// FormatVersion is the version of the files that this program writes.
const FormatVersion = 1

// The layouts.
const (
	Tree  = "tree"
	Stack = "stack"
)

// Options are the choices that decide names, parameters, layout, type and
// precision. A collection records them, so that later runs agree with the first.
type Options struct {
	Layout     string   `json:"layout"`
	Flat       bool     `json:"flat,omitempty"`
	Pattern    string   `json:"pattern,omitempty"`
	Params     []string `json:"params,omitempty"` // paths from the collection's folder
	ParamNames []string `json:"param_names,omitempty"`
	GroupBy    []string `json:"group_by,omitempty"`
	Dtype      string   `json:"dtype,omitempty"`    // "" is auto
	Integers   string   `json:"integers,omitempty"` // the type of tables of integers: int64 or float64
	Ndmin      int      `json:"ndmin,omitempty"`
	Precision  string   `json:"precision,omitempty"` // "" is exact
}

// PathFrom rewrites a path for Options.Params, so that it holds wherever a later run starts.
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

// Root is what a collection says about itself.
type Root struct {
	Options *Options // nil if another program wrote the file
	History []string
	Merged  []string    // the parts that were merged into it; see PathFrom
	Attrs   []attr.Attr // from --attr, or added by hand
	Cube    *Cube       // nil for a tree

	creator bool
}

// Cube describes the layers of the stack layout.
type Cube struct {
	Type       element.Type
	Rows, Cols int
}

// Layout returns Tree or Stack.
func (r Root) Layout() string {
	if r.Options == nil {
		return Tree
	}
	return r.Options.Layout
}

const (
	attrVersion = "format_version"
	attrCreator = "creator"
	attrHistory = "history"
	attrOptions = "collect_options"
	attrMerged  = "collect_merged"
	// otherPrefix moves aside another program's attribute that has one of those names.
	otherPrefix = "original_"
)

func parseRoot(attrs []attr.Attr) (r Root, err error) {
	if v, ok := attr.Get(attrs, attrVersion).(int64); ok && v > FormatVersion {
		return r, fmt.Errorf("has format_version %d, and this collect-h5 knows only %d; use a newer one", v, FormatVersion)
	}
	ours := attr.Get(attrs, attrOptions) != nil
	for _, a := range attrs {
		text, isText := a.Value.(string)
		switch {
		case a.Name == attrOptions:
			r.Options = &Options{}
			if json.Unmarshal([]byte(text), r.Options) != nil || r.Options.Layout != Tree && r.Options.Layout != Stack {
				return r, fmt.Errorf("is damaged: its %s are unreadable", attrOptions)
			}
		case a.Name == attrHistory && isText:
			r.History = splitLines(text)
		case a.Name == attrMerged && ours && isText:
			r.Merged = splitLines(text)
		case ours && (a.Name == attrVersion || a.Name == attrCreator && strings.HasPrefix(text, "collect-h5")):
			r.creator = r.creator || a.Name == attrCreator
		case a.Name == attrHistory || a.Name == attrVersion || a.Name == attrCreator:
			r.Attrs = append(r.Attrs, attr.Attr{Name: freeName(attrs, a.Name), Value: a.Value})
		default:
			r.Attrs = append(r.Attrs, a)
		}
	}
	return r, nil
}

// freeName prefixes name until none of attrs has it.
func freeName(attrs []attr.Attr, name string) string {
	for attr.Get(attrs, name) != nil {
		name = otherPrefix + name
	}
	return name
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// write sets the attributes of a root group that differ from r, and returns the digest of all.
func (r Root) write(group libhdf5.Object, creator string) (uint64, error) {
	options, err := json.Marshal(r.Options)
	if err != nil {
		return 0, err
	}
	want := append([]attr.Attr{
		{Name: attrVersion, Value: int64(FormatVersion)},
		{Name: attrOptions, Value: string(options)},
		{Name: attrHistory, Value: strings.Join(r.History, "\n")},
	}, r.Attrs...)
	want = appendText(want, attrMerged, strings.Join(r.Merged, "\n"))
	has, err := group.Attrs()
	if err != nil {
		return 0, err
	}
	if r.creator {
		want = append(want, attr.Attr{Name: attrCreator, Value: attr.Get(has, attrCreator)})
	} else {
		want = append(want, attr.Attr{Name: attrCreator, Value: creator})
	}
	changed := slices.DeleteFunc(slices.Clone(want), func(a attr.Attr) bool {
		old := attr.Get(has, a.Name)
		return old != nil && valueDigest(old, 0, false) == valueDigest(a.Value, 0, false)
	})
	return digest(element.Type{}, nil, want, false), group.SetAttrs(changed...)
}

// setAttr returns attrs with a in place of its namesake.
func setAttr(attrs []attr.Attr, a attr.Attr) []attr.Attr {
	return append(slices.DeleteFunc(slices.Clone(attrs), func(b attr.Attr) bool { return b.Name == a.Name }), a)
}

// Difference is a flag on which two sets of options disagree.
type Difference struct {
	Flag    string
	Was, Is string // such as "with --ndmin 2" and "without --ndmin"
}

// Differences lists where next would store tables otherwise than o. The
// parameter lists do not count, since a sweep may have several.
func (o Options) Differences(next Options) (list []Difference) {
	was, is := o.flags(), next.flags()
	for i, flag := range was {
		if flag != is[i] {
			list = append(list, Difference{flag.name, flag.String(), is[i].String()})
		}
	}
	return list
}

type flagValue struct{ name, value string }

func (o Options) flags() []flagValue {
	return []flagValue{
		{"flat", strconv.FormatBool(o.Flat)}, {"pattern", o.Pattern}, {"param-names", strings.Join(o.ParamNames, ",")},
		{"group-by", strings.Join(o.GroupBy, ",")}, {"dtype", o.Dtype}, {"ndmin", strconv.Itoa(o.Ndmin)}, {"precision", o.Precision},
	}
}

func (f flagValue) String() string {
	switch f.value {
	case "", "false", "0":
		return "without --" + f.name
	case "true":
		return "with --" + f.name
	}
	return "with --" + f.name + " " + f.value
}
