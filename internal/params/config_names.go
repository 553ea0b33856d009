package params

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/glob"
	"github.com/collecth5/collect-h5/internal/params/document"
	"github.com/collecth5/collect-h5/internal/source"
)

// This file tells which files of a sweep are configurations, by their names.

// configWords are what configuration files, and the folders for them, are usually called.
var configWords = strings.Fields(`config configs configuration conf cfg params param parameters parameter
	hparams hyperparams hyperparameters settings statepoint args options opts input inputs namelist`)

// resultWords mark values that a run has found, as in best_params.json.
var resultWords = strings.Fields(`best fit fitted final optimal optimized result results`)

// IsConfig reports whether a file has the usual name of a configuration.
func IsConfig(name string) bool {
	dir, base := splitPath(trimCompression(name))
	ext := strings.ToLower(path.Ext(base))
	if ext == ".nml" || ext == ".mdp" {
		return !strings.HasPrefix(base, "._") // macOS leaves those beside each file.
	}
	hasFormat := document.HasFormat(base)
	if !hasFormat && (len(base) < 3 || !strings.Contains("acCpPhsinoSI", base[:1])) {
		return false // Most files are ruled out here, at little cost.
	}
	words := strings.FieldsFunc(strings.ToLower(strings.TrimSuffix(base, path.Ext(base))), isNoLetter)
	isIn := func(list []string) func(string) bool {
		return func(word string) bool { return slices.Contains(list, word) }
	}
	if hasFormat {
		return slices.ContainsFunc(words, isIn(configWords)) && !slices.ContainsFunc(words, isIn(resultWords)) && !strings.HasPrefix(base, "._")
	}
	// Without a format the name must be all the more usual, and .git/config is not a run's.
	isHidden := strings.HasPrefix(path.Base(dir), ".") && dir != ""
	return len(words) == 1 && isIn(configWords)(words[0]) && ext != ".list" && !isHidden
}

// ConfigGlobs are the globs by which the user names further configuration files.
type ConfigGlobs []string

// Validate fails if a glob is malformed.
func (g ConfigGlobs) Validate() error {
	for _, text := range g {
		if text == "" || !glob.NewPath(source.Clean(text)).Valid() {
			return fmt.Errorf("%v %q is no valid glob", flagname.Config, text)
		}
	}
	return nil
}

// With returns the globs, and then those of more that are new.
func (g ConfigGlobs) With(more ConfigGlobs) ConfigGlobs {
	for _, text := range more {
		if !slices.Contains(g, text) {
			g = append(slices.Clip(g), text)
		}
	}
	return g
}

// A Config is a file that may be a configuration.
type Config struct {
	Path string // clean
	// IsNamed means that the user has named it, and ByItself that no wildcard stood for its name.
	IsNamed, ByItself bool
}

// MustRead reports whether it is worth a warning if the file does not read as a
// configuration. Otherwise it is something else, such as a table called config.dat.
func (c Config) MustRead() bool { return c.IsNamed || document.HasFormat(trimCompression(c.Path)) }

// A ConfigOutcome is what has come of reading a file that may be a configuration.
type ConfigOutcome struct {
	document.Contents
	// IsConfig means that it is one, or is meant to be, and so is no table.
	IsConfig bool
	Warning  string // or ""
}

// Read reads the file's text.
func (c Config) Read(text []byte) ConfigOutcome {
	text, err := decompress(text)
	if !c.MustRead() && !bytes.ContainsAny(text[:min(len(text), 4096)], "=:") {
		return ConfigOutcome{}
	}
	var contents document.Contents
	if err == nil {
		contents, err = document.Read(trimCompression(c.Path), text)
	}
	switch {
	case err != nil && c.MustRead():
		return ConfigOutcome{IsConfig: true, Warning: "this configuration gives no parameters, since " + err.Error()}
	case contents.LeftOut > 0:
		return ConfigOutcome{contents, true, fmt.Sprintf("%d values of this configuration are left out; the limits are %d keys, %d bytes for a key, %d for a value and %d for all values",
			contents.LeftOut, document.MaxValues, document.MaxKey, document.MaxText, document.MaxTotal)}
	}
	return ConfigOutcome{Contents: contents, IsConfig: c.MustRead() || len(contents.Values) > 0}
}

// decompress returns the text in a file, but not much more than a document may have.
func decompress(content []byte) ([]byte, error) {
	format := compression.Detect(content)
	if format == compression.None {
		return content, nil
	}
	var r compression.Reader
	defer r.Close()
	r.Reset(bytes.NewReader(content), format)
	return io.ReadAll(io.LimitReader(&r, document.MaxSize+1))
}

// A ConfigFinder picks the configurations from the files of a sweep.
type ConfigFinder struct {
	globs   []glob.Path
	isExact []bool
}

// Finder returns a finder of the files that the globs name, and of those with usual names.
func (g ConfigGlobs) Finder() ConfigFinder {
	var f ConfigFinder
	for _, text := range g {
		// A glob is matched against the end of a path anyway.
		f.globs = append(f.globs, glob.NewPath(strings.TrimPrefix(source.Namer()(text), "**/")))
		f.isExact = append(f.isExact, !glob.HasWildcard(path.Base(text)))
	}
	return f
}

// Named returns the file at a clean path as a configuration, and whether a glob names it.
func (f ConfigFinder) Named(name string) (Config, bool) {
	c := Config{Path: name}
	for i, pattern := range f.globs {
		if pattern.MatchesEnd(name) || pattern.WouldFind(name) {
			c.IsNamed = true
			c.ByItself = c.ByItself || f.isExact[i]
		}
	}
	return c, c.IsNamed
}

// MayBe reports whether [ConfigFinder.Find] could return a file, whatever the others are.
func (f ConfigFinder) MayBe(name string) bool {
	_, isNamed := f.Named(name)
	return isNamed || IsConfig(name) || document.HasFormat(name) && Values(name) != ""
}

// Find returns the configurations among candidates. A document such as run_3.json
// is one if a file or folder among all the sweep's paths has its stem.
func (f ConfigFinder) Find(candidates []string, all iter.Seq[string]) (found []Config) {
	byStem := map[string][]string{}
	for _, name := range candidates {
		if c, isNamed := f.Named(name); isNamed || IsConfig(name) {
			found = append(found, c)
		} else if f.MayBe(name) {
			byStem[withoutExtension(name)] = append(byStem[withoutExtension(name)], name)
		}
	}
	if len(byStem) == 0 {
		return found
	}
	for name := range all {
		if document.HasFormat(name) {
			continue
		}
		for _, stem := range []string{withoutExtension(name), path.Dir(name)} {
			for _, sibling := range byStem[stem] {
				found = append(found, Config{Path: sibling})
			}
			delete(byStem, stem)
		}
	}
	return found
}

func withoutExtension(name string) string {
	dir, base := splitPath(name)
	return name[:len(dir)+len(stem(base))]
}
