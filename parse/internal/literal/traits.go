package literal

import "math/bits"

// Traits say how one number is spelled. Those of a column are the union of
// its fields', so a single OR per value gathers all that its type and its
// printed format depend on.
type Traits uint64

const (
	// The count of digits after the mark stands twice, once inverted: in a
	// union the two overlap exactly when the counts differ.
	fractionBits        = 6
	manyFraction        = 1<<fractionBits - 1
	firstFlag    Traits = 1 << (2 * fractionBits)

	// AnyFraction covers the bits that count the digits after the mark.
	AnyFraction = firstFlag - 1

	// ManyDigits is the greatest count of significant digits that traits tell
	// apart. It also stands for more.
	ManyDigits = 24

	// AnyDigits has one bit for each count of significant digits. Zero has none.
	AnyDigits   Traits = (1<<ManyDigits - 1) << digitsShift
	digitsShift        = 40

	// Zeros before the first other digit are not significant, up to this many.
	// %g prints four.
	maxLeadingZeros = 5
)

// The traits that a number has or lacks.
const (
	Float     = firstFlag << iota // no integer literal
	Point                         // 1.5
	Comma                         // 1,5
	NoMark                        // 15, 1e5
	Fixed                         // no exponent
	Exp1                          // e5
	Exp2                          // e05
	Exp3                          // e005, or longer
	LowerE                        // 1e5
	UpperE                        // 1E5
	LowerD                        // 1d5
	UpperD                        // 1D5
	NoLetter                      // 2.5-101
	BareExp                       // an exponent without a sign
	Unsigned                      // neither + nor -
	Negative                      // with -
	Positive                      // without -
	Padded                        // 007
	ZeroPoint                     // 0.5, but not 0.0
	BarePoint                     // .5
	Inexact                       // an integer that float64 would change
	NotInt64                      // an integer beyond int64
	Huge                          // an integer beyond uint64

	AnySign     = Unsigned | Negative | Positive
	AnyMark     = Point | Comma
	AnyExponent = Exp1 | Exp2 | Exp3
)

// WithFraction returns the trait of so many digits after the mark.
func WithFraction(digits int) Traits {
	count := Traits(min(digits, manyFraction))
	inverted := count ^ manyFraction
	return count | inverted<<fractionBits
}

// WithDigits returns the trait of so many significant digits.
func WithDigits(digits int) Traits { return 1 << (digitsShift - 1 + min(digits, ManyDigits)) }

// Fraction returns the digits after the mark, if every number has as many.
func (t Traits) Fraction() (digits int, same bool) {
	count := t & manyFraction
	inverted := t >> fractionBits & manyFraction
	return int(count), count^inverted == manyFraction && count != manyFraction
}

// Digits returns the fewest and the most significant digits of any number but zero.
func (t Traits) Digits() (fewest, most int) {
	set := uint32(t >> digitsShift)
	if set == 0 {
		return 0, 0
	}
	return bits.TrailingZeros32(set) + 1, bits.Len32(set)
}

// Has reports whether t has any of some.
func (t Traits) Has(some Traits) bool { return t&some != 0 }

// FitInt64 reports whether int64 holds every number unchanged.
func (t Traits) FitInt64() bool { return !t.Has(Float | NotInt64) }

// FitUint64 reports whether uint64 holds every number unchanged.
func (t Traits) FitUint64() bool { return !t.Has(Float | Negative | Huge) }

// FitFloat64 reports whether float64 holds every integer unchanged.
func (t Traits) FitFloat64() bool { return !t.Has(Inexact) }
