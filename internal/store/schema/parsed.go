package schema

import (
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/parse"
)

// TypeOf returns the type of the elements in a parsed table's rows.
func TypeOf(t *parse.Table) element.Type {
	if t.Kind != parse.Records {
		return fieldType(t.Kind, 8)
	}
	record := element.Type{Class: element.Record}
	for _, f := range t.Fields {
		record.Fields = append(record.Fields, element.Field{Name: f.Name, Type: fieldType(f.Kind, f.Size)})
		record.Size += f.Size
	}
	return record
}

func fieldType(k parse.Kind, size int) element.Type {
	switch k {
	case parse.Int64:
		return element.Int64
	case parse.Uint64:
		return element.Uint64
	case parse.Complex128:
		return element.Complex128
	case parse.Text:
		return element.Type{Class: element.String, Size: size}
	default:
		return element.Float64
	}
}

func kindOf(t element.Type) parse.Kind {
	switch t.Class {
	case element.Int:
		return parse.Int64
	case element.Uint:
		return parse.Uint64
	case element.String:
		return parse.Text
	case element.Record:
		if t.IsComplex() {
			return parse.Complex128
		}
		return parse.Records
	default:
		return parse.Float64
	}
}

// Table describes an entry of kind Numbers as the parser would, without Data.
// [Reader.ReadTable] gives its rows.
func (e *Entry) Table() *parse.Table {
	t := &parse.Table{
		Rows: e.Rows, Cols: e.Cols, Kind: kindOf(e.Type),
		Header: e.Header, Footer: e.Footer, Columns: e.Columns, Notes: e.Notes,
	}
	t.Integral = t.Kind == parse.Int64 || t.Kind == parse.Uint64
	if e.Source != nil {
		t.Format = e.Source.Format
	}
	if t.Kind != parse.Records {
		return t
	}
	for _, f := range e.Type.Fields {
		kind := kindOf(f.Type)
		t.Fields = append(t.Fields, parse.Field{Name: f.Name, Kind: kind, Size: fieldType(kind, f.Type.Size).Size})
	}
	return t
}
