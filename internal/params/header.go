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

// headerParams returns the parameters of lines that hold nothing but
// assignments. A name that is given two values is no parameter of the run.
func headerParams(header string) []attr.Attr {
	if !strings.Contains(header, "=") {
		return nil
	}
	var params []attr.Attr
	var varying []string
	for line := range strings.SplitSeq(header, "\n") {
		if len(line) > maxHeaderLine || !strings.Contains(line, "=") {
			continue
		}
		for _, p := range assignments(line) {
			old := attr.Get(params, p.Name)
			if old == nil && len(params) < maxHeaderParams {
				params = append(params, p)
			} else if old != nil && !sameValue(old, p.Value) && !slices.Contains(varying, p.Name) {
				varying = append(varying, p.Name)
			}
		}
	}
	return slices.DeleteFunc(params, func(p attr.Attr) bool { return slices.Contains(varying, p.Name) })
}

// assignments reads "# T = 0.5", "# L=8, T=0.5" or "# setup: T = 300 K".
func assignments(line string) []attr.Attr {
	line = strings.TrimSpace(strings.TrimLeft(line, "#%@!/; \t"))
	if label, rest, ok := strings.Cut(line, ":"); ok && !strings.Contains(label, "=") {
		line = rest
	}
	var params []attr.Attr
	for line != "" && !strings.ContainsAny(line[:1], "#!") {
		key, rest, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		value, rest := cutValue(strings.TrimSpace(rest))
		if !isIdentifier(key) || value == nil {
			return nil
		}
		params = append(params, attr.Attr{Name: safeName(key), Value: value})
		line = strings.TrimLeft(rest, separators)
	}
	return params
}

const separators = " \t,;"

// cutValue takes a number, a word or a quoted text from the start of s, or returns nil.
func cutValue(s string) (value any, rest string) {
	if s != "" && (s[0] == '"' || s[0] == '\'') {
		text, rest, ok := strings.Cut(s[1:], s[:1])
		if !ok || strings.ContainsFunc(text, unicode.IsControl) {
			return nil, ""
		}
		return text, rest
	}
	text, rest := cutWord(s)
	if isNumber(text) {
		unit, after := cutWord(strings.TrimLeft(rest, " \t"))
		if isUnit(unit) && !strings.HasPrefix(strings.TrimSpace(after), "=") {
			rest = after
		}
	} else if text == "" || strings.ContainsFunc(text, isFormula) {
		return nil, ""
	}
	return Parse(text), rest
}

func cutWord(s string) (word, rest string) {
	if i := strings.IndexAny(s, separators); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func isFormula(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_.-/:", c)
}

// isUnit knows "K", "eV" and "[m/s]", but not "million" or "pi".
func isUnit(s string) bool {
	if len(s) > 2 && (s[0] == '[' && s[len(s)-1] == ']' || s[0] == '(' && s[len(s)-1] == ')') {
		return true
	}
	notLetter := func(c rune) bool { return !unicode.IsLetter(c) }
	return s != "" && s != "pi" && s != "π" && utf8.RuneCountInString(s) <= 3 && !strings.ContainsFunc(s, notLetter)
}
