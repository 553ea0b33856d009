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
	Values []string // row by row, as they were written but with decimal points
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

	spellWithPoints(pairs)
	if slices.ContainsFunc(pairs, func(p pair) bool { return strings.Contains(p.value, ",") }) {
		return Numbers{}, false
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

// spellWithPoints replaces the commas in values if they are decimal marks: no number has
// a point, and one at least cannot be a count of thousands.
func spellWithPoints(pairs []pair) {
	hasPoint := func(p pair) bool { return strings.Contains(p.value, ".") && number().MatchString(p.value) }
	if slices.ContainsFunc(pairs, hasPoint) || !slices.ContainsFunc(pairs, func(p pair) bool { return HasDecimalComma(p.value) }) {
		return
	}
	for i := range pairs {
		pairs[i].value = strings.Replace(pairs[i].value, ",", ".", 1)
	}
}

// HasDecimalComma is true of 1,5 and 0,125, but not of 1,250, which may be over a thousand.
func HasDecimalComma(value string) bool {
	return strings.Contains(value, ",") && number().MatchString(strings.Replace(value, ",", ".", 1)) && !thousands().MatchString(value)
}

// AssignsSeveral reports whether every line that is no comment starts with a name and =, and
// the names differ. Even if Parse refuses such a text, its lines are no rows of one quantity.
func AssignsSeveral(text []byte) bool {
	names := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		name, _, assigns := strings.Cut(line, "=")
		switch name = strings.TrimSpace(name); {
		case name == "" || name[0] == '#':
		case !assigns || !isName(name):
			return false
		default:
			names[name] = true
		}
	}
	return len(names) > 1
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
	withComma  = `[-+]?\d+,\d+(?:[eEdD][-+]?\d+)?`
)

// These are compiled on first use, since most jobs need none.
var (
	number = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^` + numeral + `$`)
	})
	thousands = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	})
	// afterSeparator finds a value, its error, and what follows them.
	afterSeparator = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(` + withComma + `|[^\s,;]+)(?:\s*(?:\+/?-|±)\s*(` + withComma + `|` + numeral + `))?(|[\s,;].*)$`)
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
		if !number().MatchString(strings.Replace(value, ",", ".", 1)) && (separator == ':' || !startsWithLetter(value)) {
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
