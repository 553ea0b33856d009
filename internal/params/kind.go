package params

import "strings"

// Kind returns the name that a file shares with those that differ from it only
// in their values: the kind of runs/output_6_-0.5.dat.gz is output_#_#.dat.
// A value is a number, a hash, or the word after an equals sign.
func Kind(path string) string {
	dst := make([]byte, 0, 128)
	name := plainName(path)
	for done := 0; ; {
		start, end := nextValue(name, done)
		dst = append(dst, name[done:start]...)
		if start == end {
			return string(dst)
		}
		dst = append(dst, '#')
		done = end
	}
}

// Values returns the values that [Kind] leaves out, each followed by a NUL. They
// are the same for out_8_0.50.dat and ck_L08_T0.5.h5.
func Values(path string) string {
	dst := make([]byte, 0, 128)
	name := plainName(path)
	for start, end := nextValue(name, 0); start < end; start, end = nextValue(name, end) {
		dst = appendWithoutPadding(dst, name[start:end])
		dst = append(dst, 0)
	}
	return string(dst)
}

// appendWithoutPadding leaves out a plus sign, and the zeros that do not change a decimal number.
func appendWithoutPadding(dst []byte, value string) []byte {
	digits := cutSign(value)
	rest, wholeDigits := cutDigits(digits)
	decimals, hasPoint := strings.CutPrefix(rest, ".")
	if beyond, _ := cutDigits(decimals); beyond != "" || digits == "" {
		return append(dst, value...)
	}
	if value[0] == '-' {
		dst = append(dst, '-')
	}
	dst = append(dst, '0')
	if whole := strings.TrimLeft(digits[:wholeDigits], "0"); whole != "" {
		dst = append(dst[:len(dst)-1], whole...)
	}
	if decimals = strings.TrimRight(decimals, "0"); hasPoint && decimals != "" {
		dst = append(dst, '.')
		dst = append(dst, decimals...)
	}
	return dst
}

// plainName returns the last name in path, without the extension of a compressed file.
func plainName(path string) string {
	_, name := splitPath(path)
	return trimCompression(name)
}

// nextValue returns the place of the first value in name[from:], or an empty one at the end.
func nextValue(name string, from int) (start, end int) {
	for i := from; i < len(name); i++ {
		var before byte = '_'
		if i > 0 {
			before = name[i-1]
		}
		if before == '.' && isExtensionWithDigit(name[i:]) {
			break
		}
		if end := valueEnd(name, i, before); end > i {
			return i, end
		}
	}
	return len(name), len(name)
}

// valueEnd returns the end of the value that starts at name[start], or start if none does.
func valueEnd(name string, start int, before byte) int {
	c := name[start]
	if isAlphanumeric(before) && !isDigit(c) && !isSign(c) {
		return start
	}
	if !isAlphanumeric(before) && isHexDigit(c) {
		word := leadingAlphanumerics(name[start:])
		if isHash(word) && numberEnd(name, start) <= start+len(word) {
			return start + len(word)
		}
	}
	end := numberEnd(name, start)
	if isAssignmentMark(before) {
		end += len(leadingAlphanumerics(name[end:]))
	}
	return end
}

// isExtensionWithDigit knows the usual extensions whose digits are no value.
func isExtensionWithDigit(ext string) bool {
	switch ext {
	case "h5", "hdf5", "h5md", "nc4", "mp4", "f90":
		return true
	}
	return false
}

func isAssignmentMark(c byte) bool { return c == '=' || c == '~' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80 }

func isHexDigit(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'f' }

func leadingAlphanumerics(s string) string {
	end := 0
	for end < len(s) && isAlphanumeric(s[end]) {
		end++
	}
	return s[:end]
}

// minHash is the length of the shortest hash.
const minHash = 5

// isHash reports whether word is hexadecimal with a letter after a digit, as 9f3cab
// is. A number such as 1234e8, and a key with its number such as a10000, are not.
func isHash(word string) bool {
	if len(word) < minHash || !isHex(word) {
		return false
	}
	afterLetters := strings.TrimLeft(word, "abcdef")
	return afterLetters != "" && !isNumber(afterLetters) || len(word) > 16 && !isNumber(word)
}

func isHex(word string) bool {
	for i := range len(word) {
		if !isHexDigit(word[i]) {
			return false
		}
	}
	return true
}

// numberEnd returns the end of the number that starts at name[start], or start if none does.
func numberEnd(name string, start int) int {
	if start == len(name) {
		return start
	}
	var before byte = '_'
	if start > 0 {
		before = name[start-1]
	}
	// Between numbers a minus is a hyphen. After a word it may be either, and counts as
	// a sign so that h-1 and h1 are of one kind. The point of fort.10 starts no number.
	c := name[start]
	if !isDigit(c) && (!isSign(c) || isDigit(before)) && (c != '.' || before != '_' && before != '=') {
		return start
	}
	_, rest := cutNumber(name[start:])
	end := len(name) - len(rest)
	if end > start && name[end-1] == '.' && rest != "" && isAlphanumeric(rest[0]) {
		return end - 1 // It is the point before an extension.
	}
	return end
}
