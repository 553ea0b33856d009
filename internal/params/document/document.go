// Package document reads the named values of a JSON, YAML, TOML or INI file, of
// Fortran namelists, and of lines of key = value.
package document

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A document past MaxSize or MaxDepth is not read. Values past the other limits are left out.
const (
	MaxSize   = 1 << 20 // bytes
	MaxDepth  = 32      // levels of keys and lists
	MaxValues = 1000
	MaxKey    = 128      // bytes of a key, with those above it
	MaxText   = 4096     // bytes of a value
	MaxTotal  = 64 << 10 // bytes of all values
)

// A Value is a key and its value. Nested keys are joined by dots, and a list is JSON text.
type Value struct {
	Key, Text string
	// IsText means that the document says so, as by quotes. Otherwise Text may be a number.
	IsText bool
}

// Contents is what a document holds.
type Contents struct {
	Values  []Value
	LeftOut int // how many further values were past a limit
}

// A format reads a text, which is UTF-8.
type format struct {
	name string
	read func(text []byte) (*node, error)
}

var (
	jsonFormat     = format{"JSON", readJSON}
	yamlFormat     = format{"YAML", readYAML}
	tomlFormat     = format{"TOML", readTOML}
	iniFormat      = format{"INI", readINI}
	namelistFormat = format{"a Fortran namelist", readNamelists}
	linesFormat    = format{"lines of key = value", readLines}
)

// formats has the extensions that stand for one format.
var formats = map[string]format{
	".json": jsonFormat, ".yaml": yamlFormat, ".yml": yamlFormat, ".toml": tomlFormat,
	".ini": iniFormat, ".nml": namelistFormat, ".mdp": linesFormat,
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// HasFormat reports whether a file's extension says how it is read.
func HasFormat(name string) bool {
	_, has := formats[extension(name)]
	return has
}

// formatOf goes by the extension, or else by how the text begins.
func formatOf(name string, text []byte) format {
	if known, has := formats[extension(name)]; has {
		return known
	}
	switch ext := extension(name); {
	case startsLikeJSON(text):
		return jsonFormat
	case hasNamelist(text):
		return namelistFormat
	case ext == ".cfg" || ext == ".conf" || startsWithSection(text) || !bytes.Contains(text, []byte("=")):
		return iniFormat
	}
	return linesFormat
}

var errSize = fmt.Errorf("it is larger than %d MiB", MaxSize>>20)

// Read returns the values of the file that has the given name and text.
func Read(name string, text []byte) (Contents, error) {
	if len(text) > MaxSize {
		return Contents{}, errSize
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return Contents{}, err
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))

	format := formatOf(name, text)
	root, err := format.read(text)
	if err == nil && root.form != mapping {
		err = errNoKeys
	}
	if err != nil {
		return Contents{}, fmt.Errorf("it does not read as %s: %w", format.name, err)
	}
	return flatten(root), nil
}

// Is reports whether a file is a document of any kind, XML included, and so no
// table, whatever numbers it holds. text may be only its beginning.
func Is(name string, text []byte) bool {
	switch extension(name) {
	case ".json", ".jsonl", ".ndjson", ".ipynb", ".yaml", ".yml", ".toml", ".nml", ".mdp", ".xml", ".html", ".svg":
		return true
	case ".ini", ".cfg", ".conf": // Tables of initial conditions and of atoms have these too.
		return startsWithSection(text) || startsWithAssignment(text) && !hasRowOfNumbers(text)
	}
	return startsLikeJSON(text) || startsLikeXML(text)
}
