package params

import "strings"

// Kind returns the name that a file shares with those that differ from it only
// in their numbers: the kind of runs/output_6_-0.5.dat.gz is output_#_#.dat.
func Kind(path string) string {
	_, name := splitPath(path)
	name = trimCompression(name)
	kind := make([]byte, 0, 128)
	for i := 0; i < len(name); {
		end := numberEnd(name, i)
		if end == i {
			kind = append(kind, name[i])
			i++
		} else {
			kind = append(kind, '#')
			i = end
		}
	}
	return string(kind)
}

// numberEnd returns the end of the number that starts at name[start], or start if none does.
func numberEnd(name string, start int) int {
	// at gives NUL beyond both ends, which spares a check at each step.
	at := func(i int) byte {
		if i < 0 || i >= len(name) {
			return 0
		}
		return name[i]
	}
	skipDigits := func(i int) int {
		for isDigit(at(i)) {
			i++
		}
		return i
	}

	i := start
	// Between numbers a minus is a hyphen. After a word it may be either, and
	// counts as a sign so that h-1 and h1 are of one kind.
	if isSign(at(i)) && !isDigit(at(i-1)) {
		i++
	}
	startsWithPoint := at(i) == '.' && isDigit(at(i+1)) && strings.IndexByte("_=-+", at(i-1)) >= 0
	if !isDigit(at(i)) && !startsWithPoint {
		return start
	}
	i = skipDigits(i)

	hasPoint := false
	switch next := at(i + 1); {
	case (at(i) == '.' || at(i) == 'p') && isDigit(next): // 0.5 or 0p5
		hasPoint = true
		i = skipDigits(i + 1)
	case at(i) == '.' && (next == '_' || next == '.'): // 5._ or 5..dat
		return i + 1
	}

	if isExponentMark(at(i), hasPoint) {
		digits := i + 1
		if isSign(at(digits)) {
			digits++
		}
		if isDigit(at(digits)) {
			return skipDigits(digits)
		}
	}
	return i
}
