package profile

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/intern"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/recent"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A Layout gathers where the fields stand in their lines.
type Layout struct {
	// Spacings has one entry for the gap before each column, and a last one for
	// the gap at the end of the line.
	Spacings []Spacing

	First       []byte // the first row, less any comment
	FirstFields []Bounds
	FirstQuoted bool // its first field is
	Touches     bool // some field has stood right after another

	measured recent.Set // the keys of gaps
}

// Bounds are where a field starts and ends in its line.
type Bounds struct{ Start, End int }

// start keeps the first row.
func (l *Layout) start(s *split.Splitter) {
	l.measured.Reset()
	l.Touches = false
	l.Spacings = l.Spacings[:0]
	for range len(s.Fields) + 1 {
		l.Spacings = append(l.Spacings, NoSpacing)
	}
	l.FirstFields = l.FirstFields[:0]
	for i := range s.Fields {
		l.FirstFields = append(l.FirstFields, Bounds{int(s.Fields[i].Start), int(s.Fields[i].End)})
	}
	l.First = append(l.First[:0], s.Line[:s.Content]...)
	l.FirstQuoted = s.Fields[0].Quoted
}

// addRow measures the line just split. It reports whether each of its gaps has
// the core that it has in the first row.
func (l *Layout) addRow(s *split.Splitter) (alike bool) {
	alike = true
	var before Extent
	end := int32(0) // of the field before
	for c := range s.Fields {
		f := &s.Fields[c]
		after := ExtentOf(&f.Number, int(f.End-f.Start))
		if f.Class == split.Complex {
			after = ExtentOfSize(int(f.End - f.Start))
		}
		if c > 0 && f.Start <= end {
			l.Touches = true
		}
		if !l.AddGap(c, s.Line[min(end, f.Start):f.Start], before, after) || f.Start < end {
			alike = false
		}
		before = after
		end = f.End
	}
	last := len(s.Fields)
	gap := s.Line[min(int(end), s.Content):s.Content]
	if s.Content < len(s.Line) { // the blanks before a comment belong to it
		return alike && bytes.Equal(gap, bytes.TrimRight(l.FirstGap(last), " \t"))
	}
	return l.AddGap(last, gap, before, 0) && alike
}

// AddGap measures the gap before column c. It reports false for the first that
// lacks the core of the first row, and may for later ones.
func (l *Layout) AddGap(c int, gap []byte, before, after Extent) (alike bool) {
	if key, ok := gapKey(c, gap, before, after); ok && l.measured.Repeats(key) {
		return true
	}
	core := l.Spacings[c].Add(gap, before, after)
	return bytes.Equal(core, l.Core(c))
}

// gapKey returns a number that tells all the arguments of AddGap, if they are
// short enough, and if at most the first byte of the gap is no space.
func gapKey(c int, gap []byte, before, after Extent) (key uint64, ok bool) {
	const columnBits, sizeBits, extentBits = 16, 6, extentFlags + 6
	if c>>columnBits != 0 || len(gap)>>sizeBits != 0 || (before|after)>>extentBits != 0 {
		return 0, false
	}
	first := byte(0)
	for i, b := range gap {
		if i == 0 {
			first = b
		} else if b != ' ' {
			return 0, false
		}
	}
	key = uint64(c)<<sizeBits | uint64(len(gap))
	key = key<<8 | uint64(first)
	key = key<<extentBits | uint64(before)
	return key<<extentBits | uint64(after), true
}

// Core returns the core of the gap before column c in the first row.
func (l *Layout) Core(c int) []byte { return CoreOf(l.FirstGap(c)) }

// FirstGap returns what stands before column c in the first row.
func (l *Layout) FirstGap(c int) []byte {
	start, end := 0, len(l.First)
	if c > 0 {
		start = l.FirstFields[c-1].End
	}
	if c < len(l.FirstFields) {
		end = l.FirstFields[c].Start
	}
	return l.First[min(start, end):end]
}

// gap returns the gap before column c, or at the end of the line, with only
// those bounds that can make a difference.
func (l *Layout) gap(c int, texts *intern.Pool) (g textformat.Gap) {
	if len(l.Core(c)) > 0 {
		g.Text = texts.String(l.FirstGap(c))
	}
	s := &l.Spacings[c]
	if s.isEmpty() { // every row has a comment
		g.Min = len(g.Text)
		return g
	}
	g.Min = s.least(GapSize)
	if c > 0 && s.isAlways(GapSize, g.Min) {
		return g
	}
	if s.least(WithAfter)-s.least(FieldSize) > g.Min {
		g.Right = s.least(WithAfter)
	}
	if c > 0 && !s.isRightAligned(&g) {
		s.addLeftBounds(&g, l.Spacings[c-1].least(FieldSize))
	}
	if g.Text == "" && g.Right-s.most(FieldSize) >= g.Min {
		g.Min = 0
	}
	return g
}

// addLeftBounds gives g the bounds that involve the field before it, of which
// the shortest has the size before.
func (s *Spacing) addLeftBounds(g *textformat.Gap, before int) {
	left, both := s.least(WithBefore), s.least(WithBoth)
	if left-before > g.Min {
		g.Left = left
	}
	if s.isAlways(WithBefore, g.Left) {
		g.Right = 0 // it was chance
	} else if both-before > s.least(WithAfter) && both-s.least(FieldSize) > left {
		g.Both = both
	}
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
