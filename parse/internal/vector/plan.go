package vector

import (
	"bytes"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A plan says what the segments of a block must be like. It holds as long as its
// grammar and its count of changes are those of the profile.
type plan struct {
	grammar grammar
	changes int
	works   bool // some rows can be read

	classes byteClasses
	parts   []part   // the segments of a row
	tags    []uint32 // of the place of each segment, for as many rows as were needed

	checked    []int // the parts whose pattern does not tell enough; see checkFields
	fieldEnds  int   // that the kernel finds in a row
	cutsByHand bool
	hasComplex bool

	plainTexts [64]shortText
}

// A part is one segment of each row.
type part struct {
	column    int
	content   content
	fieldEnds int // that the kernel finds in it
}

// enclosing holds the bytes that may stand in a gap besides blanks, the separator
// and line ends, provided that they stand there in the first row. They are quotes,
// the brackets of vectors, and the marks that end a row of a MATLAB matrix.
const enclosing = `"()[];,`

// makePlan reports false if no row can be read.
func (r *Reader) makePlan(g grammar) bool {
	p, plan := r.Profile, &r.plan
	*plan = newPlan(plan, g, p.Changes)
	shared, ok := r.surveyFirstRow()
	if !ok {
		return false
	}
	plan.cutsByHand = p.Ragged && g.lines == 1 && g.separator != fieldBreak
	hasValues := false
	for c := range p.Columns {
		at := r.placeOf(c, shared)
		hasValues = hasValues || at.content != texts
		awaitsLabels := at.content != texts && slices.Contains(r.Split.Options.TextColumns, c)
		if awaitsLabels || !r.addColumn(c, &at) {
			return false
		}
	}
	return hasValues
}

// newPlan returns an empty plan that reuses the buffers of old.
func newPlan(old *plan, g grammar, changes int) plan {
	return plan{grammar: g, changes: changes, classes: g.classes(), parts: old.parts[:0], tags: old.tags[:0], checked: old.checked[:0]}
}

// surveyFirstRow adds what stands between the fields of the first row to the
// classes of bytes. It returns what all places of the table have in common.
func (r *Reader) surveyFirstRow() (shared place, ok bool) {
	p, plan := r.Profile, &r.plan
	shared = place{grammar: plan.grammar, takesWords: true}
	isEnclosed := false
	lineEnds := 0
	for c := range len(p.Columns) + 1 {
		core := p.Layout.Core(c)
		for i, b := range core {
			switch {
			case shared.isPlainGapByte(b):
			case b == '\n', b == '\r' && !bytes.HasPrefix(core[i:], []byte("\r\n")):
				lineEnds++
			case b == '\r':
			case strings.IndexByte(enclosing, b) >= 0 && plan.classes.addGap(b):
				isEnclosed = true
				shared.takesWords = shared.takesWords && b == '"'
			default:
				return shared, false
			}
		}
	}
	if shared.separator == split.Blanks && p.Layout.Touches {
		plan.classes.endFieldsAtSigns()
	}
	isWrapped, hasWidths := shared.lines > 1, shared.separator == fieldBreak
	_, hasText := p.AllTraits()
	plan.hasComplex = p.ComplexColumns() > 0

	// Each of these is read by rules that look at the whole line, so they do not mix.
	switch {
	case lineEnds != shared.lines-1,
		isEnclosed && (isWrapped || hasWidths || plan.classes.endsFieldsAtSigns()),
		hasText && isWrapped,
		plan.hasComplex && (isEnclosed || isWrapped || hasWidths || hasText || !r.addComplexBytes()):
		return shared, false
	}
	shared.anyCore = shared.anyCore && !isEnclosed && !isWrapped
	shared.endsAtSigns = plan.classes.endsFieldsAtSigns()
	return shared, true
}

// mayTouch reports whether a number of column c may stand right after the one before it.
// Some numbers of the table have, and each of the column before has had an exponent.
func (r *Reader) mayTouch(c int) bool {
	p := r.Profile
	if r.plan.grammar.separator != split.Blanks || !p.Layout.Touches || c == 0 || c == len(p.Columns) {
		return false
	}
	before := p.Columns[c-1].Traits
	return before.Has(literal.AnyExponent) && !before.Has(literal.Fixed|literal.BareExp)
}

// placeOf returns the place of column c.
func (r *Reader) placeOf(c int, at place) place {
	p := r.Profile
	at.content = r.contentOf(c)
	at.isFirst = c == 0
	at.isLast = c == len(p.Columns)-1
	at.mayTouch = r.mayTouch(c)
	at.nextMayTouch = r.mayTouch(c + 1)
	if !at.anyCore {
		at.gap = r.modelOf(p.Layout.FirstGap(c))
	}
	if !at.anyCore && at.isLast {
		at.endGap = r.modelOf(p.Layout.FirstGap(c + 1))
	}
	if !at.takesWords || at.content == texts || at.content == realParts || at.content == longIntegers {
		return at
	}
	for which := range at.words {
		word, seen := p.Word(c, which)
		if isPlainWord(word) && !r.Split.MayStartComment(word[0]) {
			at.words[which] = word
		}
		if seen && word == "" && which == textformat.NaN {
			at.takesEmpty = true
		}
	}
	return at
}

func (r *Reader) contentOf(c int) content {
	p := r.Profile
	switch {
	case p.Roles[c] == split.Textual:
		return texts
	case p.Roles[c] != split.Numeric:
		return onlyWords
	case p.IsComplex(c):
		return realParts
	case p.Columns[c].HasLongIntegers():
		return longIntegers
	}
	return numbers
}

// isPlainWord reports whether word is its own pattern, and reads the same with and without quotes.
func isPlainWord(word string) bool {
	for _, c := range []byte(word) {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !isLetter && c != '-' && c != '+' {
			return false
		}
	}
	return word != ""
}

// addColumn adds the parts of column c, and reports whether it could.
func (r *Reader) addColumn(c int, at *place) bool {
	switch at.content {
	case realParts:
		return r.addComplexColumn(c, at)
	case texts, longIntegers:
		r.plan.checked = append(r.plan.checked, len(r.plan.parts))
	}
	isTooLarge := at.content == longIntegers && r.Profile.Columns[c].Traits.Has(literal.NotInt64)
	return !isTooLarge && r.addPart(c, at, 1)
}

// addPart reports false if the columns need too many places.
func (r *Reader) addPart(c int, at *place, fieldEnds int) bool {
	plan := &r.plan
	tag, ok := r.catalog.tagOf(at)
	plan.tags = append(plan.tags, tag)
	plan.parts = append(plan.parts, part{c, at.content, fieldEnds})
	plan.fieldEnds += fieldEnds
	plan.cutsByHand = plan.cutsByHand || fieldEnds > 1
	return ok
}
