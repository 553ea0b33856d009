package split

import "bytes"

func isOpening(c byte) bool { return c == '(' || c == '[' }
func isClosing(c byte) bool { return c == ')' || c == ']' }

// IsBracketed reports whether text starts and ends with a bracket.
func IsBracketed(text []byte) bool {
	return len(text) > 1 && isOpening(text[0]) && isClosing(text[len(text)-1])
}

// hasBracket reports whether f, which is not empty, could be one end of a vector.
func (s *Splitter) hasBracket(f *Field) bool {
	return !f.Quoted && (isOpening(s.Line[f.Start]) || isClosing(s.Line[f.End-1]))
}

// cutLastOfMatrix cuts line if it is like "2 0.6];", and takes the bracket for a comment.
func (s *Splitter) cutLastOfMatrix(line []byte, d Dialect) bool {
	row, closes := bytes.CutSuffix(line[:trimmedEnd(line, 0, len(line))], []byte("];"))
	if !closes || s.IsAside(row) {
		return false
	}
	s.cut(row, d)
	if s.oddities != 0 || s.Content < len(row) || s.Census().Values() < len(s.Fields) {
		return false
	}
	s.Line = line
	s.startComment(len(row))
	return true
}

// openBrackets turns vectors such as (1 2 3) into their numbers. It leaves the
// line alone unless all brackets pair up and hold two numbers or more: (5) may
// be an error bar or an accountant's minus, and (1,2) is a complex number.
func (s *Splitter) openBrackets(d Dialect) {
	if s.walkBrackets(d, false) {
		s.walkBrackets(d, true)
	}
	for i := range s.Fields {
		if f := &s.Fields[i]; f.Class == Word && s.hasBracket(f) {
			f.Class = flawOf(s.Text(f), false)
		}
	}
}

// walkBrackets reports whether the brackets can be opened, and opens them if asked to.
func (s *Splitter) walkBrackets(d Dialect, open bool) bool {
	depth := 0
	numbers := 0 // since the last opening bracket
	kept := s.Fields[:0]
	for _, f := range s.Fields {
		opened, closed := s.stripBrackets(&f, depth > 0)
		if opened > 0 {
			depth += opened
			numbers = 0
		}
		isBare := f.Start == f.End
		if depth > 0 && !isBare {
			if !f.Class.IsValue() {
				s.scanWhole(&f, int(f.End), d.Marks)
			}
			numbers++
		}
		onlyBrackets := isBare && opened+closed > 0
		switch {
		case onlyBrackets && d.Separator != Blanks,
			!onlyBrackets && depth > 0 && (isBare || !f.Class.IsValue()),
			closed > depth,
			closed > 0 && numbers < 2,
			closed > 0 && numbers == 2 && s.pairsAreComplex(d):
			return false
		}
		depth -= closed
		if open && !onlyBrackets {
			kept = append(kept, f)
		}
	}
	if open {
		s.Fields = kept
	}
	return depth == 0
}

// pairsAreComplex reports whether two numbers in brackets may be one complex
// number in this line. The round brackets of NumPy's scalars do not count.
func (s *Splitter) pairsAreComplex(d Dialect) bool {
	return d.Separator == ',' && bytes.IndexByte(s.Line, ')') >= 0 && !bytes.Contains(s.Line, []byte("np."))
}

// stripBrackets takes the opening brackets off the start of f and, inside
// brackets, the closing ones off its end.
func (s *Splitter) stripBrackets(f *Field, inside bool) (opened, closed int) {
	if f.Quoted || f.Class.IsValue() {
		return 0, 0
	}
	start, end := int(f.Start), int(f.End)
	for ; start < end && isOpening(s.Line[start]); opened++ {
		start = SkipBlanks(s.Line[:end], start+1)
	}
	for ; (inside || opened > 0) && start < end && isClosing(s.Line[end-1]) && !endsScalar(s.Line[start:end]); closed++ {
		end = trimmedEnd(s.Line, start, end-1)
	}
	f.Start, f.End = int32(start), int32(end)
	return opened, closed
}

// endsScalar reports whether the bracket that ends text is that of "np.float64(".
func endsScalar(text []byte) bool {
	return cutScalarType(text) > 0 && bytes.IndexByte(text, ')') == len(text)-1
}
