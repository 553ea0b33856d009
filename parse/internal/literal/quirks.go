package literal

// Quirks are the details of a number's spelling that some notations print and
// others never would. Like Traits, those of a column are the union of its
// fields'. Traits choose a column's notation; quirks tell whether that notation
// spells each of its numbers exactly as the text does.
type Quirks uint64

// The quirks that Scan finds.
const (
	PlusSign        Quirks = 1 << iota // +1
	MinusZero                          // -0, as an integer
	ZeroFirst                          // 0.5
	MinusZeroFirst                     // -0.5
	PointFirst                         // .5
	MinusPointFirst                    // -.5
	TrailingZero                       // 1.50 and 1., from which %g would drop the end
	SpareZero                          // the same, but for 1.0, which Python prints
	PointZeroExp                       // 1.0e5
	BareWhole                          // 15, with neither a mark nor an exponent
	Million                            // seven digits or more before the mark, without an exponent
	BelowTenth                         // 0.05, without an exponent
	Tiny                               // 0.00005, which %g would give an exponent
	NotScale1                          // an exponent, but not as in 1.5e+02 or 0.0e+00
	NotScale0                          // an exponent, but not as in 0.15e+03 or 0.0e+00
	ExpPlus                            // e+5
	ExpPadded2                         // e05
	ExpPadded3                         // e005
	LetterBefore100                    // e+100, where Fortran may drop the letter
	OddExponent                        // e-00, e0005 and 2.5-005, which no notation prints

	// These depend on all the digits. Number.PrintsAs tells them.

	NotOwnDigits // the float64 has other digits, as for 1.100000000000000000
	NotOwn16     // it has once zeros fill the number up to 16 digits
	NotOwn17     // it has once they fill it up to 17, as for 0.1
	Subnormal    // it may have at any count of digits, as for 5e-324
)

const (
	// For a zero without an exponent, the count of digits after the mark stands
	// twice, once inverted, as in Traits.
	zeroShift = 24
	zeroBits  = 5
	zeroMask  = 1<<zeroBits - 1

	// Each exponent has a bit. The lowest and the highest also stand for those beyond.
	exponentShift   = 34
	lowestExponent  = -5
	highestExponent = lowestExponent + 63 - exponentShift
)

// Has reports whether q has any of some.
func (q Quirks) Has(some Quirks) bool { return q&some != 0 }

// ZerosHaveFraction reports whether every zero without an exponent has so many digits after its mark.
func (q Quirks) ZerosHaveFraction(digits int) bool {
	const both = (zeroMask | zeroMask<<zeroBits) << zeroShift
	return q&both == 0 || digits < zeroMask && q&both == zeroWithFraction(digits)
}

func zeroWithFraction(digits int) Quirks {
	count := Quirks(min(digits, zeroMask))
	inverted := count ^ zeroMask
	return (count | inverted<<zeroBits) << zeroShift
}

// HasExponentIn reports whether some exponent is at least low and below high.
// Both lie between -4 and 24.
func (q Quirks) HasExponentIn(low, high int) bool {
	return q.Has(withExponent(high) - withExponent(low))
}

func withExponent(exponent int) Quirks {
	return 1 << (exponentShift + min(max(exponent, lowestExponent), highestExponent) - lowestExponent)
}
