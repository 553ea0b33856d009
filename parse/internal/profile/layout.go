package profile

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/intern"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A Layout gathers where the fields stand in their lines.
//
// A row has two edges for each field, its start and its end, and then the end
// of the line. For each edge the layout keeps the least distance to each of the
// three edges before it, which are the bounds of a textformat.Gap.
type Layout struct {
	Edges []Spread // field c starts at 2c and ends at 2c+1

	First       []byte // the first row, less any comment
	FirstFields []Span
	FirstQuoted bool // its first field is
}

// A Spread holds the extreme distances from an edge back to earlier ones.
type Spread struct {
	Least [3]uint16 // to the last edge, to the one before, and to the one before that
	Most  uint16    // to the last edge; not kept for the edges at the ends of the line
}

// A Span is the place of a field in its line.
type Span struct{ Start, End int }

// Far is the greatest distance that a Spread holds.
const Far = math.MaxUint16

// Add notes the distances of one edge to the three before it.
func (s *Spread) Add(one, two, three int32) {
	s.Least[0] = uint16(min(int32(s.Least[0]), one))
	s.Least[1] = uint16(min(int32(s.Least[1]), two))
	s.Least[2] = uint16(min(int32(s.Least[2]), three))
	s.Most = max(s.Most, uint16(min(one, Far)))
}

// start keeps the first row.
func (l *Layout) start(s *split.Splitter) {
	l.Edges = l.Edges[:0]
	for range 2*len(s.Fields) + 1 {
		l.Edges = append(l.Edges, Spread{Least: [3]uint16{Far, Far, Far}})
	}
	l.FirstFields = l.FirstFields[:0]
	for i := range s.Fields {
		l.FirstFields = append(l.FirstFields, Span{int(s.Fields[i].Start), int(s.Fields[i].End)})
	}
	l.First = append(l.First[:0], s.Line[:s.Content]...)
	l.FirstQuoted = s.Fields[0].Quoted
}

func (l *Layout) addRow(s *split.Splitter) {
	var start, end int32 // of the field before
	for i := range s.Fields {
		f := &s.Fields[i]
		l.Edges[2*i].Add(f.Start-end, f.Start-start, Far)
		l.Edges[2*i+1].Add(f.End-f.Start, f.End-end, f.End-start)
		start, end = f.Start, f.End
	}
	if s.Content == len(s.Line) {
		lineEnd := int32(len(s.Line))
		l.Edges[len(l.Edges)-1].Add(lineEnd-end, lineEnd-start, Far)
	}
}

// firstGap returns what stands before column c in the first row.
func (l *Layout) firstGap(c int) []byte {
	start, end := 0, len(l.First)
	if c > 0 {
		start = l.FirstFields[c-1].End
	}
	if c < len(l.FirstFields) {
		end = l.FirstFields[c].Start
	}
	return l.First[start:end]
}

// gap returns the gap before column c, or at the end of the line, with only
// those bounds that can make a difference.
func (l *Layout) gap(c int, texts *intern.Pool) (g textformat.Gap) {
	if text := l.firstGap(c); len(bytes.TrimLeft(text, " ")) > 0 {
		g.Text = texts.String(text)
	}
	start := l.Edges[2*c]
	g.Min = int(start.Least[0])
	if g.Min == Far { // every row has a comment
		return textformat.Gap{Text: g.Text, Min: len(g.Text)}
	}
	if c > 0 && c < len(l.FirstFields) && int(start.Most) == g.Min {
		return g
	}
	before := 0 // the shortest field on the left
	if c > 0 {
		before = int(l.Edges[2*c-1].Least[0])
	}
	left := int(start.Least[1])
	if c > 0 && left-before > g.Min {
		g.Left = left
	}
	if c == len(l.FirstFields) {
		return g
	}
	end := l.Edges[2*c+1]
	after, right, both := int(end.Least[0]), int(end.Least[1]), int(end.Least[2])
	if right-after > g.Min {
		g.Right = right
	}
	if c > 0 && both-before > right && both-after > left {
		g.Both = both
	}
	if g.Text == "" && g.Right-int(end.Most) >= g.Min {
		g.Min = 0
	}
	return g
}

// paddedGap returns the gap before column c when Fortran's G prints a field
// beside it. Such a field ends in blanks whenever it has no exponent, so it is
// measured with them, in the first row.
func (l *Layout) paddedGap(c int, g textformat.Gap, before, after *textformat.Value) textformat.Gap {
	from := 0
	if c > 0 {
		from = l.paddedEnd(c-1, before)
		padding := from - l.FirstFields[c-1].End
		g.Text = g.Text[min(padding, len(g.Text)):]
	}
	if c == len(l.FirstFields) {
		return textformat.Gap{Text: g.Text, Min: max(len(l.First)-from, 0)}
	}
	return textformat.Gap{Text: g.Text, Right: max(l.paddedEnd(c, after)-from, 0)}
}

// paddedEnd returns where field c of the first row ends, with the blanks that Fortran's G adds.
func (l *Layout) paddedEnd(c int, v *textformat.Value) int {
	f := l.FirstFields[c]
	var n literal.Number
	if v.Verb == textformat.FortranG && n.Scan(l.First[f.Start:f.End], literal.AnyMark) > 0 && n.Traits.Has(literal.Fixed) {
		return f.End + v.Padding()
	}
	return f.End
}
