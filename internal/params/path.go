package params

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A token is a value in a file's name.
type token struct {
	attr.Attr
	bare   bool // the name gave it no key
	number bool // written as a number, even if too long to be stored as one
}

// splitPath returns a path's folders, with the slash after them, and its base name.
func splitPath(path string) (dir, base string) {
	start := strings.LastIndexByte(path, '/') + 1
	return path[:start], path[start:]
}

// stem returns a file's name without its extensions. Digits after a point
// belong to a number: T0.5 and x1.5e3 have no extension.
func stem(name string) string {
	name = trimCompression(name)
	for {
		dot := strings.LastIndexByte(name, '.')
		if dot <= 0 || !isExtension(name[dot+1:]) {
			return name
		}
		name = name[:dot]
		lastPart := name[strings.LastIndexByte(name, '_')+1:]
		if strings.Contains(lastPart, "=") {
			return name // a further point may belong to a text value, as in model=a.b
		}
	}
}

func trimCompression(name string) string {
	plain, _ := compression.CutExt(name)
	return plain
}

func isExtension(s string) bool {
	if s == "" || strings.ContainsFunc(s, func(c rune) bool { return !isLetterOrDigit(c) }) {
		return false
	}
	areDecimals := isDigit(s[0]) && isNumber("."+s)
	return !areDecimals
}

func isLetterOrDigit(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
func isNoLetter(c rune) bool      { return !unicode.IsLetter(c) }

// appendTokens appends the values in a file name's stem.
func appendTokens(tokens []token, stem string) []token {
	bareCount := 0
	for part := range strings.SplitSeq(stem, "_") {
		if isNumber(part) {
			bareCount++
			tokens = append(tokens, token{Attr: param(positional(bareCount), part), bare: true, number: true})
		} else if key, value, ok := cutKey(part); ok {
			tokens = append(tokens, token{Attr: param(key, value), number: isNumber(value)})
		}
	}
	numberRepeatedKeys(tokens)
	return tokens
}

// param makes a parameter of a key and a value as they were written.
func param(key, value string) attr.Attr { return attr.Attr{Name: safeName(key), Value: Parse(value)} }

// numberRepeatedKeys renames the second L of L8_L16 to L_2, since neither is wrong.
func numberRepeatedKeys(tokens []token) {
	for i := range tokens {
		t := &tokens[i]
		key := t.Name
		clashes := func(earlier token) bool { return earlier.Name == t.Name && !sameValue(earlier.Value, t.Value) }
		for n := 2; slices.ContainsFunc(tokens[:i], clashes); n++ {
			t.Name = key + "_" + strconv.Itoa(n)
		}
	}
}

// cutKey splits T=0.5 or T0.5.
func cutKey(part string) (key, value string, ok bool) {
	if strings.Contains(part, "=") {
		return cutAssignment(part)
	}
	key, value = cutLetters(part)
	return key, value, isKeyAndNumber(key, value)
}

// cutAssignment splits T=0.5 or model=xy.
func cutAssignment(part string) (key, value string, ok bool) {
	key, value, _ = strings.Cut(part, "=")
	return key, value, isIdentifier(key) && value != "" && !strings.Contains(value, "=")
}

// cutLetters splits s after the letters that it starts with.
func cutLetters(s string) (letters, rest string) {
	if i := strings.IndexFunc(s, isNoLetter); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// isKeyAndNumber reports whether letters and the text right after them make a parameter.
func isKeyAndNumber(key, value string) bool {
	if key == "" || len(key) > maxName || strings.HasPrefix(value, ".") { // fort.10 is not fort=0.1
		return false
	}
	written := syntaxOf(value)
	// The minus of h-1 and alpha-0.5 is a sign. That of run-1 or x-01 may be a
	// hyphen, and no parameter is better than one of the wrong sign.
	mayBeHyphen := written == integer && value[0] == '-' && (len(key) > 2 || value[1] == '0')
	return written != word && !mayBeHyphen
}

// folderParams returns the parameters of the key=value folders in dir, innermost first.
func folderParams(dir string) []attr.Attr {
	if !strings.Contains(dir, "=") {
		return nil
	}
	var params []attr.Attr
	for folder := range strings.SplitSeq(dir, "/") {
		for _, part := range folderParts(trimBundleExt(folder)) {
			if key, value, ok := cutAssignment(part); ok {
				params = append(params, param(key, value))
			}
		}
	}
	slices.Reverse(params)
	return params
}

// trimBundleExt lets a bundle, or a folder that is named after one, count as a folder.
func trimBundleExt(folder string) string {
	for _, ext := range []string{".gz", ".tar", ".tgz"} {
		folder = strings.TrimSuffix(folder, ext)
	}
	return folder
}

// folderParts leaves a single assignment whole, since its key and value may hold underscores.
func folderParts(folder string) []string {
	switch {
	case strings.Count(folder, "=") <= 1:
		return []string{folder}
	case strings.Contains(folder, ","):
		return strings.Split(folder, ",")
	}
	return strings.Split(folder, "_")
}
