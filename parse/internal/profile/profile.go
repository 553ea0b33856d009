// Package profile gathers what the rows of a table have in common: what each
// column holds, how its numbers are spelled, and where the fields stand. The
// table's type and its printed format follow from that.
package profile

import (
	"bytes"
	"math"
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
	Precise   bool
	disproved bool // see Disprove
	merges    mergeFinder

	// WordsMet grows whenever Word gets a new answer.
	WordsMet int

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
	hasWholeForm bool           // its complex form comes from a number with both parts
	quoted       bool           // some field that is no number stands in quotes
}

func (c *Column) hasWords() bool { return c.words != [4]uint8{} }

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

// FirstMisfit returns the index of the first field of s that cannot stand in its column, or -1.
func (p *Profile) FirstMisfit(s *split.Splitter) int {
	for i, role := range p.Roles {
		f := &s.Fields[i]
		if f.Class == split.Finite && role == split.Numeric {
			continue
		}
		next, ok := role.Next(f)
		if !ok || f.Class.IsFlaw() && next != split.Textual || s.HasOpenQuote(f) {
			return i
		}
	}
	return -1
}

// AddRow adds the line that s just split, which has no misfit.
func (p *Profile) AddRow(s *split.Splitter) error {
	p.notePrecision(s.Fields)
	hasValue := false
	for i := range p.Columns {
		f := &s.Fields[i]
		if f.Class != split.Finite || p.Roles[i] != split.Numeric {
			if err := p.addOddField(s, i); err != nil {
				return err
			}
		}
		if p.Roles[i] == split.Textual {
			continue
		}
		hasValue = hasValue || f.Start < f.End
		if err := p.addNumber(s, i); err != nil {
			return err
		}
	}
	if p.Marks == literal.AnyMark {
		return message.Refuse(p.In.Line,
			"some numbers have a point and some a comma, so one of the two may mark groups of digits, which are not read; use one decimal mark")
	}
	if !hasValue {
		p.Warnings.Add(message.EmptyRow, p.In.Line, s.Line)
	}
	if p.Rows == 0 {
		p.Layout.start(s)
		p.firstEnd = p.In.End
	}
	if p.In.End != "" {
		p.RowEnd = p.In.End
	}
	if !p.Layout.addRow(s) || s.Respelled {
		p.Disprove()
	}
	p.Rows++
	return nil
}

// addNumber adds field i, which stands in a column of numbers.
func (p *Profile) addNumber(s *split.Splitter, i int) error {
	c, f := &p.Columns[i], &s.Fields[i]
	c.Traits |= f.Traits
	c.Quirks |= f.Quirks
	if f.Class == split.Finite && f.Size == f.End-f.Start {
		if !f.IsSafe() || p.Scrutiny(i) != NoOthers {
			p.CheckDigits(i, &f.Number, s.Text(f), p.In.Line)
		}
	} else if f.Class == split.Finite { // the splitter has read some other spelling
		p.Disprove()
	}
	p.Marks |= f.Traits & literal.AnyMark
	if f.Traits.Has(literal.Comma) && !p.SureComma {
		p.SureComma = !looksGrouped(s.Text(f))
	}
	if f.Value == 0 && f.Class != split.Complex && f.Traits.Has(literal.AnyDigits) {
		p.Warnings.Add(message.Underflow, p.In.Line, s.Text(f))
	}
	if !c.Traits.FitFloat64() && !c.Traits.FitInt64() && !c.Traits.FitUint64() {
		return message.Refusef(p.In.Line,
			"column %d has integers that float64 would change, and with %s no 64-bit type holds all its values",
			i+1, message.Quote(s.Text(f)))
	}
	return nil
}

// addOddField records field i, which is not one more number in a column of numbers.
func (p *Profile) addOddField(s *split.Splitter, i int) error {
	c, f := &p.Columns[i], &s.Fields[i]
	p.Roles[i], _ = p.Roles[i].Next(f)
	isText := p.Roles[i] == split.Textual
	if f.Class == split.Finite && !isText {
		return nil
	}
	if f.Class == split.Complex && !isText {
		p.addComplex(s, i)
		return nil
	}
	if err := p.In.CheckText(s.Text(f)); err != nil {
		return err
	}
	p.scratch = p.AppendText(p.scratch[:0], s, f)
	if len(p.scratch) > MaxText {
		return message.Refusef(p.In.Line, "a text field is longer than the limit of %d bytes", MaxText)
	}
	c.TextSize = max(c.TextSize, int32(len(p.scratch)))
	c.quoted = c.quoted || f.Quoted
	if !p.printsAsItStands(s.Text(f), f.Quoted) {
		p.Disprove()
	}
	if isText {
		if f.Class == split.Finite || f.Class == split.Complex || f.Class.IsFlaw() || f.Class == split.Word && split.IsDecorated(s.Text(f)) {
			p.Warnings.Add(message.NumberAsText, p.In.Line, s.Text(f))
		}
		return nil
	}
	which := textformat.WordIndex(f.Value)
	if c.words[which] == 0 {
		c.words[which] = p.wordIndex(p.scratch)
		p.WordsMet++
	}
	if word, seen := p.Word(i, which); !seen || word != string(s.Text(f)) {
		p.Disprove()
	}
	return nil
}

// wordIndex returns the place of text in p.words, from 1, or 0 if there is no room.
func (p *Profile) wordIndex(text []byte) uint8 {
	for i, word := range p.words {
		if word == string(text) {
			return uint8(i + 1)
		}
	}
	if len(p.words) == math.MaxUint8 {
		return 0
	}
	p.words = append(p.words, p.texts.String(text))
	return uint8(len(p.words))
}

// AppendText appends what f holds as UTF-8, with doubled quotes made single.
func (p *Profile) AppendText(b []byte, s *split.Splitter, f *split.Field) []byte {
	text := s.Text(f)
	for f.Quoted {
		i := bytes.Index(text, []byte(`""`))
		if i < 0 {
			break
		}
		b = p.In.AppendUTF8(b, text[:i+1])
		text = text[i+2:]
	}
	return p.In.AppendUTF8(b, text)
}

// looksGrouped reports whether the comma in a number could mark thousands.
func looksGrouped(text []byte) bool {
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(text, "+-"), []byte(","))
	return len(fraction) == 3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' && literal.IsDigit(fraction[1])
}
