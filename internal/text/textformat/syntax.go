package textformat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Append appends f, as one line of printable ASCII, to b.
func (f *Format) Append(b []byte) []byte {
	for i, name := range flagNames {
		if f.Flags&(1<<i) != 0 {
			b = append(append(b, name...), ' ')
		}
	}
	if f.Separator != 0 {
		b = append(strconv.AppendQuoteToASCII(append(b, "sep="...), string(rune(f.Separator))), ' ')
	}
	for i := range f.Cells {
		c := &f.Cells[i]
		if i > 0 {
			b = append(b, ' ')
		}
		if c.Count > 1 {
			b = append(strconv.AppendInt(b, int64(c.Count), 10), '*')
		}
		b = c.Value.append(c.Gap.append(b))
	}
	if f.End != (Gap{}) {
		b = append(f.End.append(append(b, ' ')), '$')
	}
	return b
}

func (g *Gap) append(b []byte) []byte {
	if g.Text != "" {
		b = strconv.AppendQuoteToASCII(b, g.Text)
	}
	if g.Min != len(g.Text) {
		b = strconv.AppendInt(append(b, '_'), int64(g.Min), 10)
	}
	return appendCount(appendCount(appendCount(b, "<", g.Left), ">", g.Right), "=", g.Both)
}

func (v *Value) append(b []byte) []byte {
	b = appendCount(appendCount(append(b, '%'), "0", v.Width), ".", v.Digits)
	b = append(b, byte(v.Verb))
	if v.Letter != 0 {
		b = append(b, ',', v.Letter)
	}
	b = appendCount(b, ",x", v.ExpDigits)
	for i, name := range optionNames {
		if v.Options&(1<<i) != 0 {
			b = append(append(b, ','), name...)
		}
	}
	for i, w := range v.Words {
		if w.Seen {
			b = strconv.AppendQuoteToASCII(append(append(append(b, ','), WordNames[i]...), '='), w.Text)
		}
	}
	return b
}

func appendCount(b []byte, mark string, n int) []byte {
	if n == 0 {
		return b
	}
	return strconv.AppendInt(append(b, mark...), int64(n), 10)
}

// The line comes from a file that may be damaged, so its numbers are bounded.
const (
	maxCount  = 1 << 24
	maxDigits = 1 << 16
	maxRow    = 1 << 26 // bytes
)

// Parse reads a line that Append wrote for a table of cols columns.
func Parse(line string, cols int) (*Format, error) {
	f, s := new(Format), scanner{rest: line}
	for s.rest != "" && !s.bad {
		if i := s.name(flagNames[:]); i >= 0 {
			f.Flags |= 1 << i
		} else if s.skip("sep=") {
			sep := s.quoted()
			if s.bad = s.bad || len(sep) != 1; !s.bad {
				f.Separator = sep[0]
			}
		} else {
			s.cell(f)
		}
		s.bad = s.bad || s.rest != "" && !s.skip(" ")
	}
	columns, size := 0, 0
	for i := range f.Cells {
		c := &f.Cells[i]
		columns += c.Count
		size = min(size+c.Count*(c.Gap.Width(0, 0)+c.Value.Width+c.Value.Digits+c.Value.ExpDigits), maxRow+1)
	}
	if s.bad || columns != cols || size > maxRow {
		return nil, fmt.Errorf("%.60q is not the format of a text with %d columns", line, cols)
	}
	return f, nil
}

type scanner struct {
	rest string
	bad  bool
}

func (s *scanner) cell(f *Format) {
	c := Cell{Count: 1}
	if '1' <= s.rest[0] && s.rest[0] <= '9' {
		c.Count = s.count("", maxCount)
		s.bad = s.bad || !s.skip("*")
	}
	if strings.HasPrefix(s.rest, `"`) {
		c.Gap.Text = s.quoted()
	}
	if c.Gap.Min = len(c.Gap.Text); s.skip("_") {
		c.Gap.Min = s.count("", maxCount)
	}
	c.Gap.Left, c.Gap.Right, c.Gap.Both = s.count("<", maxCount), s.count(">", maxCount), s.count("=", maxCount)
	if s.skip("$") {
		f.End = c.Gap
		return
	}
	s.bad = s.bad || !s.skip("%")
	s.value(&c.Value)
	f.Cells = append(f.Cells, c)
}

func (s *scanner) value(v *Value) {
	v.Width, v.Digits = s.count("0", maxDigits), s.count(".", maxDigits)
	if s.rest == "" || !strings.Contains("dfegGs", s.rest[:1]) {
		s.bad = true
		return
	}
	v.Verb, s.rest = Verb(s.rest[0]), s.rest[1:]
	for !s.bad && s.skip(",") {
		if i := s.name(optionNames[:]); i >= 0 {
			v.Options |= 1 << i
		} else if i := s.name(WordNames[:]); i >= 0 {
			s.bad = !s.skip("=")
			v.Words[i] = Word{s.quoted(), true}
		} else if i := s.name([]string{"E", "D", "d"}); i >= 0 {
			v.Letter = "EDd"[i]
		} else {
			v.ExpDigits = s.count("x", maxDigits)
			s.bad = s.bad || v.ExpDigits == 0
		}
	}
}

func (s *scanner) skip(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// name takes the next word if it is one of names, and returns its index or -1.
func (s *scanner) name(names []string) int {
	end := strings.IndexAny(s.rest, " ,=")
	if end < 0 {
		end = len(s.rest)
	}
	i := slices.Index(names, s.rest[:end])
	if i >= 0 {
		s.rest = s.rest[end:]
	}
	return i
}

// count takes the number after mark. It is 0 if the mark is absent.
func (s *scanner) count(mark string, limit int) int {
	if !s.skip(mark) {
		return 0
	}
	after := strings.TrimLeft(s.rest, "0123456789")
	n, err := strconv.Atoi(s.rest[:len(s.rest)-len(after)])
	s.rest, s.bad = after, s.bad || err != nil || n > limit
	return n
}

func (s *scanner) quoted() string {
	quoted, err := strconv.QuotedPrefix(s.rest)
	s.rest, s.bad = s.rest[len(quoted):], s.bad || err != nil
	text, _ := strconv.Unquote(quoted) // cannot fail after QuotedPrefix did not
	return text
}
