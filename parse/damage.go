package parse

import (
	"bytes"
	"fmt"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

const openQuote = " has a quote that does not close on its line"

// whyNoRow says what is wrong with the line just split.
func (p *Parser) whyNoRow(misfit int) string {
	s := &p.split
	if isCrashMessage(s.line) {
		return "an error message has broken into this row: " + quote(s.line)
	}
	if misfit >= 0 {
		f := &s.fields[misfit]
		if f.class == finite {
			return fmt.Sprintf("column %d holds text above and the number %s here; if that text stands for no value, --missing makes it NaN",
				misfit+1, quote(s.text(f)))
		}
		if s.hasOpenQuote(f) {
			return quote(s.text(f)) + openQuote
		}
		if p.in.end == "" && int(f.end) == len(s.line) && f.class == word && startsNumber(s.text(f)) {
			f.class = cutOff
		}
		return whyNoNumber(f, s.text(f))
	}
	if f := s.firstFlaw(); f != nil {
		return whyNoNumber(f, s.text(f))
	}
	kind, hint := "long", "; if its fields are cut wrongly, use --delimiter or --widths"
	if len(s.fields) < len(p.columns) {
		kind = "short"
		if p.in.end == "" {
			hint = "; the file was cut short"
		}
	}
	if p.laterTable != 0 {
		hint = ""
	} else if p.rows <= maxNumericLines && p.in.end != "" {
		hint += ", and if the lines above are header, --skip-rows"
	}
	return fmt.Sprintf("%s row: the table has %d columns, this row %d%s", kind, len(p.columns), len(s.fields), hint)
}

// startsNumber reports whether one more digit would make text a number.
func startsNumber(text []byte) bool {
	var n number
	return n.scan(append(bytes.Clone(text), '0'), tMark) > len(text)
}

// isMeantAsRow tells a damaged row from a line of a footer.
func (p *Parser) isMeantAsRow(line []byte, wide bool) bool {
	s := &p.split
	c := s.census()
	p.roles = p.roles[:0]
	for i := range p.columns {
		p.roles = append(p.roles, p.columns[i].role)
	}
	switch {
	case p.in.end == "" && len(s.fields) == 1 && startsNumber(s.text(&s.fields[0])),
		wide && (s.damagedField(p.roles, c) != nil || c.stars == len(p.columns)),
		s.startsLikeRow(p.roles, c):
		return true
	}
	// Its separator may be what is wrong with it.
	if _, c = p.chooseDialect(line); c.mostlyValues() {
		p.numericFooter++
	}
	return c.mostlyValues() && (c.words == 0 || p.numericFooter > maxNumericLines)
}

// startsLikeRow reports whether the line is the start of a row, perhaps with
// the message of whatever cut it short.
func (s *splitter) startsLikeRow(roles []role, c census) bool {
	values := 0
	for i := range s.fields[:min(len(s.fields), len(roles))] {
		f := &s.fields[i]
		role, ok := roles[i].next(f)
		if !ok {
			var n number
			if f.class == word && n.scan(s.text(f), tMark) > 0 && (values > 0 || n.traits.has(tMark) && !n.traits.has(tBarePoint)) {
				return true
			}
			break
		}
		if role != textual && f.start < f.end && f.class != stars {
			values++
		}
	}
	return values > 1 || values == 1 && c.values() >= c.words
}

func (p *Parser) interruption() error {
	return &Error{p.prose, fmt.Sprintf("text inside the table: %s; if it is a comment, name every comment mark with --comments%s",
		p.proseText, p.split.skipHint(p.laterTable))}
}

// howCutShort says why the last value of the line just split seems incomplete,
// if it does. A job that is restarted prints its header onto such a value.
func (p *Parser) howCutShort() string {
	s := &p.split
	comment := s.line[s.content:]
	if len(comment) == 0 {
		if p.in.end == "" && p.looksCutShort() {
			return "is shorter than those above it and has no line end"
		}
		return ""
	}
	if last := &s.fields[len(p.columns)-1]; last.class != finite || int(last.end) != s.content || isBlank[comment[0]] {
		return ""
	}
	if top, _, _ := bytes.Cut(p.header, []byte("\n")); p.looksCutShort() || len(top) > 1 && bytes.Equal(top, comment) {
		return "runs into " + quote(comment) + ", as when a job is killed and restarted"
	}
	return ""
}

// looksCutShort reports whether the line's last value is incomplete, judging by those above it.
func (p *Parser) looksCutShort() bool {
	f, c := &p.split.fields[len(p.columns)-1], &p.columns[len(p.columns)-1]
	if p.rows < 2 || int(f.end) != p.split.content || c.role != numeric {
		return false
	}
	if f.class != finite {
		return f.isEmpty() && (c.words[textformat.NaN] == 0 || p.words[c.words[textformat.NaN]-1] != "")
	}
	if own, above := f.traits&tExponent, c.traits&tExponent; own != 0 {
		return above != 0 && own < above&-above && (own == tExp1 || !c.traits.has(tFixed|tNoLetter))
	}
	own, _ := f.traits.fraction()
	above, same := c.traits.fraction()
	return c.traits.has(tExponent) && !c.traits.has(tFixed) || same && own < above
}
