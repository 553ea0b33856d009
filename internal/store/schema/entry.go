// Package schema is what a collection holds, as values: entries, their sources,
// the root group and its options, and how each is spelled as attributes. It
// touches no file. docs/format.md describes the same for users.
package schema

import (
	"fmt"
	"path"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/source"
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

// FilesGroup is the group for entries of kind Bytes. It is the one group of a
// cube's file whose datasets count beside the layers.
const FilesGroup = "_files"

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

	Dataset *h5.Dataset // nil unless the entry was read from a file
}

// Shape is the size of a table.
type Shape struct{ Rows, Cols int }

func (s Shape) String() string { return fmt.Sprintf("%d×%d", s.Rows, s.Cols) }

// The attributes that are not parameters.
const (
	AttrFilename   = "filename"
	AttrHeader     = "header"
	AttrFooter     = "footer"
	AttrColumns    = "columns"
	AttrNotes      = "source_notes"
	AttrBundle     = "source_bundle"
	AttrInfo       = "source_info"
	AttrDifference = "source_diff"
)

// IsOwnText reports whether name is that of one of our attributes that hold a string.
func IsOwnText(name string) bool {
	switch name {
	case AttrFilename, AttrHeader, AttrFooter, AttrNotes, AttrBundle, AttrInfo, AttrDifference:
		return true
	}
	return false
}

// HasSource reports whether the entry stands for a source file, as opposed to a dataset that somebody added.
func (e *Entry) HasSource() bool { return e.Kind != Other && e.Filename != "" }

// IsFolder reports whether the entry stands for a folder.
func (e *Entry) IsFolder() bool { return e.Source != nil && e.Source.Folder }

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

// AppendContent appends the attributes that say what the source held.
func (e *Entry) AppendContent(attrs []attr.Attr) []attr.Attr {
	attrs = append(attrs, e.Params...)
	attrs = AppendText(attrs, AttrHeader, e.Header)
	attrs = AppendText(attrs, AttrFooter, e.Footer)
	if len(e.Columns) > 0 {
		attrs = append(attrs, attr.Attr{Name: AttrColumns, Value: e.Columns})
	}
	return AppendText(attrs, AttrNotes, formatNotes(e.Notes))
}

func AppendText(attrs []attr.Attr, name, text string) []attr.Attr {
	if text == "" {
		return attrs
	}
	return append(attrs, attr.Attr{Name: name, Value: text})
}

// NewEntry interprets a dataset. Even with an error, the entry has a name.
func NewEntry(d *h5.Dataset) (*Entry, error) {
	e := &Entry{Dataset: d}
	return e, e.interpret()
}

// interpret fills the entry from its dataset.
func (e *Entry) interpret() error {
	e.Name = e.Dataset.Name
	e.Type = e.Dataset.Type
	e.Shape = e.Dataset.Shape
	e.measure()
	if err := e.takeAttrs(e.Dataset.Attrs); err != nil {
		return &h5.Damage{Err: err}
	}
	e.acceptLoss()
	e.takeOwnPath()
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
		case a.Name == AttrColumns && isList:
			e.Columns = list
		case text == "" || !IsOwnText(a.Name):
			e.Params = append(e.Params, a)
		case a.Name == AttrFilename:
			e.Filename = text
		case a.Name == AttrBundle:
			e.Bundle = text
		case a.Name == AttrHeader:
			e.Header = text
		case a.Name == AttrFooter:
			e.Footer = text
		case a.Name == AttrDifference:
			e.Difference = text
		case a.Name == AttrNotes:
			notes = text
		case a.Name == AttrInfo:
			info = text
		}
	}
	if e.Notes, err = parseNotes(notes); err != nil || info == "" {
		return err
	}
	return e.parseInfo(info)
}

// TextSize is about how much memory the text around the values takes.
func (e *Entry) TextSize() int {
	return len(e.Header) + len(e.Footer) + len(e.Difference) + 64*(len(e.Notes)+len(e.Columns))
}

// IsCopyOf is stricter than equal origins: day1/n.tgz and day2/n.tgz are not copies.
func (e *Entry) IsCopyOf(other *Entry) bool {
	sameFolder := path.Dir(e.Bundle) == path.Dir(other.Bundle)
	return e.Origin() == other.Origin() && (sameFolder || e.Source.Modified == other.Source.Modified)
}
