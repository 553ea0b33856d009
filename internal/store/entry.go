// Package store reads and writes collections, in both layouts. docs/format.md
// describes the file.
package store

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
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
const FilesGroup = "_files"

// Entry is all that a collection says about one run, but its values.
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

	run int // its place in the cube, from 1; 0 for a dataset of its own
}

// Source is the bookkeeping of an entry. The checksums are xxh3-64.
type Source struct {
	Values uint64 // of the stored values, row by row
	Text   uint64 // of filename, header, footer, notes and column names

	// The file that it came from. All are zero for a matrix from a Go program.
	Size     int64
	Modified int64 // nanoseconds since 1970
	Sum      uint64
	Format   string // see parse.Table

	Gunzipped bool // Size and Sum are of the text inside a .gz file
	Piece     bool // one of the tables that --split-rows cut from the file
	Unchecked bool // salvaged from a bundle that was cut short
	Link      bool // the Bytes are the target of a link
}

// The attributes that are not parameters.
const (
	attrFilename = "filename"
	attrHeader   = "header"
	attrFooter   = "footer"
	attrColumns  = "columns"
	attrNotes    = "source_notes"
	attrBundle   = "source_bundle"
	attrInfo     = "source_info"
)

// RowSize returns the bytes in one row.
func (e *Entry) RowSize() int {
	if e.Type.Class == element.Record {
		return e.Type.Size
	}
	return e.Cols * e.Type.Size
}

// content returns the attributes that say what the source held.
func (e *Entry) content(attrs []attr.Attr) []attr.Attr {
	attrs = append(attrs, e.Params...)
	attrs = appendText(attrs, attrHeader, e.Header)
	attrs = appendText(attrs, attrFooter, e.Footer)
	if len(e.Columns) > 0 {
		attrs = append(attrs, attr.Attr{Name: attrColumns, Value: e.Columns})
	}
	return appendText(attrs, attrNotes, formatNotes(e.Notes))
}

// attrs returns all attributes of the entry.
func (e *Entry) attrs() []attr.Attr {
	attrs := e.content(appendText(make([]attr.Attr, 0, len(e.Params)+4), attrFilename, e.Filename))
	attrs = appendText(attrs, attrBundle, e.Bundle)
	if e.Source != nil {
		attrs = appendText(attrs, attrInfo, e.info())
	}
	return attrs
}

func appendText(attrs []attr.Attr, name, text string) []attr.Attr {
	if text == "" {
		return attrs
	}
	return append(attrs, attr.Attr{Name: name, Value: text})
}

// describe fills the entry from what is stored. An attribute of ours with a
// type that we never write is somebody's parameter.
func (e *Entry) describe(c libhdf5.Contents, attrs []attr.Attr) error {
	e.Type, e.Shape, e.Rows, e.Cols = c.Type, c.Shape, 1, 1
	switch rank := len(c.Shape); {
	case c.Type.Class == element.Record && rank == 1:
		e.Rows, e.Cols = c.Shape[0], len(c.Type.Fields)
	case !c.Type.IsNumber() || rank > 2:
		e.Kind, e.Rows, e.Cols = Other, 0, 0
	case rank == 2:
		e.Rows, e.Cols = c.Shape[0], c.Shape[1]
	case rank == 1:
		e.Rows = c.Shape[0]
	}

	var notes, info string
	for _, a := range attrs {
		text, _ := a.Value.(string)
		if list, ok := a.Value.([]string); ok && a.Name == attrColumns {
			e.Columns = list
		} else if field := e.textField(a.Name, &notes, &info); field != nil && text != "" {
			*field = text
		} else {
			e.Params = append(e.Params, a)
		}
	}
	var err error
	if e.Notes, err = parseNotes(notes); err == nil && info != "" {
		err = e.parseInfo(info)
	}
	return err
}

