package vector

import (
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A grammar says which rows the profile can take without the plain path, as far
// as that is the same for all columns.
type grammar struct {
	separator byte           // or split.Blanks, or fieldBreak
	mark      literal.Traits // the decimal mark; none while a comma may yet mark thousands
	lineEnd   string
	lines     int  // of a row
	openEnd   bool // a separator stands before the line end
	precise   bool // numbers may have more than literal.SafeDigits digits
	anyCore   bool // gaps need not be like those of the first row, if those are plain
}

// grammar reports false if the vector path cannot read rows of this table.
func (r *Reader) grammar(lines int) (g grammar, ok bool) {
	p := r.Profile
	g = grammar{
		separator: p.Dialect.Separator,
		mark:      p.Dialect.Marks & literal.Point,
		lineEnd:   p.RowEnd,
		lines:     lines,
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
	if g.separator == split.ByWidths {
		g.separator = fieldBreak
	}
	return g, g.lineEnd != "" && r.Split.NumbersAreValuesButForLabels() && (lines == 1 || g.separator == split.Blanks)
}

// isPlainGapByte reports whether c is a blank or the separator.
func (g *grammar) isPlainGapByte(c byte) bool { return c == ' ' || c == '\t' || c == g.separator }

// isPlainGap reports whether gap has no other bytes.
func isPlainGap[T []byte | string](g *grammar, gap T) bool {
	for i := range len(gap) {
		if !g.isPlainGapByte(gap[i]) {
			return false
		}
	}
	return true
}

// byteClasses tell the kernels what the bytes of a text are. Each table holds a
// byte at the index of its low four bits. The generator in _asm knows their offsets.
type byteClasses struct {
	gap      [16]byte
	mantissa [16]byte
	standIn  [16]byte // what a pattern has for each byte of a mantissa

	// Most tables do without these, which cost time.
	moreGap [16]byte
	signs   [16]byte // which end a field if they follow a mantissa
	hasMore bool
}

var usualClasses = byteClasses{
	gap:      [16]byte{' ' & 15: ' ', '\t': '\t', '\n': '\n', '\r': '\r'},
	mantissa: [16]byte{'0', '1', '2', '3', '4', '5', '6', '7', '8', '9'},
	standIn:  [16]byte{'1', '1', '1', '1', '1', '1', '1', '1', '1', '1', ',' & 15: ',', '.' & 15: '.'},
}

func (g *grammar) classes() byteClasses {
	classes := usualClasses
	classes.addGap(g.separator)
	switch g.mark {
	case literal.Point:
		classes.mantissa['.'&15] = '.'
	case literal.Comma:
		classes.mantissa[','&15] = ','
	}
	return classes
}

func (t *byteClasses) isGap(c byte) bool { return t.gap[c&15] == c || t.moreGap[c&15] == c }

// addGap makes c a byte of gaps, and reports whether it could.
func (t *byteClasses) addGap(c byte) bool {
	switch {
	case t.isGap(c):
	case t.gap[c&15] == 0:
		t.gap[c&15] = c
	case t.moreGap[c&15] == 0:
		t.moreGap[c&15] = c
		t.hasMore = true
	default:
		return false
	}
	return t.mantissa[c&15] != c
}

// endFieldsAtSigns lets numbers touch, as in 1.5e+00-2.5e+00.
func (t *byteClasses) endFieldsAtSigns() {
	t.signs['+'&15] = '+'
	t.signs['-'&15] = '-'
	t.hasMore = true
}

func (t *byteClasses) endsFieldsAtSigns() bool { return t.signs['+'&15] != 0 }
