package source

import (
	"cmp"
	"strings"
)

// Compare orders names as people do: output_2 before output_10.
func Compare(a, b string) int {
	same := sharedStart(a, b)
	if c := compareByValue(a[same:], b[same:]); c != 0 {
		return c
	}
	return strings.Compare(a, b) // they differ at most in leading zeros
}

// sharedStart returns the length of the text that both begin with, short of any
// number that it ends in. Most of two neighbouring paths is passed over so.
func sharedStart(a, b string) int {
	const stride = 8
	limit := min(len(a), len(b))
	n := 0
	for n+stride <= limit && a[n:n+stride] == b[n:n+stride] {
		n += stride
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	for n > 0 && isDigit(a[n-1]) {
		n--
	}
	return n
}

// compareByValue compares numbers by their value, and all else byte by byte.
func compareByValue(a, b string) int {
	for a != "" && b != "" {
		if !isDigit(a[0]) || !isDigit(b[0]) {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		x, afterX := cutNumber(a)
		y, afterY := cutNumber(b)
		if len(x) != len(y) {
			return cmp.Compare(len(x), len(y))
		}
		if c := strings.Compare(x, y); c != 0 {
			return c
		}
		a, b = afterX, afterY
	}
	return cmp.Compare(len(a), len(b))
}

// cutNumber returns the digits at the start of s, less leading zeros, and what follows them.
func cutNumber(s string) (digits, rest string) {
	start := 0
	for start < len(s) && s[start] == '0' {
		start++
	}
	end := start
	for end < len(s) && isDigit(s[end]) {
		end++
	}
	return s[start:end], s[end:]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
