package profile

import (
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// A Measure is a length in bytes that is taken at one gap of each row.
//
// A gap is spaces, a core and spaces. The core is all from its first byte that
// is no space to its last, such as a comma or a tab, and may be empty.
type Measure int

// The measures. A field that has no exponent counts as longer in those for
// Fortran's G, which prints 4 or 5 blanks after it in the exponent's place.
const (
	WithBefore Measure = iota // the gap and the field before it
	WithBoth                  // the gap and both fields
	StepOfG4                  // from the end of one field to that of the next, with 4 blanks
	StepOfG5                  // the same with 5
	GapAfterG5                // the gap without those 5 blanks

	// The measures from here on do not depend on the field before the gap.

	GapSize      // the gap alone
	FieldSize    // the field after the gap
	WithAfter    // the gap and that field
	SpacesBefore // the spaces before a core
	SpacesAfter  // those after it
	NumberSize   // the field, if it is a number

	// Of the measures from here on only the greatest matters.

	PaddedSize   // the field, if it has leading zeros
	WithAfterIf0 // WithAfter, if the gap has more than 0 bytes; the next ones are for 1, 2 and so on

	// Measures is their count.
	Measures = WithAfterIf0 + maxSpacer + 1
)

// maxSpacer is the longest text between two right-aligned fields for which
// values that overflow their field can be told from irregular gaps.
const maxSpacer = 5

// A Range holds the extremes of one measure. Least is above Most until one is taken.
type Range struct{ Least, Most int32 }

// Add widens r to hold n.
func (r *Range) Add(n int32) {
	r.Least = min(r.Least, n)
	r.Most = max(r.Most, n)
}

// A Spacing holds the extremes of each measure at one gap.
type Spacing [Measures]Range

// NoSpacing is the spacing before the first row.
var NoSpacing = func() (s Spacing) {
	for m := range s {
		s[m] = Range{Least: math.MaxInt32, Most: math.MinInt32}
	}
	return s
}()

// An Extent is what the gaps around a field need to know of it: its size in
// bytes, above some flags. Zero stands for the start or the end of the line.
type Extent uint32

const (
	noExponent Extent = 1 << iota // the field is a number without one
	number
	padded

	extentFlags = iota
)

// ExtentOfSize returns the extent of a field of so many bytes that is no real number.
func ExtentOfSize(size int) Extent { return Extent(size) << extentFlags }

// ExtentOf returns the extent of a field of so many bytes that holds n.
func ExtentOf(n *literal.Number, size int) Extent {
	e := ExtentOfSize(size)
	if n.Traits.Has(literal.Fixed) {
		e |= noExponent
	}
	if n.Size > 0 {
		e |= number
	}
	if n.Traits.Has(literal.Padded) {
		e |= padded
	}
	return e
}

func (e Extent) size() int32 { return int32(e >> extentFlags) }

// blanks returns how many G adds to the field, if it adds count in place of an exponent.
func (e Extent) blanks(count int32) int32 {
	if e&noExponent == 0 {
		return 0
	}
	return count
}

// Add measures a gap between two fields, and returns its core.
func (s *Spacing) Add(gap []byte, before, after Extent) (core []byte) {
	size := int32(len(gap))
	step := size + after.size()
	s[WithBefore].Add(before.size() + size)
	s[WithBoth].Add(before.size() + step)
	s[StepOfG4].Add(step + after.blanks(4) - before.blanks(4))
	s[StepOfG5].Add(step + after.blanks(5) - before.blanks(5))
	s[GapAfterG5].Add(size - before.blanks(5))
	s[GapSize].Add(size)
	s[FieldSize].Add(after.size())
	s[WithAfter].Add(step)
	if after&number != 0 {
		s[NumberSize].Add(after.size())
	}
	if after&padded != 0 {
		s[PaddedSize].Add(after.size())
	}
	for spacer := range Measure(min(size, maxSpacer+1)) {
		s[WithAfterIf0+spacer].Add(step)
	}
	left, core, right := cutSpaces(gap)
	if len(core) > 0 {
		s[SpacesBefore].Add(int32(left))
		s[SpacesAfter].Add(int32(right))
	}
	return core
}

// CoreOf returns the core of gap.
func CoreOf(gap []byte) []byte {
	_, core, _ := cutSpaces(gap)
	return core
}

// cutSpaces returns the core of gap, and the counts of the spaces around it.
func cutSpaces[T []byte | string](gap T) (left int, core T, right int) {
	for left < len(gap) && gap[left] == ' ' {
		left++
	}
	end := len(gap)
	for end > left && gap[end-1] == ' ' {
		end--
	}
	return left, gap[left:end], len(gap) - end
}

func (s *Spacing) isEmpty() bool       { return s.least(GapSize) > s.most(GapSize) }
func (s *Spacing) least(m Measure) int { return int(s[m].Least) }
func (s *Spacing) most(m Measure) int  { return int(s[m].Most) }

// isAlways reports whether m was never anything but n.
func (s *Spacing) isAlways(m Measure, n int) bool { return s.least(m) >= n && s.most(m) <= n }

// isRightAligned reports whether no gap is wider than g.Min and g.Right make it.
func (s *Spacing) isRightAligned(g *textformat.Gap) bool {
	if s.most(GapSize) <= g.Min || s.most(WithAfter) <= g.Right {
		return true
	}
	// The values that are too long for their field have the least gap.
	return g.Min <= maxSpacer && s.most(WithAfterIf0+Measure(g.Min)) <= g.Right
}
