package vector

import (
	"bytes"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
)

// A complex number is two segments, and all numbers of a column have one form:
//
//	form      segments
//	(#,#)     " (1.5"  ",-2.5)"
//	(#+#j)    " (1.5"  "-2.5j)"
//	# + #im   " 1.5"   " - 2.5im"

// A form is what stands around the parts of a complex number.
type form struct{ before, between, after string }

// formOf reports false if column c needs the plain path.
func (r *Reader) formOf(c int) (f form, ok bool) {
	const mark = string(textformat.ComplexPart)
	text, isWhole := r.Profile.ComplexForm(c)
	f.before, text, _ = strings.Cut(text, mark)
	f.between, f.after, _ = strings.Cut(text, mark)
	isKnown := f.between == "+" || f.between == " + " || strings.Trim(f.between, " ") == ","
	return f, isWhole && isKnown && strings.Trim(f.after, "ijm)") == "" && r.plan.grammar.mark == literal.Point
}

// addComplexBytes makes the kernel end a field between the parts of each complex number.
func (r *Reader) addComplexBytes() bool {
	classes := &r.plan.classes
	for c := range r.Profile.Columns {
		if !r.Profile.IsComplex(c) {
			continue
		}
		f, ok := r.formOf(c)
		if !ok || !classes.addGap('(') || strings.Contains(f.between, ",") && !classes.addGap(',') {
			return false
		}
		if f.between == "+" {
			classes.endFieldsAtSigns()
		}
	}
	return true
}

// addComplexColumn adds both parts of column c, and reports whether it could.
func (r *Reader) addComplexColumn(c int, at *place) bool {
	f, _ := r.formOf(c)
	re, im := *at, *at
	re.isLast = false
	re.endGap = gapModel{}
	re.prefix = f.before

	im.content = imaginaryParts
	im.isFirst = false
	im.gap = gapModel{}
	im.prefix = f.between
	im.suffix = f.after
	fieldEnds := 1 + strings.Count(f.between, "+ ") // the kernel takes a lone sign for a field
	return !at.mayTouch && !at.nextMayTouch && r.addPart(c, &re, 1) && r.addPart(c, &im, fieldEnds)
}

// cutAffixes takes the prefix and the suffix off the field of s, and reports whether it has them.
func (at *place) cutAffixes(text []byte, s *segment) bool {
	field := text[s.start:s.end]
	if len(field) < len(at.prefix)+len(at.suffix) || !bytes.HasSuffix(field, []byte(at.suffix)) {
		return false
	}
	for i, c := range field[:len(at.prefix)] {
		if c == '-' && at.prefix[i] == '+' {
			s.negated = true
		} else if c != at.prefix[i] {
			return false
		}
	}
	s.start += len(at.prefix)
	s.end -= len(at.suffix)
	return true
}

// asPart gives n the value and the traits that it has as a part of a complex
// number. It reports false if the plain path might not read it as one.
func (at *place) asPart(n *literal.Number, negated bool) bool {
	hasOwnSign := !n.Traits.Has(literal.Unsigned)
	isLabel := strings.HasPrefix(at.suffix, "i") && !n.Traits.Has(literal.Float) // as 2i may be
	if hasOwnSign && strings.Contains(at.prefix, "+") || isLabel || n.Traits.Has(literal.NoLetter) {
		return false
	}
	if at.content == imaginaryParts {
		n.Traits &^= literal.AnySign
	}
	n.Traits |= literal.Float
	if negated {
		n.Value = -n.Value
	}
	return true
}

// measureRows measures the gaps of so many rows. The kernel cannot do that where a field is two segments.
func (r *Reader) measureRows(rows int) {
	b, parts := &r.block, r.plan.parts
	for first := 0; first < rows*len(parts); first += len(parts) {
		shapes := b.shapes[first:][:len(parts)]
		var before profile.Extent
		for k := 0; k < len(shapes); k++ {
			own := k
			after := profile.Extent(r.catalog.shapeAt(shapes[k]).extent)
			if parts[k].content == realParts {
				k++
				after += profile.Extent(r.catalog.shapeAt(shapes[k]).extent)
			}
			if !r.measured.Repeats(gapKey(own, shapes[own], before, after)) {
				s := r.catalog.shapeAt(shapes[own])
				r.Profile.Layout.AddGap(parts[k].column, s.pattern[:s.gapSize], before, after)
			}
			before = after
		}
		last := shapes[len(shapes)-1]
		if s := r.catalog.shapeAt(last); s.endsLine && !r.measured.Repeats(gapKey(len(parts), last, before, 0)) {
			end := len(b.pattern(first+len(parts)-1)) - len(r.plan.grammar.lineEnd)
			r.Profile.Layout.AddGap(len(r.Profile.Columns), s.pattern[end-int(s.endGapSize):end], before, 0)
		}
	}
}

// gapKey tells apart all gaps that may measure differently. shape is that of the segment that holds the gap.
func gapKey(part int, shape uint32, before, after profile.Extent) uint64 {
	const extents = 1 << 11 // two parts have at most 128 bytes, and an extent has three flags
	return ((uint64(part)*maxShapes+uint64(shape/shapeSize))*extents+uint64(before))*extents + uint64(after)
}
