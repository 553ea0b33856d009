package textformat

import "strconv"

// Append appends f, as one line of printable ASCII, to b.
func (f *Format) Append(b []byte) []byte {
	for i, name := range flagNames {
		if f.Flags&(1<<i) != 0 {
			b = append(b, name...)
			b = append(b, ' ')
		}
	}
	if f.Separator != 0 {
		b = append(b, "sep="...)
		b = strconv.AppendQuoteToASCII(b, string(rune(f.Separator)))
		b = append(b, ' ')
	}
	for i := range f.Spans {
		if i > 0 {
			b = append(b, ' ')
		}
		b = f.Spans[i].append(b)
	}
	if f.End != (Gap{}) {
		b = append(b, ' ')
		b = f.End.append(b)
		b = append(b, '$')
	}
	return b
}

func (s *Span) append(b []byte) []byte {
	if s.Count > 1 {
		b = strconv.AppendInt(b, int64(s.Count), 10)
		b = append(b, '*')
	}
	b = s.Gap.append(b)
	return s.Value.append(b)
}

func (g *Gap) append(b []byte) []byte {
	if g.Text != "" {
		b = strconv.AppendQuoteToASCII(b, g.Text)
	}
	if g.Min != len(g.Text) {
		b = append(b, '_')
		b = strconv.AppendInt(b, int64(g.Min), 10)
	}
	b = appendCount(b, "<", g.Left)
	b = appendCount(b, ">", g.Right)
	return appendCount(b, "=", g.Both)
}

func (v *Value) append(b []byte) []byte {
	b = append(b, '%')
	b = appendCount(b, "0", v.Width)
	b = appendCount(b, ".", v.Digits)
	b = append(b, byte(v.Verb))
	if v.Letter != 0 {
		b = append(b, ',', v.Letter)
	}
	b = appendCount(b, ",x", v.ExpDigits)
	for i, name := range optionNames {
		if v.Options&(1<<i) != 0 {
			b = appendOption(b, name)
		}
	}
	if v.Complex != "" {
		b = appendOption(b, "complex=")
		b = strconv.AppendQuoteToASCII(b, v.Complex)
	}
	for i, word := range v.Words {
		if word.Seen {
			b = appendOption(b, WordNames[i])
			b = append(b, '=')
			b = strconv.AppendQuoteToASCII(b, word.Text)
		}
	}
	return b
}

func appendOption(b []byte, name string) []byte {
	b = append(b, ',')
	return append(b, name...)
}

// appendCount appends n after its mark, or nothing if n is 0.
func appendCount(b []byte, mark string, n int) []byte {
	if n == 0 {
		return b
	}
	b = append(b, mark...)
	return strconv.AppendInt(b, int64(n), 10)
}
