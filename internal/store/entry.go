// Package store reads and writes collections. docs/format.md describes the file.
//
// A [Reader] reads one file. Writing goes through four types, each of which
// comes from the one before, so that no step can be taken out of turn:
//
//	Collection   holds the lock, and tells what is recorded
//	Stored       knows all names
//	Writer       takes tables, and decides what happens to a name that is taken
//	Drafts       are complete, and can be verified and published
//
// The layouts differ only in the [h5.Builder] and [h5.Reader] that backend.go chooses.
package store

import (
	"fmt"
	"path"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/parse"
)

// Kind says what an entry holds.
type Kind uint8

// The kinds.
const (
	Numbers Kind = iota // a table of numbers or records
	Bytes               // a file kept as it was, under FilesGroup
	Other               // a dataset that is no table, which another program added
)

// FilesGroup is the group for entries of kind Bytes.
const FilesGroup = cube.FilesGroup

// FolderMark is the base name of the entry that holds a folder's mode and time.
const FolderMark = ".this-folder"

// IsFolderMark reports whether an entry's name is of that form.
func IsFolderMark(name string) bool {
	return strings.HasSuffix(name, "/"+FolderMark) && strings.HasPrefix(name, FilesGroup+"/")
}

// Entry is all that a collection says about one table or file, but its values.
type Entry struct {
	Name       string // without the leading slash
	Kind       Kind
	Type       element.Type
	Shape      []int // of the dataset, or of one layer of the cube
	Rows, Cols int   // of the table, whatever the Shape; for Bytes, the size and 1

	Filename       string // "" for a dataset that somebody added by hand
	Bundle         string // the name of the bundle that it came in
	Header, Footer string
	Columns        []string
	Notes          []parse.Note
	Params         []attr.Attr // every other attribute
	Source         *Source     // nil if another program stored it

	// Difference turns the table, printed back, into its source; see package
	// difference. For a source that was cut into pieces, the last piece has it,
	// unless they are blocks, which each have their own.
	Difference string

	dataset *h5.Dataset // nil unless the entry was read from a file
}

// Shape is the size of a table.
type Shape struct{ Rows, Cols int }

func (s Shape) String() string { return fmt.Sprintf("%d×%d", s.Rows, s.Cols) }

// The attributes that are not parameters.
const (
	attrFilename   = "filename"
	attrHeader     = "header"
	attrFooter     = "footer"
	attrColumns    = "columns"
	attrNotes      = "source_notes"
	attrBundle     = "source_bundle"
	attrInfo       = "source_info"
	attrDifference = "source_diff"
)

// isOwnText reports whether name is that of one of our attributes that hold a string.
func isOwnText(name string) bool {
	switch name {
	case attrFilename, attrHeader, attrFooter, attrNotes, attrBundle, attrInfo, attrDifference:
		return true
	}
	return false
}

// HasSource reports whether the entry stands for a source file, as opposed to a dataset that somebody added.
func (e *Entry) HasSource() bool { return e.Kind != Other && e.Filename != "" }

// IsFolder reports whether the entry stands for a folder.
func (e *Entry) IsFolder() bool { return e.Source != nil && e.Source.Folder }

// InCube reports whether the entry was read from a layer of a cube.
func (e *Entry) InCube() bool { return e.dataset != nil && e.dataset.Layer > 0 }

// Path returns the clean path that gave the entry its name and parameters, as far as that is stored.
func (e *Entry) Path() string {
	folder, _ := source.CutBundleExt(e.Bundle)
	return source.Clean(folder + "/" + source.Clean(e.Filename))
}

// Origin is the same for all copies of one source, whatever their datasets are called.
func (e *Entry) Origin() string {
	folder, _ := source.CutBundleExt(path.Base(e.Bundle))
	return source.Clean(folder + "/" + source.Clean(e.Filename))
}

// appendContent appends the attributes that say what the source held.
func (e *Entry) appendContent(attrs []attr.Attr) []attr.Attr {
	attrs = append(attrs, e.Params...)
	attrs = appendText(attrs, attrHeader, e.Header)
	attrs = appendText(attrs, attrFooter, e.Footer)
	if len(e.Columns) > 0 {
		attrs = append(attrs, attr.Attr{Name: attrColumns, Value: e.Columns})
	}
	return appendText(attrs, attrNotes, formatNotes(e.Notes))
}

func appendText(attrs []attr.Attr, name, text string) []attr.Attr {
	if text == "" {
		return attrs
	}
	return append(attrs, attr.Attr{Name: name, Value: text})
}

// newEntry interprets a dataset. Even with an error, the entry has a name.
func newEntry(d *h5.Dataset) (*Entry, error) {
	e := &Entry{dataset: d}
	return e, e.interpret()
}

// interpret fills the entry from its dataset.
func (e *Entry) interpret() error {
	e.Name = e.dataset.Name
	e.Type = e.dataset.Type
	e.Shape = e.dataset.Shape
	e.measure()
	if err := e.takeAttrs(e.dataset.Attrs); err != nil {
		return &h5.Damage{Err: err}
	}
	return nil
}

// measure sets Rows, Cols and Kind from Type and Shape.
func (e *Entry) measure() {
	rank := len(e.Shape)
	switch {
	case e.Type.IsRow() && rank == 1:
		e.Rows, e.Cols = e.Shape[0], len(e.Type.Fields)
	case !e.Type.IsNumber() && !e.Type.IsComplex() || rank > 2:
		e.Kind = Other
	case rank == 2:
		e.Rows, e.Cols = e.Shape[0], e.Shape[1]
	case rank == 1:
		e.Rows, e.Cols = e.Shape[0], 1
	default:
		e.Rows, e.Cols = 1, 1
	}
}

// takeAttrs sorts stored attributes into the entry. One that has a name of ours
// but a type that we never write is somebody's parameter.
func (e *Entry) takeAttrs(attrs []attr.Attr) (err error) {
	var notes, info string
	for _, a := range attrs {
		text, _ := a.Value.(string)
		list, isList := a.Value.([]string)
		switch {
		case a.Name == attrColumns && isList:
			e.Columns = list
		case text == "" || !isOwnText(a.Name):
			e.Params = append(e.Params, a)
		case a.Name == attrFilename:
			e.Filename = text
		case a.Name == attrBundle:
			e.Bundle = text
		case a.Name == attrHeader:
			e.Header = text
		case a.Name == attrFooter:
			e.Footer = text
		case a.Name == attrDifference:
			e.Difference = text
		case a.Name == attrNotes:
			notes = text
		case a.Name == attrInfo:
			info = text
		}
	}
	if e.Notes, err = parseNotes(notes); err != nil || info == "" {
		return err
	}
	return e.parseInfo(info)
}

// textSize is about how much memory the text around the values takes.
func (e *Entry) textSize() int {
	return len(e.Header) + len(e.Footer) + len(e.Difference) + 64*(len(e.Notes)+len(e.Columns))
}
