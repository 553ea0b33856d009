package vector

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A grammar says which rows the profile can take without the plain path, as far
// as that is the same for all columns.
type grammar struct {
	separator byte           // or split.Blanks
	mark      literal.Traits // the decimal mark; none while a comma may yet mark thousands
	lineEnd   string
	openEnd   bool // a separator stands before the line end
	precise   bool // numbers may have more than literal.SafeDigits digits
	anyCore   bool // gaps need not be like those of the first row
}

// grammar reports false if the vector path cannot read rows of this table.
func (r *Reader) grammar() (g grammar, ok bool) {
	p := r.Profile
	g = grammar{
		separator: p.Dialect.Separator,
		mark:      p.Dialect.Marks & literal.Point,
		lineEnd:   p.RowEnd,
		openEnd:   p.OpenEnd,
		precise:   p.Precise,
		anyCore:   p.Disproved(),
	}
	if p.Marks == literal.Comma {
		g.mark = 0
		if p.SureComma && !r.Split.MayStartComment(',') {
			g.mark = literal.Comma
		}
	}
	if g.lineEnd != "\n" && g.lineEnd != "\r\n" || g.separator == split.ByWidths || !r.Split.NumbersAreValues() {
		return g, false
	}
	// The table of gap bytes has room for only one with the same low bits.
	if rival := usualClasses.gap[g.separator&15]; rival != 0 && rival != g.separator {
		return g, false
	}
	for c, role := range p.Roles {
		if role != split.Numeric || !p.Columns[c].Traits.FitFloat64() {
			return g, false
		}
	}
	return g, true
}

// byteClasses are tables that hold a byte at the index of its low four bits.
type byteClasses struct {
	gap      [16]byte
	mantissa [16]byte
	standIn  [16]byte // what a pattern has for each byte of a mantissa
}

var usualClasses = byteClasses{
	gap:      [16]byte{' ' & 15: ' ', '\t': '\t', '\n': '\n', '\r': '\r'},
	mantissa: [16]byte{'0', '1', '2', '3', '4', '5', '6', '7', '8', '9'},
	standIn:  [16]byte{'1', '1', '1', '1', '1', '1', '1', '1', '1', '1', ',' & 15: ',', '.' & 15: '.'},
}

func (g *grammar) classes() byteClasses {
	classes := usualClasses
	classes.gap[g.separator&15] = g.separator
	switch g.mark {
	case literal.Point:
		classes.mantissa['.'&15] = '.'
	case literal.Comma:
		classes.mantissa[','&15] = ','
	}
	return classes
}

// A place is all that decides whether a segment can stand in a column. Columns
// with equal places share their shapes, also across tables.
type place struct {
	grammar
	isFirst, isLast bool
	core, endCore   string    // of the gap before the field and of that at the line end
	words           [4]string // the spellings of wordValues that the column has shown
}

var wordValues = [...]float64{
	textformat.NaN:    math.Float64frombits(literal.NaNBits),
	textformat.NegNaN: math.Float64frombits(1<<63 | literal.NaNBits),
	textformat.Inf:    math.Inf(1),
	textformat.NegInf: math.Inf(-1),
}

func (r *Reader) placeOf(c int, g grammar) place {
	p := r.Profile
	at := place{grammar: g, isFirst: c == 0, isLast: c == len(p.Columns)-1}
	if !g.anyCore {
		at.core = r.cores.String(p.Layout.Core(c))
	}
	if !g.anyCore && at.isLast {
		at.endCore = r.cores.String(p.Layout.Core(c + 1))
	}
	for which := range at.words {
		if word, _ := p.Word(c, which); isPlainWord(word) && !r.Split.MayStartComment(word[0]) {
			at.words[which] = word
		}
	}
	return at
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

// A segment is a field with what stands around it.
type segment struct {
	gap, field []byte
	endGap     []byte // before the line end, in the last column
}

// cut takes text apart, and reports whether all but its field fits the place.
func (at *place) cut(text []byte) (parts segment, fits bool) {
	if at.isLast {
		text, fits = bytes.CutSuffix(text, []byte(at.lineEnd))
		if !fits {
			return parts, false
		}
	}
	start, end := 0, len(text)
	for start < end && at.isGapByte(text[start]) {
		start++
	}
	for end > start && at.isGapByte(text[end-1]) {
		end--
	}
	parts = segment{gap: text[:start], field: text[start:end], endGap: text[end:]}
	fits = len(parts.field) > 0 && at.takesGap(parts.gap, !at.isFirst, at.core)
	return parts, fits && (!at.isLast || at.takesGap(parts.endGap, at.openEnd, at.endCore))
}

func (g *grammar) isGapByte(c byte) bool { return c == ' ' || c == '\t' || c == g.separator }

func (g *grammar) takesGap(gap []byte, separates bool, core string) bool {
	if !g.anyCore && string(profile.CoreOf(gap)) != core {
		return false
	}
	if g.separator == split.Blanks {
		return true
	}
	separators := bytes.Count(gap, []byte{g.separator})
	return separates && separators == 1 || !separates && separators == 0
}
