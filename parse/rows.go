package parse

import (
	"bytes"
	"fmt"
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// A column is what is known of one column after the rows so far.
type column struct {
	traits traits
	size   int32 // of its longest field that is no number, as UTF-8
	role   role
	words  [4]uint8 // how it spells NaN and the infinities: indexes into reading.words, from 1
}

// readRows reads from the first row to the end of the text.
func (p *Parser) readRows() error {
	for {
		if p.rows > 0 && p.prose == 0 {
			if err := p.readBlocks(); err != nil {
				return err
			}
		}
		line, ok := p.in.next()
		if !ok {
			return p.in.err
		}
		if err := p.readLine(line); err != nil {
			return err
		}
	}
}

// readLine is the plain path, which can read any line.
func (p *Parser) readLine(line []byte) error {
	s := &p.split
	if s.isAside(line) {
		if p.columns[0].role == textual && p.prose == 0 {
			p.checkComment(line)
		} else if p.rows > 0 && p.endsWithRow(line) {
			p.warn(warnJoinedRow, p.in.line, line)
		}
		return p.keepNote(line, false)
	}
	wide := p.splitRow(line)
	misfit := -1
	if wide {
		misfit = p.firstMisfit()
	}
	if wide && misfit < 0 {
		if p.prose == 0 {
			return p.takeRow()
		}
		if s.census().values() > 0 {
			return p.interruption()
		}
	}
	if err := p.in.checkText(line, p.in.line); err != nil {
		return err
	}
	reason := p.whyNoRow(misfit) + s.skipHint(p.laterTable)
	if p.rows == 0 || p.isMeantAsRow(line, wide) {
		if p.prose != 0 {
			return p.interruption()
		}
		return &Error{p.in.line, reason}
	}
	if p.prose == 0 {
		p.prose, p.proseText = p.in.line, quote(line)
		p.warn(warnFooter, p.in.line, line)
	}
	return p.keepNote(line, false)
}

// checkComment warns of a comment that may be a row whose first text starts with a mark.
func (p *Parser) checkComment(line []byte) {
	if text := p.uncomment(line); 0 < len(text) && len(text) < len(line) && !isBlank[line[len(line)-len(text)-1]] &&
		p.splitRow(text) && p.firstMisfit() < 0 {
		p.warn(warnCommentedRow, p.in.line, line)
	}
}

// firstMisfit returns the index of the first field that cannot stand in its column, or -1.
func (p *Parser) firstMisfit() int {
	for i := range p.columns {
		f, role := &p.split.fields[i], p.columns[i].role
		if f.class == finite && role == numeric {
			continue
		}
		if role, ok := role.next(f); !ok || f.class.isFlaw() && role != textual || p.split.hasOpenQuote(f) {
			return i
		}
	}
	return -1
}

// takeRow adds the line just split to the table.
func (p *Parser) takeRow() error {
	s := &p.split
	if how := p.howCutShort(); how != "" {
		last := s.text(&s.fields[len(s.fields)-1])
		if !p.AcceptShort {
			return &Error{p.in.line, fmt.Sprintf("cut short: the last value, %s, %s; --accept-short takes it as it is", quote(last), how)}
		}
		p.warn(warnCutShort, p.in.line, last)
	}
	var all traits
	values := 0
	for i := range p.columns {
		c, f := &p.columns[i], &s.fields[i]
		if f.class == finite && c.role == numeric {
			values++
		} else if err := p.noteOther(c, f); err != nil {
			return err
		} else if c.role == textual {
			continue
		} else if f.start < f.end {
			values++
		}
		c.traits |= f.traits
		all |= f.traits
		if f.traits.has(tComma) && !p.sureComma {
			p.sureComma = !looksGrouped(s.text(f))
		}
		if f.value == 0 && f.traits.has(tDigits) {
			p.warn(warnUnderflow, p.in.line, s.text(f))
		}
		if c.traits.has(tInexact) && !c.traits.fit(Int64) && !c.traits.fit(Uint64) {
			return &Error{p.in.line, fmt.Sprintf(
				"column %d has integers that float64 would change, and with %s no 64-bit type holds all its values", i+1, quote(s.text(f)))}
		}
	}
	if p.marks |= all & tMark; p.marks == tMark {
		return &Error{p.in.line, "some numbers have a point and some a comma, so one of the two may mark groups of digits, which are not read; use one decimal mark"}
	}
	if values == 0 {
		p.warn(warnEmptyRow, p.in.line, s.line)
	}
	p.layout.addRow(s, p.rows == 0)
	if p.rows == 0 || p.in.end != "" {
		p.rowEnd = p.in.end
	}
	if p.lineEnd == "" {
		p.lineEnd = p.in.end
	}
	if s.content < len(s.line) {
		if err := p.keepNote(s.line[s.content:], true); err != nil {
			return err
		}
	}
	p.rows++
	return p.storeRow()
}

// noteOther records a field that is not one more number in a column of numbers.
func (p *Parser) noteOther(c *column, f *field) error {
	c.role, _ = c.role.next(f)
	if f.class == finite && c.role != textual {
		return nil
	}
	if err := p.in.checkText(p.split.text(f), p.in.line); err != nil {
		return err
	}
	p.scratch = p.appendText(p.scratch[:0], f)
	if c.size = max(c.size, int32(len(p.scratch))); c.size > maxText {
		return &Error{p.in.line, fmt.Sprintf("a text field is longer than the limit of %d bytes", maxText)}
	}
	if c.role == textual {
		if f.class == finite || f.class.isFlaw() || f.class == word && isDecorated(p.split.text(f)) {
			p.warn(warnNumberAsText, p.in.line, p.split.text(f))
		}
		return nil
	}
	if which := textformat.WordIndex(f.value); c.words[which] == 0 {
		c.words[which] = p.wordIndex(p.scratch)
	}
	return nil
}

// wordIndex returns the place of text in p.words, from 1, or 0 if there is no room.
func (p *Parser) wordIndex(text []byte) uint8 {
	for i, w := range p.words {
		if w == string(text) {
			return uint8(i + 1)
		}
	}
	if len(p.words) == math.MaxUint8 {
		return 0
	}
	p.words = append(p.words, p.texts.intern(text))
	return uint8(len(p.words))
}

// appendText appends what f holds as UTF-8, with doubled quotes made single.
func (p *Parser) appendText(b []byte, f *field) []byte {
	for text := p.split.text(f); len(text) > 0; {
		end, next := len(text), len(text)
		if i := bytes.Index(text, []byte(`""`)); i >= 0 && f.quoted {
			end, next = i+1, i+2
		}
		b, text = p.in.appendUTF8(b, text[:end]), text[next:]
	}
	return b
}

// looksGrouped reports whether the comma in a number could mark thousands.
func looksGrouped(text []byte) bool {
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(text, "+-"), []byte(","))
	return len(fraction) == 3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' && isDigit(fraction[1])
}

// keepNote keeps a line that is no row, or the comment at the end of one.
func (p *Parser) keepNote(text []byte, trailing bool) error {
	if err := p.in.checkText(text, p.in.line); err != nil {
		return err
	}
	if p.kept += len(text) + noteCost; p.kept > maxKept {
		return tooMuchText(p.in.line)
	}
	p.scratch = p.in.appendUTF8(p.scratch[:0], text)
	p.notes = append(p.notes, Note{p.rows, trailing, p.texts.intern(p.scratch)})
	return nil
}
