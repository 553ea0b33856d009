package parse

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
)

// Kind is the type of a table or of one field of a record.
type Kind uint8

// The kinds. Text is for fields only, Records for tables only.
const (
	Float64 Kind = iota
	Int64
	Uint64
	Text
	Records
	Complex128 // the real part, then the imaginary one, each a float64
)

// String returns the name of the kind in lower case, such as "float64".
func (k Kind) String() string {
	if k > Complex128 {
		return fmt.Sprintf("Kind(%d)", k)
	}
	return [...]string{"float64", "int64", "uint64", "text", "records", "complex128"}[k]
}

// Size returns the bytes of a number of kind k.
func (k Kind) Size() int {
	if k == Complex128 {
		return 16
	}
	return 8
}

// holds reports whether k holds all numbers with these traits unchanged.
func (k Kind) holds(t literal.Traits) bool {
	switch k {
	case Int64:
		return t.FitInt64()
	case Uint64:
		return t.FitUint64()
	}
	return (k == Float64 || k == Complex128) && t.FitFloat64()
}

// storage returns how a table of kind k holds its numbers.
func (k Kind) storage() profile.Storage {
	switch k {
	case Int64, Uint64:
		return profile.AsIntegers
	case Records:
		return profile.AsRecords
	}
	return profile.AsFloats
}

// A Field is one column of a table of records.
type Field struct {
	Name string // unique and not empty: f0, f1, … where the header gives none
	Kind Kind
	Size int // bytes: 8 for a real number, 16 for a complex one, or those of the longest text (at least 1; UTF-8, padded with NUL)
}

// A Note is a comment or a blank line inside a table.
type Note struct {
	Row      int    // the line stands before this row, counted from 0
	Trailing bool   // the note is instead the comment at the end of that row
	Text     string // as written, with its blanks and its comment mark
}

// A Warning is something about a table that its owner should look at.
type Warning struct {
	Line   int // from 1
	Reason string
}

// A Table is all that a text holds.
type Table struct {
	Rows, Cols int
	Kind       Kind
	Fields     []Field // for Records only
	Integral   bool    // the text has only integer literals

	// Data holds the values: little-endian, row by row, records packed.
	// It starts at a multiple of 8 bytes.
	Data []byte

	// Header and Footer are the lines before and after the table, joined by
	// "\n", with none at the end. They are valid UTF-8 without NUL.
	Header, Footer string

	Columns  []string // one name per column, if the header gives them
	Notes    []Note
	Warnings []Warning

	// Format is one printable line that says how the text was printed: number
	// formats, separators, line ends, encoding. docs/parser.md has its grammar.
	Format string

	// Reprints is true only if the parser has shown that printing the values,
	// Header, Footer and Notes as Format says gives the text byte for byte.
	// False means that it was not shown; the text may come back all the same.
	Reprints bool

	// Style is set in place of Reprints if the same was shown for the way in which
	// another language prints floats: "python", "julia" or "shortest".
	Style string
}

// RowSize returns the number of bytes that one row takes in Data.
func (t *Table) RowSize() int {
	if t.Kind != Records {
		return t.Kind.Size() * t.Cols
	}
	size := 0
	for _, f := range t.Fields {
		size += f.Size
	}
	return size
}

// field returns the type of column i.
func (t *Table) field(i int) Field {
	if t.Kind == Records {
		return t.Fields[i]
	}
	return Field{Kind: t.Kind, Size: t.Kind.Size()}
}

// Dense returns the values as a matrix. That of a Float64 table shares Data;
// that of an integer table is a copy. It reports false for records, for
// complex numbers, for a table without Data, and if float64 would change an integer.
func (t *Table) Dense() (*mat.Dense, bool) {
	n := t.Rows * t.Cols
	if t.Kind == Records || t.Kind == Complex128 || n == 0 || len(t.Data) != 8*n {
		return nil, false
	}
	if t.Kind == Float64 {
		return mat.NewDense(t.Rows, t.Cols, view[float64](t.Data)), true
	}
	values := make([]float64, n)
	for i, v := range view[uint64](t.Data) {
		sign := 1.0
		if t.Kind == Int64 && int64(v) < 0 {
			v = -v
			sign = -1
		}
		if !literal.FitsFloat(v) {
			return nil, false
		}
		values[i] = sign * float64(v)
	}
	return mat.NewDense(t.Rows, t.Cols, values), true
}

// An Error says why a text is not taken as a table.
type Error struct {
	Line   int    // from 1; 0 means the text as a whole
	Reason string // the cause, and the flag that would settle it

	// Damaged says that the text is plainly a table whose writing went wrong: its
	// rows are followed by one that is cut short and has no line end, by a crash
	// message or by NUL bytes, or its last block lacks rows.
	// It is false for a text that may be no table at
	// all, such as an input deck, a script or prose, and for a table that needs a flag.
	Damaged bool
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Reason
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Reason)
}
