package vector

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
)

// The limits, in bytes. With them any measure of a gap fits an int8.
const (
	maxSegment = 64
	maxField   = 60
)

// A shape is what the segments of one pattern and one place have in common. The
// generator in _asm knows the offsets of its fields.
type shape struct {
	pattern   [maxSegment]byte
	lowDigits digitGroup // the last of the mantissa
	tail      uint32     // the count of bytes after the mantissa's last digit
	tag       uint32     // that of the place, plus the size of the segment
	divisor   float64    // of those digits, with the sign; for a word its value

	union   union
	gap     extremes // of the gap before the field, less the share of the field before that
	nextGap extremes // the field's share in the next gap; all of it, if that ends the line

	// Only convertLong needs the rest.
	power           literal.Power // the factor of all digits, with the sign; NaN if it is to doubt the segment
	tolerance       float64       // see literal.Number.Tolerance
	filledTolerance float64
	highDigits      digitGroup // those before the low ones

	extent               uint16 // a profile.Extent; those of the two parts of a complex number add up
	fieldStart, fieldEnd uint8  // in the segment
	gapSize, endGapSize  uint8
	isWord               bool
	endsLine, negated    bool    // as in segment
	_                    [7]byte // to a size of 256
}

// How many digits the two groups of a shape hold.
const (
	lowDigits  = 15
	highDigits = 7
)

// A union is what is joined by OR over the segments of a column.
type union struct {
	traits literal.Traits
	quirks literal.Quirks
	isLong bool // convertShort cannot convert the segment
	_      [15]byte
}

// A digitGroup picks digits from 16 bytes of a segment. For each decimal place it
// holds noDigit, or an index of those bytes: that of the place itself, or one
// less if the decimal mark lies between.
type digitGroup [16]uint8

const noDigit = 0x80

var noDigits = digitGroup(bytes.Repeat([]byte{noDigit}, len(digitGroup{})))

// set makes g pick the digits at these indexes of a segment. Its bytes are those before the index end.
func (g *digitGroup) set(indexes []int, end int) {
	*g = noDigits
	places := g[len(g)-len(indexes):]
	for i, index := range indexes {
		places[i] = uint8(index - (end - len(g)))
	}
}

// learn fills in the zero shape s from a pattern. It reports false if segments of
// that pattern need the plain path in this place.
func (s *shape) learn(pattern []byte, at *place) bool {
	var room [maxSegment]byte
	parts, fits := at.cut(pattern, room[:0])
	if !fits || parts.end-parts.start > maxField {
		return false
	}
	copy(s.pattern[:], pattern)
	s.fieldStart = uint8(parts.start)
	s.fieldEnd = uint8(parts.end)
	s.endsLine = parts.endsLine
	s.negated = parts.negated
	s.power = literal.Power{High: math.NaN()}

	field := pattern[parts.start:parts.end]
	var n literal.Number
	isNumber := len(field) > 0 && n.Scan(field, at.mark) == len(field)
	if isNumber && !s.learnNumber(&n, at, len(pattern)) || !isNumber && !s.learnOther(&n, field, &parts, at) {
		return false
	}
	s.union.traits = n.Traits
	s.union.quirks = n.Quirks
	extent := profile.ExtentOf(&n, len(field))
	if at.content == realParts || at.content == imaginaryParts {
		extent = profile.ExtentOfSize(len(at.prefix) + len(field) + len(at.suffix))
	}
	s.measure(&parts, extent, at.isLast)
	return true
}

// learnNumber plans the conversion of numbers like n, and gives n the traits that they all have.
func (s *shape) learnNumber(n *literal.Number, at *place, segmentSize int) bool {
	isPart := at.content == realParts || at.content == imaginaryParts
	if !at.takes(n) || isPart && !at.asPart(n, s.negated) {
		return false
	}
	if at.content == longIntegers && n.Digits > literal.SafeDigits {
		n.Traits &^= literal.Inexact | literal.NotInt64 | literal.Huge // These depend on the digits.
		s.union.isLong = true
		s.divisor = math.Copysign(1, n.Value)
		return true
	}
	s.planConversion(n, segmentSize)
	return true
}

