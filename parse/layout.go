package parse

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// A layout gathers where the fields stand in their lines.
//
// A row has two edges for each field, its start and its end, and then the end
// of the line. For each edge the layout keeps the least distance to each of the
// three edges before it, which are the bounds of a textformat.Gap.
type layout struct {
	edges []spread // field c starts at 2c and ends at 2c+1

	first       []byte // the first row, less any comment
	firstFields []span
	firstQuoted bool
}

// A spread holds the extreme distances from an edge back to earlier ones.
type spread struct {
	least [3]uint16 // to the last edge, to the one before, and to the one before that
	most  uint16    // to the last edge; not kept for the edges at the ends of the line
}

type span struct{ start, end int }

const far = math.MaxUint16

func (s *spread) add(one, two, three int32) {
	s.least[0] = uint16(min(int32(s.least[0]), one))
	s.least[1] = uint16(min(int32(s.least[1]), two))
	s.least[2] = uint16(min(int32(s.least[2]), three))
	s.most = max(s.most, uint16(min(one, far)))
}

func (l *layout) addRow(s *splitter, first bool) {
	if first {
		l.edges, l.firstFields = l.edges[:0], l.firstFields[:0]
		for range 2*len(s.fields) + 1 {
			l.edges = append(l.edges, spread{least: [3]uint16{far, far, far}})
		}
		for _, f := range s.fields {
			l.firstFields = append(l.firstFields, span{int(f.start), int(f.end)})
		}
		l.first, l.firstQuoted = append(l.first[:0], s.line[:s.content]...), s.fields[0].quoted
	}
	var start, end int32 // of the field before
	for i := range s.fields {
		f := &s.fields[i]
		l.edges[2*i].add(f.start-end, f.start-start, far)
		l.edges[2*i+1].add(f.end-f.start, f.end-end, f.end-start)
		start, end = f.start, f.end
	}
	if n := int32(len(s.line)); s.content == len(s.line) {
		l.edges[len(l.edges)-1].add(n-end, n-start, far)
	}
}

// firstGap returns what stands before column c in the first row.
func (l *layout) firstGap(c int) []byte {
	start, end := 0, len(l.first)
	if c > 0 {
		start = l.firstFields[c-1].end
	}
	if c < len(l.firstFields) {
		end = l.firstFields[c].start
	}
	return l.first[start:end]
}

// gap returns the gap before column c, or at the end of the line, with only
// those bounds that can make a difference.
func (l *layout) gap(c int, texts *interner) (g textformat.Gap) {
	if text := l.firstGap(c); len(bytes.TrimLeft(text, " ")) > 0 {
		g.Text = texts.intern(text)
	}
	start := l.edges[2*c]
	if g.Min = int(start.least[0]); g.Min == far { // every row has a comment
		return textformat.Gap{Text: g.Text, Min: len(g.Text)}
	}
	if c > 0 && c < len(l.firstFields) && int(start.most) == g.Min {
		return g
	}
	before := 0 // the shortest field on the left
	if c > 0 {
		before = int(l.edges[2*c-1].least[0])
	}
	left := int(start.least[1])
	if c > 0 && left-before > g.Min {
		g.Left = left
	}
	if c == len(l.firstFields) {
		return g
	}
	end := l.edges[2*c+1]
	after, right, both := int(end.least[0]), int(end.least[1]), int(end.least[2])
	if right-after > g.Min {
		g.Right = right
	}
	if c > 0 && both-before > right && both-after > left {
		g.Both = both
	}
	if g.Text == "" && g.Right-int(end.most) >= g.Min {
		g.Min = 0
	}
	return g
}

// paddedGap returns the gap before column c when Fortran's G prints a field
// beside it. Such a field ends in blanks whenever it has no exponent, so it is
// measured with them, in the first row.
func (l *layout) paddedGap(c int, g textformat.Gap, before, after *textformat.Value) textformat.Gap {
	end := func(c int, v *textformat.Value) int {
		f := l.firstFields[c]
		var n number
		if v.Verb == textformat.FortranG && n.scan(l.first[f.start:f.end], tMark) > 0 && n.traits.has(tFixed) {
			return f.end + v.Padding()
		}
		return f.end
	}
	from := 0
	if c > 0 {
		from = end(c-1, before)
	}
	if g.Text != "" && c > 0 {
		g.Text = g.Text[min(from-l.firstFields[c-1].end, len(g.Text)):]
	}
	if c == len(l.firstFields) {
		return textformat.Gap{Text: g.Text, Min: max(len(l.first)-from, 0)}
	}
	return textformat.Gap{Text: g.Text, Right: max(end(c, after)-from, 0)}
}
