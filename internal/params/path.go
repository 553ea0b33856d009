package params

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A token is a value in a file's name.
type token struct {
	attr.Attr
	bare   bool // the name gave it no key
	number bool // written as a number, even if too long to be stored as one
}

// stem returns a file's name without its extensions. Digits after a point
// belong to a number: T0.5 and x1.5e3 have no extension.
func stem(name string) string {
	name = trimGzip(name)
	for {
		dot := strings.LastIndexByte(name, '.')
		if dot <= 0 || !isExtension(name[dot+1:]) {
			return name
		}
		name = name[:dot]
		if strings.Contains(name[strings.LastIndexByte(name, '_')+1:], "=") {
			return name // what is left may be part of a text value
		}
	}
}

func trimGzip(name string) string {
	if n := len(name) - len(".gz"); n > 0 && strings.EqualFold(name[n:], ".gz") {
		return name[:n]
	}
	return name
}

func isExtension(s string) bool {
	for _, c := range s {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return false
		}
	}
	return s != "" && (!isDigit(s[0]) || !isNumber("."+s))
}

// appendTokens appends the values in a file name's stem.
func appendTokens(tokens []token, stem string) []token {
	bare := 0
	for part := range strings.SplitSeq(stem, "_") {
		if isNumber(part) {
			bare++
			tokens = append(tokens, token{attr.Attr{Name: positional(bare), Value: Parse(part)}, true, true})
		} else if key, value, ok := cutKey(part); ok {
			tokens = append(tokens, token{attr.Attr{Name: safeName(key), Value: Parse(value)}, false, isNumber(value)})
		}
	}
	// In L8_L16 neither is wrong: the second becomes L_2.
	for i := 1; i < len(tokens); i++ {
		name := tokens[i].Name
		clashes := func(t token) bool { return t.Name == tokens[i].Name && !sameValue(t.Value, tokens[i].Value) }
		for n := 2; slices.ContainsFunc(tokens[:i], clashes); n++ {
			tokens[i].Name = name + "_" + strconv.Itoa(n)
		}
	}
	return tokens
}

// cutKey splits T=0.5 or T0.5.
func cutKey(s string) (key, value string, ok bool) {
	if key, value, ok = strings.Cut(s, "="); ok {
		return key, value, isIdentifier(key) && value != "" && !strings.Contains(value, "=")
	}
	i := strings.IndexFunc(s, func(c rune) bool { return !unicode.IsLetter(c) })
	if i <= 0 || i > maxName || s[i] == '.' { // fort.10 is not fort=0.1
		return "", "", false
	}
	key, value = s[:i], s[i:]
	kind := syntaxOf(value)
	// The minus of h-1 and alpha-0.5 is a sign. That of run-1 or x-01 may be a
	// hyphen, and no parameter is better than one of the wrong sign.
	if kind == integer && value[0] == '-' && (len(key) > 2 || value[1] == '0') {
		return "", "", false
	}
	return key, value, kind != word
}

// folderParams returns the parameters of the key=value folders in dir, outermost first.
func folderParams(dir string) []attr.Attr {
	if !strings.Contains(dir, "=") {
		return nil
	}
	var params []attr.Attr
	for folder := range strings.SplitSeq(dir, "/") {
		for _, ext := range []string{".gz", ".tar", ".tgz"} { // a bundle counts as a folder
			folder = strings.TrimSuffix(folder, ext)
		}
		parts := []string{folder}
		if strings.Count(folder, "=") > 1 {
			separator := "_"
			if strings.Contains(folder, ",") {
				separator = ","
			}
			parts = strings.Split(folder, separator)
		}
		for _, part := range parts {
			if key, value, ok := cutKey(part); ok && strings.Contains(part, "=") {
				params = append(params, attr.Attr{Name: safeName(key), Value: Parse(value)})
			}
		}
	}
	return params
}
