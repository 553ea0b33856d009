// Package named reads results that are printed as named numbers, such as
// "energy = -1.5" or "E=-1.1 M=0.1", rather than as a table.
package named

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the length in bytes of the longest text that is read.
const MaxSize = 4 << 20

// Numbers are named numbers, as a table.
type Numbers struct {
	Header string   // the comments above them, joined by "\n"
	Names  []string // all different
	Values []string // row by row, as they were written
}

// Rows returns how often the names were given.
func (n Numbers) Rows() int { return len(n.Values) / len(n.Names) }

// A pair is a name and its value.
type pair struct{ name, value string }

// Parse reads a text in which every line is blank, a comment, or gives values to
// names with = or a colon. Names that come again in the same order make further rows.
// "x = 1.5 +- 0.1" also gives x_err. Units are left out, and so are a few values that
// are words. For any other text Parse reports false, and for a table it does so at once.
func Parse(text []byte) (Numbers, bool) {
	if len(text) > MaxSize {
		return Numbers{}, false
	}
	if len(text) > 0 && text[0] >= utf8.RuneSelf { // Most texts are tables, which must not cost a copy.
		text, _, _ = transform.Bytes(encodings.BOMOverride(transform.Nop), text) // What it cannot decode, it replaces.
	}
	var pairs []pair
	headerSize := 0
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		if len(content) == 0 || content[0] == '#' {
			if len(pairs) == 0 {
				headerSize += len(line)
			}
			continue
		}
		if !bytes.ContainsAny(content, separators) {
			return Numbers{}, false
		}
		more, ok := pairsOf(string(content))
		if !ok {
			return Numbers{}, false
		}
		pairs = append(pairs, more...)
	}

	all := len(pairs)
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return !number().MatchString(p.value) })
	// One number after a colon is rather a message, such as "Killed: 9".
	isMessage := len(pairs) == 1 && !bytes.Contains(text[headerSize:], []byte("="))
	if 2*len(pairs) <= all || isMessage {
		return Numbers{}, false
	}
	numbers, ok := inRows(pairs)
	numbers.Header = strings.TrimSpace(strings.ReplaceAll(string(text[:headerSize]), "\r\n", "\n"))
	return numbers, ok
}

// inRows reports false unless the names go through one cycle, to its end.
func inRows(pairs []pair) (Numbers, bool) {
	var n Numbers
	seen := map[string]bool{}
	for _, p := range pairs {
		if seen[p.name] {
			break
		}
		seen[p.name] = true
		n.Names = append(n.Names, p.name)
	}
	for i, p := range pairs {
		if p.name != n.Names[i%len(n.Names)] {
			return Numbers{}, false
		}
		n.Values = append(n.Values, p.value)
	}
	return n, len(pairs)%len(n.Names) == 0
}

const (
	separators = "=:"
	numeral    = `[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?|(?i:nan|inf|infinity))`
)

// These are compiled on first use, since most jobs need neither.
var (
	number = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^` + numeral + `$`)
	})
	// afterSeparator finds a value, its error, and what follows them.
	afterSeparator = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*([^\s,;]+)(?:\s*(?:\+/?-|±)\s*(` + numeral + `))?(|[\s,;].*)$`)
	})
)

func pairsOf(line string) (pairs []pair, ok bool) {
	end := strings.IndexAny(line, separators)
	name := strings.TrimSpace(line[:end])
	for isName(name) {
		separator := line[end]
		line = line[end+1:]
		end = strings.IndexAny(line, separators)
		isLast := end < 0
		if isLast {
			end = len(line)
		}
		match := afterSeparator().FindStringSubmatch(line[:end])
		if match == nil {
			return nil, false
		}
		value, uncertainty, rest := match[1], match[2], match[3]
		if !number().MatchString(value) && (separator == ':' || !startsWithLetter(value)) {
			return nil, false // It is prose, or a number that is damaged.
		}
		pairs = append(pairs, pair{name, value})
		if uncertainty != "" {
			pairs = append(pairs, pair{name + "_err", uncertainty})
		}
		if isLast {
			return pairs, isUnit(strings.TrimRight(rest, ",; \t"))
		}
		name, ok = nextName(rest, strings.Contains(name, " "))
		if !ok {
			break
		}
	}
	return nil, false
}

// nextName takes what stands between a value and the next separator: a name, perhaps after a unit.
func nextName(text string, mayHaveBlanks bool) (name string, ok bool) {
	text = strings.TrimRight(text, " \t")
	cut := strings.LastIndexAny(text, ",;")
	if cut < 0 && !mayHaveBlanks {
		cut = strings.LastIndexAny(text, " \t")
	}
	return strings.TrimSpace(text[cut+1:]), isUnit(text[:max(cut, 0)])
}

// isUnit reports whether text is nothing, or one word that is no further number.
func isUnit(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || !strings.ContainsAny(text, " \t,;") && !strings.ContainsAny(text[:1], "0123456789+-.")
}

func isName(text string) bool {
	const maxWords = 5
	words := strings.Fields(text)
	return startsWithLetter(strings.TrimLeft(text, "_<⟨|")) && len(words) <= maxWords &&
		!strings.ContainsAny(text, ";\t") && !slices.ContainsFunc(words, number().MatchString)
}

func startsWithLetter(text string) bool { return strings.IndexFunc(text, unicode.IsLetter) == 0 }