func (e *Entry) textField(name string, notes, info *string) *string {
	switch name {
	case attrFilename:
		return &e.Filename
	case attrBundle:
		return &e.Bundle
	case attrHeader:
		return &e.Header
	case attrFooter:
		return &e.Footer
	case attrNotes:
		return notes
	case attrInfo:
		return info
	}
	return nil
}

// info writes the source_info attribute. It is one string because every
// attribute costs time, and words because people read it in h5dump.
func (e *Entry) info() string {
	s := e.Source
	b := strconv.AppendUint(append(make([]byte, 0, 256), "values="...), s.Values, 16)
	b = strconv.AppendUint(append(b, " text="...), s.Text, 16)
	if s.Size != 0 || s.Modified != 0 {
		b = strconv.AppendInt(append(b, " size="...), s.Size, 10)
		b = strconv.AppendInt(append(b, " mtime="...), s.Modified, 10)
		b = strconv.AppendUint(append(b, " xxh3="...), s.Sum, 16)
	}
	for _, flag := range [...]struct {
		word string
		set  bool
	}{
		{" row", e.isRow()}, {" bytes", e.Kind == Bytes}, {" link", s.Link},
		{" gunzipped", s.Gunzipped}, {" piece", s.Piece}, {" unchecked", s.Unchecked},
	} {
		if flag.set {
			b = append(b, flag.word...)
		}
	}
	if s.Format != "" {
		b = append(append(b, " format="...), s.Format...)
	}
	return string(b)
}

// isRow reports whether the one dimension of the dataset runs along a row.
func (e *Entry) isRow() bool {
	return len(e.Shape) == 1 && e.Cols > 1 && e.Type.Class != element.Record
}

// parseInfo passes over words that it does not know, which later versions may add.
func (e *Entry) parseInfo(info string) error {
	s, sums := &Source{}, 0
	e.Source = s
	info, s.Format, _ = strings.Cut(info, " format=")
	for word := range strings.SplitSeq(info, " ") {
		var err error
		switch key, value, _ := strings.Cut(word, "="); key {
		case "values":
			s.Values, err = strconv.ParseUint(value, 16, 64)
			sums++
		case "text":
			s.Text, err = strconv.ParseUint(value, 16, 64)
			sums++
		case "xxh3":
			s.Sum, err = strconv.ParseUint(value, 16, 64)
		case "size":
			s.Size, err = strconv.ParseInt(value, 10, 64)
		case "mtime":
			s.Modified, err = strconv.ParseInt(value, 10, 64)
		case "row":
			if len(e.Shape) == 1 && e.Type.IsNumber() {
				e.Rows, e.Cols = 1, e.Shape[0]
			}
		case "bytes":
			e.Kind = Bytes
		case "link":
			s.Link = true
		case "gunzipped":
			s.Gunzipped = true
		case "piece":
			s.Piece = true
		case "unchecked":
			s.Unchecked = true
		}
		if err != nil {
			return fmt.Errorf("its %s holds %q", attrInfo, word)
		}
	}
	if sums != 2 {
		return fmt.Errorf("its %s lacks a checksum", attrInfo)
	}
	return nil
}

// formatNotes writes a line for each note: "ROW:text" if it stands before that
// row, and "ROW+text" if it ends it.
func formatNotes(notes []parse.Note) string {
	var b []byte
	for _, n := range notes {
		mark := byte(':')
		if n.Trailing {
			mark = '+'
		}
		b = append(append(append(strconv.AppendInt(b, int64(n.Row), 10), mark), n.Text...), '\n')
	}
	return string(b)
}

func parseNotes(text string) (notes []parse.Note, err error) {
	for line := range strings.Lines(text) {
		mark := strings.IndexAny(line, ":+")
		row, err := strconv.Atoi(line[:max(mark, 0)])
		if err != nil {
			return nil, fmt.Errorf("its %s hold %q", attrNotes, line)
		}
		notes = append(notes, parse.Note{Row: row, Trailing: line[mark] == '+', Text: strings.TrimSuffix(line[mark+1:], "\n")})
	}
	return notes, nil
}
