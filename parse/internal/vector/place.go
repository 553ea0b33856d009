package vector

import (
	"bytes"
	"math"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A content says what the segments of a place hold.
type content uint8

const (
	numbers        content = iota
	onlyWords              // the column has had no number yet
	longIntegers           // some of them have more digits than a float64 is sure to hold
	texts                  // their patterns are filled with textStandIn
	realParts              // of complex numbers
	imaginaryParts         // likewise
)

// A place is all that decides whether a segment can stand in a column. Columns
// with equal places share their shapes, also across tables.
type place struct {
	content                content
	isFirst, isLast        bool
	mayTouch, nextMayTouch bool // the gap before the field may be empty, or that after it
	endsAtSigns            bool // see byteClasses.signs
	takesWords, takesEmpty bool

	grammar
	gap, endGap    gapModel  // before the field, and at the line end
	prefix, suffix string    // of a part of a complex number
	words          [4]string // the spellings of wordValues that the column has shown
}

var wordValues = [...]float64{
	textformat.NaN:    math.Float64frombits(literal.NaNBits),
	textformat.NegNaN: math.Float64frombits(1<<63 | literal.NaNBits),
	textformat.Inf:    math.Inf(1),
	textformat.NegInf: math.Inf(-1),
}

// A gapModel is what a gap must share with that of the first row.
type gapModel struct {
	core string

	// A space beside a quote or a bracket can change what a line means.
	encloses                bool
	spaceBefore, spaceAfter bool
}

func (r *Reader) modelOf(gap []byte) gapModel {
	core := profile.CoreOf(gap)
	model := gapModel{core: r.cores.String(core)}
	if !isPlainGap(&r.plan.grammar, core) && r.plan.grammar.lines == 1 {
		model.encloses = true
		model.spaceBefore = gap[0] == ' '
		model.spaceAfter = gap[len(gap)-1] == ' '
	}
	return model
}

func (m *gapModel) matches(gap []byte) bool {
	if string(profile.CoreOf(gap)) != m.core {
		return false
	}
	return !m.encloses || m.spaceBefore == (gap[0] == ' ') && m.spaceAfter == (gap[len(gap)-1] == ' ')
}

// A segment is a field with what stands around it.
type segment struct {
	gap        []byte // as the text has it
	start, end int    // of the field, less the prefix and the suffix
	endGap     []byte // before the line end, in the last column
	endsLine   bool   // or else a comment follows, in the last column
	negated    bool   // the prefix has a minus for a plus
}

// cut takes text apart, and reports whether all but its field fits the place.
// The gap is built in room, if it differs from that in text.
func (at *place) cut(text, room []byte) (s segment, fits bool) {
	if at.isLast {
		text, s.endsLine = bytes.CutSuffix(text, []byte(at.lineEnd))
	}
	s.end = len(text)
	for s.start < s.end && at.content != imaginaryParts && at.isGapByte(text[s.start], &at.gap) {
		s.start++
	}
	for s.end > s.start && s.endsLine && at.isGapByte(text[s.end-1], &at.endGap) {
		s.end--
	}
	s.gap, s.endGap = text[:s.start], text[s.end:]
	if !at.cutAffixes(text, &s) || !at.hasSeparators(&s) {
		return s, false
	}
	if before, after, found := bytes.Cut(s.gap, []byte{fieldBreak}); found {
		s.gap = append(append(room, before...), after...)
	}
	if at.isLast && !s.endsLine && (at.openEnd || at.endGap.core != "" || at.content == imaginaryParts) {
		return s, false
	}
	return s, at.anyCore || at.gap.matches(s.gap) && (!s.endsLine || at.endGap.matches(s.endGap))
}

func (at *place) isGapByte(c byte, model *gapModel) bool {
	return at.isPlainGapByte(c) || strings.IndexByte(model.core, c) >= 0
}

// hasSeparators reports whether the gaps of s separate just one field from the next.
func (at *place) hasSeparators(s *segment) bool {
	separates := !at.isFirst && at.content != imaginaryParts
	if at.separator == split.Blanks {
		return !separates || len(s.gap) > 0 || at.mayTouch
	}
	count := func(gap []byte) int { return bytes.Count(gap, []byte{at.separator}) }
	return count(s.gap) == oneIf(separates) && count(s.endGap) == oneIf(at.openEnd && s.endsLine)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// takes reports whether no number that is spelled like n can be a matter for a
// message, or change what the profile looks for.
func (at *place) takes(n *literal.Number) bool {
	const leastMagnitude, greatestMagnitude = -323, 307 // of those that float64 holds in full
	t := n.Traits
	switch {
	case at.content == onlyWords, at.content == texts:
		return false
	case at.endsAtSigns && t.Has(literal.NoLetter): // the kernel has taken its exponent for a number
		return false
	case at.nextMayTouch && (!t.Has(literal.AnyExponent) || t.Has(literal.BareExp)):
		return false
	case at.content == longIntegers:
		return !t.Has(literal.Float)
	case n.Digits > literal.SafeDigits && (!at.precise || !t.Has(literal.Float)):
		return false
	}
	return n.Digits == 0 || leastMagnitude <= n.Magnitude() && n.Magnitude() <= greatestMagnitude
}

// wordIn returns the index in wordValues of the word that field is, or -1.
func (at *place) wordIn(field []byte) int {
	if len(field) == 0 && at.takesEmpty {
		return textformat.NaN
	}
	for which, word := range at.words {
		if word != "" && word == string(field) {
			return which
		}
	}
	return -1
}