// learnOther is learnNumber for a text or a word.
func (s *shape) learnOther(n *literal.Number, field []byte, parts *segment, at *place) bool {
	hasComment := at.isLast && !parts.endsLine
	touches := at.mayTouch && len(parts.gap) == 0
	isInQuotes := len(field) == 0 && at.gap.encloses && at.gap.core[len(at.gap.core)-1] == '"'
	if hasComment || touches || isInQuotes {
		return false // What is no number ends by other rules.
	}
	s.isWord = true
	if at.content == texts {
		*n = literal.Number{}
		s.planConversion(n, 0)
		return !at.nextMayTouch && bytes.Count(field, []byte{textStandIn}) == len(field)
	}
	which := at.wordIn(field)
	if which < 0 {
		return false
	}
	*n = literal.NaN
	s.union.isLong = true
	s.divisor = wordValues[which]
	return true
}

// planConversion sets the digit groups and what they are multiplied by.
func (s *shape) planConversion(n *literal.Number, segmentSize int) {
	digits, exponent := int(n.Digits), int(n.Place)
	if digits == 0 {
		exponent = 0
	}
	const lowestExactPower = -22
	s.union.isLong = digits > lowDigits || exponent > 0 || exponent < lowestExactPower
	if digits > lowDigits+highDigits || exponent <= literal.MinPower || exponent+digits > literal.MaxPower {
		return // the power stays NaN
	}

	var buffer [lowDigits + highDigits]int
	indexes := s.appendSignificantIndexes(buffer[:0], digits)
	high := max(digits-lowDigits, 0)
	end := segmentSize
	if digits > 0 {
		end = indexes[digits-1] + 1
	}
	s.tail = uint32(segmentSize - end)
	s.lowDigits.set(indexes[high:], end)
	s.highDigits.set(indexes[:high], end-lowDigits)

	sign := math.Copysign(1, n.Value)
	power := literal.PowerOfTen(exponent)
	s.power = literal.Power{High: sign * power.High, Low: sign * power.Low}
	if !s.union.isLong {
		s.divisor = sign * literal.PowerOfTen(-exponent).High
	}
	s.tolerance = math.Inf(1)
	s.filledTolerance = 1
	if digits > 0 {
		s.filledTolerance = n.FilledTolerance()
	}
	if !n.IsSafe() {
		s.tolerance = n.Tolerance()
	}
}

// appendSignificantIndexes appends the indexes of the pattern's count significant digits.
func (s *shape) appendSignificantIndexes(indexes []int, count int) []int {
	for i := int(s.fieldStart); len(indexes) < count; i++ {
		if c := s.pattern[i]; literal.IsDigit(c) && (c != '0' || len(indexes) > 0) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// measure sets the shares of a segment in the gaps on both sides of its field.
func (s *shape) measure(parts *segment, field profile.Extent, isLast bool) {
	s.extent = uint16(field)
	s.gapSize = uint8(len(parts.gap))
	s.endGapSize = uint8(len(parts.endGap))
	before, after := profile.NoSpacing, profile.NoSpacing
	before.Add(parts.gap, 0, field)
	if !isLast || parts.endsLine { // The blanks before a comment are no gap.
		after.Add(parts.endGap, field, 0)
	}
	if !isLast {
		clear(after[profile.GapSize:]) // these are the next segment's alone
	}
	s.gap.set(&before)
	s.nextGap.set(&after)
}

// extremes hold a profile.Spacing in a form whose union is the greater of each
// byte: the greatest of each measure, and then the negated least of those where
// that matters.
type extremes struct {
	most       [profile.Measures]int8
	minusLeast [32 - profile.Measures]int8
}

// notTaken stands for a measure that was not taken.
const notTaken = math.MinInt8

var noExtremes = func() (e extremes) {
	e.set(&profile.NoSpacing)
	return e
}()

func (e *extremes) set(s *profile.Spacing) {
	for m := range e.most {
		e.most[m] = int8(max(s[m].Most, notTaken))
	}
	for m := range e.minusLeast {
		e.minusLeast[m] = int8(max(-s[m].Least, notTaken))
	}
}

// addTo widens s to hold e.
func (e *extremes) addTo(s *profile.Spacing) {
	for m, most := range e.most {
		if most != notTaken {
			s[m].Add(int32(most))
		}
	}
	for m, minusLeast := range e.minusLeast {
		if minusLeast != notTaken {
			s[m].Add(-int32(minusLeast))
		}
	}
}
