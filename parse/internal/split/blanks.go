package split

// NoBreakSpace is U+00A0, which word processors and web pages put for a space.
const NoBreakSpace = "\u00a0"

// Line ends occur only in a row that was joined from several lines.
var isBlank = [256]bool{' ': true, '\t': true, '\v': true, '\f': true, '\r': true, '\n': true}

// IsBlank reports whether c is a space, a tab or the like.
func IsBlank(c byte) bool { return isBlank[c] }

// SkipBlanks returns the index of the first byte from line[i] on that is no blank.
func SkipBlanks(line []byte, i int) int {
	for i < len(line) && isBlank[line[i]] {
		i++
	}
	return i
}

// skipSpaces returns the index of the first byte that is neither a blank nor part
// of a no-break space, in UTF-8 or in Latin-1.
func skipSpaces(line []byte) int {
	i := SkipBlanks(line, 0)
	for i < len(line) && (line[i] == NoBreakSpace[1] || HasPrefix(line[i:], NoBreakSpace)) {
		i = SkipBlanks(line, i+1)
	}
	return i
}

// skipPadding is like SkipBlanks, but stops at a blank that is the separator.
func skipPadding(line []byte, i int, separator byte) int {
	for i < len(line) && isBlank[line[i]] && line[i] != separator {
		i++
	}
	return i
}

// trimmedEnd returns end less the blanks before it, but at least start.
func trimmedEnd(line []byte, start, end int) int {
	for end > start && isBlank[line[end-1]] {
		end--
	}
	return end
}

// HasPrefix reports whether text starts with prefix.
func HasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
