package profile

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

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
	touched := p.Layout.Touches
	if !p.Layout.addRow(s) || s.Respelled {
		p.Disprove()
	}
	if p.Layout.Touches != touched {
		p.Changes++
	}
	if len(s.Comment()) > 0 {
		p.noteRagged()
	}
	p.Rows++
	return nil
}

func (p *Profile) noteRagged() {
	if !p.Ragged {
		p.Ragged = true
		p.Changes++
	}
}

// addNumber adds field i, which stands in a column of numbers.
func (p *Profile) addNumber(s *split.Splitter, i int) error {
	c, f := &p.Columns[i], &s.Fields[i]
	hadLongIntegers := c.HasLongIntegers()
	isNews := (f.Traits &^ c.Traits).Has(literal.NotInt64) || (f.Traits&^c.Traits).Has(literal.Fixed) && p.Layout.Touches
	c.Traits |= f.Traits
	c.Quirks |= f.Quirks
	if isNews || c.HasLongIntegers() != hadLongIntegers {
		p.Changes++
	}
	if c.isComplex && f.Class != split.Complex {
		p.Disprove()
	}
	switch {
	case f.Class == split.Complex:
		p.addComplex(s, i)
	case f.Class != split.Finite:
	case f.Size != f.End-f.Start: // the splitter has read some other spelling
		p.Disprove()
	case !f.IsSafe() || p.Scrutiny(i) != NoOthers:
		p.CheckDigits(i, &f.Number, s.Text(f), p.In.Line)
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
	f := &s.Fields[i]
	if role, _ := p.Roles[i].Next(f); role != p.Roles[i] {
		p.Roles[i] = role
		p.Changes++
	}
	switch {
	case p.Roles[i] == split.Textual:
		if resemblesNumber(f, s.Text(f)) {
			p.Warnings.Add(message.NumberAsText, p.In.Line, s.Text(f))
		}
		return p.addText(s, i)
	case f.Class == split.Finite, f.Class == split.Complex:
		return nil
	}
	return p.addWord(s, i)
}

func resemblesNumber(f *split.Field, text []byte) bool {
	if f.Class == split.Word {
		return split.IsDecorated(text)
	}
	return f.Class == split.Finite || f.Class == split.Complex || f.Class.IsFlaw()
}

// addText records field i as text, which it leaves in p.scratch.
func (p *Profile) addText(s *split.Splitter, i int) error {
	c, f := &p.Columns[i], &s.Fields[i]
	if err := p.In.CheckText(s.Text(f)); err != nil {
		return err
	}
	p.scratch = p.AppendText(p.scratch[:0], s, f)
	if len(p.scratch) > MaxText {
		return message.Refusef(p.In.Line, "a text field is longer than the limit of %d bytes", MaxText).Final()
	}
	c.TextSize = max(c.TextSize, int32(len(p.scratch)))
	if f.Start == f.End || bytes.IndexByte(s.Text(f), ' ') >= 0 {
		p.noteRagged()
	}
	c.quoted = c.quoted || f.Quoted
	if !p.printsAsItStands(s.Text(f), f.Quoted) {
		p.Disprove()
	}
	return nil
}

// addWord records field i, which stands for a value that is not finite. It counts
// as text too, since its column may yet turn out to hold that.
func (p *Profile) addWord(s *split.Splitter, i int) error {
	if err := p.addText(s, i); err != nil {
		return err
	}
	c, f := &p.Columns[i], &s.Fields[i]
	which := textformat.WordIndex(f.Value)
	if c.words[which] == 0 {
		c.words[which] = p.wordIndex(p.scratch)
		p.Changes++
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
