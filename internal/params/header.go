package params

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Each parameter costs an attribute, and the header is stored whole anyway.
const (
	maxHeaderParams = 32
	maxHeaderLine   = 1024
)

// headerParams returns the parameters of those lines of a header that begin with
// assignments. A name that is given two values is no parameter of the run.
func headerParams(header string) []attr.Attr {
	if !strings.Contains(header, "=") {
		return nil
	}
	var params []attr.Attr
	varies := map[string]bool{}
	for line := range strings.SplitSeq(header, "\n") {
		if len(line) > maxHeaderLine || !strings.Contains(line, "=") {
			continue
		}
		for _, p := range assignments(line) {
			earlier := attr.Get(params, p.Name)
			switch {
			case earlier == nil && len(params) < maxHeaderParams:
				params = append(params, p)
			case earlier != nil && !sameValue(earlier, p.Value):
				varies[p.Name] = true
			}
		}
	}
	return slices.DeleteFunc(params, func(p attr.Attr) bool { return varies[p.Name] })
}

// assignments reads "# T = 0.5", "# L=8, T=0.5" or "# setup: T = 300 K", up to
// whatever is no assignment. A value counts only if it is clear where it ends: at
// the end of the line, at a comment or the next key, or at a comma that a word follows.
func assignments(line string) (params []attr.Attr) {
	line = strings.TrimSpace(strings.TrimLeft(line, "#%@!/; \t"))
	if label, rest, ok := strings.Cut(line, ":"); ok && !strings.Contains(label, "=") {
		line = rest
	}
	for {
		key, rest, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		value, rest := cutValue(strings.TrimSpace(rest))
		if !isIdentifier(key) || value == nil || !endsValue(rest, IsNumber(value)) {
			return params
		}
		params = append(params, attr.Attr{Name: safeName(key), Value: value})
		line = strings.TrimLeft(rest, separators)
	}
}

// endsValue reports whether what follows a value is surely no part of it.
func endsValue(rest string, isNumber bool) bool {
	next := strings.TrimLeft(rest, separators)
	if next == "" || next[0] == '#' || next[0] == '!' {
		return true
	}
	key, _, isAssignment := strings.Cut(next, "=")
	if isAssignment && isIdentifier(strings.TrimSpace(key)) {
		return true
	}
	word, _ := cutWord(next)
	return isNumber && strings.ContainsAny(rest[:len(rest)-len(next)], ",;") && isWord(word) && !standsForNumber(word)
}

const separators = " \t,;"

// cutValue takes a number, a word or a quoted text from the start of s, or returns nil.
func cutValue(s string) (value any, rest string) {
	if strings.HasPrefix(s, `"`) || strings.HasPrefix(s, "'") {
		text, rest, closed := strings.Cut(s[1:], s[:1])
		if !closed || strings.ContainsFunc(text, unicode.IsControl) {
			return nil, ""
		}
		return text, rest
	}
	text, rest := cutWord(s)
	if isNumber(text) {
		return Parse(text), skipUnit(rest)
	}
	if number, unit := cutNumber(text); number != "" && isBracketedUnit(unit) && !strings.ContainsAny(unit, "+-*") {
		return Parse(number), rest
	}
	if text == "" || strings.ContainsFunc(text, marksFormula) {
		return nil, ""
	}
	return text, rest
}

// skipUnit passes over the K of "300 K", but not over the L of "300 L = 8".
func skipUnit(s string) string {
	word, rest := cutWord(strings.TrimLeft(s, " \t"))
	isNextKey := strings.HasPrefix(strings.TrimSpace(rest), "=")
	if isUnit(word) && !isNextKey {
		return rest
	}
	return s
}

func cutWord(s string) (word, rest string) {
	if i := strings.IndexAny(s, separators); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func marksFormula(c rune) bool { return !isLetterOrDigit(c) && !strings.ContainsRune("_.-/:", c) }

// isUnit knows "K", "eV" and "[m/s]", but not "million", "pi" or the e of "1.26 e 6".
func isUnit(s string) bool {
	isShortWord := isWord(s) && utf8.RuneCountInString(s) <= 3
	return isBracketedUnit(s) || isShortWord && !slices.Contains([]string{"pi", "π", "e", "E", "x"}, s)
}

// isBracketedUnit knows "(K)" and "[m/s]". The error in 1.5(2) is passed over like one.
func isBracketedUnit(s string) bool {
	isBetween := func(opening, closing byte) bool { return len(s) > 2 && s[0] == opening && s[len(s)-1] == closing }
	return isBetween('[', ']') || isBetween('(', ')')
}
