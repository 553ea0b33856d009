// Package profile gathers what the rows of a table have in common: what each
// column holds, how its numbers are spelled, and where the fields stand. The
// table's type and its printed format follow from that.
package profile

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/intern"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// MaxText is the limit on the bytes of a text field.
const MaxText = 64 << 10

// A Profile is what is known of one table after the rows so far. It reuses its
// buffers from table to table.
type Profile struct {
	In       *lines.Reader
	Warnings *message.Warnings

	Dialect split.Dialect
	OpenEnd bool // rows end with a separator
	Rows    int
	Roles   []split.Role // by column
	Columns []Column
	Layout  Layout

	Marks     literal.Traits // the decimal marks seen
	SureComma bool           // a comma was seen that cannot mark thousands
	RowEnd    string         // the line end of the latest row that had one
	firstEnd  string         // that of the first row

	// Precise says that some number has more than literal.SafeDigits digits.
	Precise bool
	// NotShortest says that one of those is not the shortest that gives its value.
	NotShortest bool
	disproved   bool // see Disprove
	merges      mergeFinder

	// Ragged says that some row has an empty field, a blank inside a text, or a comment.
	Ragged bool

	// Changes grows whenever a row shows something new about what its columns can hold.
	Changes int

	complexForms map[int]string // by column; see textformat.Value.Complex

	words   []string // the spellings of NaN and the infinities
	texts   intern.Pool
	format  textformat.Format
	scratch []byte
}

// A Column is what is known of one column.
type Column struct {
	Traits       literal.Traits // the union over its numbers
	Quirks       literal.Quirks // likewise
	TextSize     int32          // of its longest field that is no number, as UTF-8
	words        [4]uint8       // indexes into Profile.words, from 1, in the order of textformat.Value.Words
	isComplex    bool           // some of its numbers are
	hasWholeForm bool           // its complex form comes from a number with both parts
	quoted       bool           // some field that is no number stands in quotes
}

func (c *Column) hasNumbers() bool { return c.Traits.Has(literal.Fixed | literal.AnyExponent) }
func (c *Column) hasWords() bool   { return c.words != [4]uint8{} }

// HasLongIntegers reports whether c has integers that a float64 is not sure to hold, and no float.
func (c *Column) HasLongIntegers() bool {
	_, most := c.Traits.Digits()
	return most > literal.SafeDigits && !c.Traits.Has(literal.Float)
}

// Reset starts on a table of cols columns.
func (p *Profile) Reset(d split.Dialect, cols int, openEnd bool) {
	p.Dialect = d
	p.OpenEnd = openEnd
	p.Rows = 0
	p.Roles = zeroed(p.Roles, cols)
	p.Columns = zeroed(p.Columns, cols)
	p.Marks = 0
	p.SureComma = false
	p.RowEnd = ""
	p.firstEnd = ""
	p.words = p.words[:0]
	clear(p.complexForms)
	p.Precise = false
	p.Ragged = false
	p.NotShortest = false
	p.disproved = false
	p.merges.reset()
}

// zeroed returns n zero values, in the room of s if that is enough.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// AllTraits returns the union over the columns of numbers, and whether there are others.
func (p *Profile) AllTraits() (all literal.Traits, hasText bool) {
	for i, role := range p.Roles {
		if role == split.Textual {
			hasText = true
		} else {
			all |= p.Columns[i].Traits
		}
	}
	return all, hasText
}

// Word returns how column c first spelled a value that is not finite. which is
// an index of textformat.Value.Words.
func (p *Profile) Word(c, which int) (spelling string, seen bool) {
	index := p.Columns[c].words[which]
	if index == 0 {
		return "", false
	}
	return p.words[index-1], true
}
