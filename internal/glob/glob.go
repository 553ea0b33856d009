// Package glob is the one matcher for every pattern of names that a user types.
//
// Within a name, * stands for any text, ? for one character, and [a-c] for one
// of a set, or with [!a-c] or [^a-c] for one outside it. A backslash makes the
// next character an ordinary one. Braces are always ordinary, since file names
// may hold them.
package glob

import (
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

const wildcards = "*?["

// HasWildcard reports whether text is a pattern rather than a plain name.
func HasWildcard(text string) bool { return strings.ContainsAny(text, wildcards) }

// Name is a pattern for one name, which is one part of a path.
type Name struct {
	typed      string
	translated string // into the library's syntax
	notUTF8    bool
}

// NewName prepares a pattern for one name. A malformed pattern matches nothing.
func NewName(pattern string) Name {
	return Name{
		typed:      pattern,
		translated: translate(keepBytesApart(pattern)),
		notUTF8:    !utf8.ValidString(pattern),
	}
}

// Valid reports whether the pattern is well formed.
func (n Name) Valid() bool { return doublestar.ValidatePattern(n.translated) }

// Matches reports whether the pattern matches all of name, be it hidden or not.
func (n Name) Matches(name string) bool {
	if n.notUTF8 {
		name = keepBytesApart(name)
	}
	return doublestar.MatchUnvalidated(n.translated, name)
}

// finds is Matches with the shell's rule that only a typed dot finds a hidden name.
func (n Name) finds(name string) bool {
	if isHidden(name) && !isHidden(n.typed) {
		return false
	}
	return n.Matches(name)
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// translate escapes braces, which the library takes for alternatives, and
// reduces a row of stars to one.
func translate(pattern string) string {
	var out strings.Builder
	escaped, afterStar := false, false
	for _, c := range []byte(pattern) {
		isStar := c == '*' && !escaped
		if isStar && afterStar {
			continue
		}
		if !escaped && (c == '{' || c == '}') {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
		escaped = c == '\\' && !escaped
		afterStar = isStar
	}
	return out.String()
}

// keepBytesApart gives each byte that is not UTF-8 a character of its own. The
// library takes all such bytes for equal, so that one Latin-1 name would match another.
func keepBytesApart(s string) string {
	const privateUse = 0x10ff00
	var out strings.Builder
	for s != "" {
		c, size := utf8.DecodeRuneInString(s)
		if c == utf8.RuneError && size == 1 {
			c = privateUse + rune(s[0])
		}
		out.WriteRune(c)
		s = s[size:]
	}
	return out.String()
}
