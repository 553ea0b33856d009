package view

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/parse"
)

// A Field is one column in the rows that [Entry.ReadTable] gives.
type Field struct {
	Name         string // "" if the table has no names
	Kind         parse.Kind
	Offset, Size int
}

// Fields returns the columns of a table, and the bytes in each of its rows.
// A complex column gives two, NAME_re and NAME_im.
func (e Entry) Fields() (fields []Field, rowSize int) {
	t := e.Table()
	fields = make([]Field, 0, t.Cols)
	for i := range t.Cols {
		f := Field{Kind: t.Kind, Offset: rowSize, Size: t.Kind.Size()}
		if t.Kind == parse.Records {
			f.Name = t.Fields[i].Name
			f.Kind = t.Fields[i].Kind
			f.Size = t.Fields[i].Size
		}
		if len(t.Columns) == t.Cols {
			f.Name = t.Columns[i]
		}
		fields = appendField(fields, f)
		rowSize += f.Size
	}
	return fields, rowSize
}

// appendField appends f, or its two parts if it is complex.
func appendField(fields []Field, f Field) []Field {
	if f.Kind != parse.Complex128 {
		return append(fields, f)
	}
	for i, suffix := range [...]string{"_re", "_im"} {
		part := Field{Kind: parse.Float64, Offset: f.Offset + 8*i, Size: 8}
		if f.Name != "" {
			part.Name = f.Name + suffix
		}
		fields = append(fields, part)
	}
	return fields
}

// Cell returns the field's value in a row.
func (f *Field) Cell(row []byte) Cell {
	value := row[f.Offset:][:f.Size]
	if f.Kind == parse.Text {
		return TextCell(string(bytes.TrimRight(value, "\x00")))
	}
	return Cell{Present: true, Kind: f.Kind, Bits: binary.LittleEndian.Uint64(value)}
}

// Float returns the value in a row of a field that holds numbers.
func (f *Field) Float(row []byte) float64 {
	return toFloat(f.Kind, binary.LittleEndian.Uint64(row[f.Offset:]))
}

func toFloat(kind parse.Kind, bits uint64) float64 {
	switch kind {
	case parse.Float64:
		return math.Float64frombits(bits)
	case parse.Int64:
		return float64(int64(bits))
	}
	return float64(bits)
}

// A Cell is a number, a text, or as the zero value nothing.
type Cell struct {
	Present bool
	Kind    parse.Kind
	Bits    uint64 // of a number
	Text    string
}

// FloatCell returns a cell that holds x.
func FloatCell(x float64) Cell {
	return Cell{Present: true, Kind: parse.Float64, Bits: math.Float64bits(x)}
}

// IntCell returns a cell that holds n.
func IntCell(n int64) Cell { return Cell{Present: true, Kind: parse.Int64, Bits: uint64(n)} }

// TextCell returns a cell that holds text.
func TextCell(text string) Cell { return Cell{Present: true, Kind: parse.Text, Text: text} }

// ParamCell returns a cell that holds the value of an attribute, which may be nil.
func ParamCell(value any) Cell {
	switch value := value.(type) {
	case nil:
		return Cell{}
	case int64:
		return IntCell(value)
	case float64:
		return FloatCell(value)
	}
	return TextCell(attr.Format(value))
}

// Param is the inverse of [ParamCell].
func (c Cell) Param() any {
	switch {
	case !c.Present:
		return nil
	case c.Kind == parse.Text:
		return c.Text
	case c.Kind == parse.Int64:
		return int64(c.Bits)
	}
	return c.Float()
}

// Float returns the float64 nearest to a number, and NaN for anything else.
func (c Cell) Float() float64 {
	if !c.Present || c.Kind == parse.Text {
		return math.NaN()
	}
	return toFloat(c.Kind, c.Bits)
}

// AppendNumber appends the fewest digits that read back as the number in c.
func (c Cell) AppendNumber(b []byte) []byte {
	switch {
	case c.Kind == parse.Int64:
		return strconv.AppendInt(b, int64(c.Bits), 10)
	case c.Kind == parse.Uint64:
		return strconv.AppendUint(b, c.Bits, 10)
	case math.IsInf(c.Float(), 1):
		return append(b, "Inf"...) // A spreadsheet would take strconv's +Inf for a formula.
	}
	return strconv.AppendFloat(b, c.Float(), 'g', -1, 64)
}

// AppendCSV appends c as a field of a CSV file with this separator. Text stays text,
// as [safetext.Cell] says.
func (c Cell) AppendCSV(b []byte, separator byte) []byte {
	if !c.Present {
		return b
	}
	if c.Kind != parse.Text {
		return c.AppendNumber(b)
	}
	text := safetext.Cell(c.Text)
	if strings.IndexByte(text, separator) < 0 && !strings.Contains(text, `"`) && !strings.HasPrefix(text, " ") {
		return append(b, text...)
	}
	b = append(b, '"')
	b = append(b, strings.ReplaceAll(text, `"`, `""`)...)
	return append(b, '"')
}
