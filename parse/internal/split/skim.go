package split

import "github.com/collecth5/collect-h5/parse/internal/literal"

// Skim is a shortcut for [Splitter.Split], where it only matters that a line holds
// nothing but numbers. It returns their count, and a bit for each that is a float. The count is 0
// unless all are as plain as -12, 0.5 or 1.5e+07, with blanks between them.
func (s *Splitter) Skim(line []byte, d Dialect) (numbers int, floats uint64) {
	if d.Separator != Blanks || !d.Marks.Has(literal.Point) || !s.NumbersAreValues() {
		return 0, 0
	}
	for i := SkipBlanks(line, 0); i < len(line); i = SkipBlanks(line, i) {
		end, isFloat := skimNumber(line, i)
		if end == i || end < len(line) && !isBlank[line[end]] || s.startsComment[line[i]] {
			return 0, 0
		}
		if isFloat {
			floats |= 1 << min(numbers, 63)
		}
		numbers++
		i = end
	}
	return numbers, floats
}

// skimNumber returns where the plain number at start ends, which is there if it is none.
func skimNumber(line []byte, start int) (end int, isFloat bool) {
	first := start
	if line[first] == '-' {
		first++
	}
	end = skipDigits(line, first)
	if end == first {
		return start, false
	}
	if end == len(line) || line[end] != '.' {
		return end, false
	}
	end = skipDigits(line, end+1)
	hasExponent := end+2 < len(line) && line[end]|0x20 == 'e' && (line[end+1] == '+' || line[end+1] == '-') && literal.IsDigit(line[end+2])
	if hasExponent {
		end = skipDigits(line, end+2)
	}
	return end, true
}

func skipDigits(line []byte, i int) int {
	for i < len(line) && literal.IsDigit(line[i]) {
		i++
	}
	return i
}
