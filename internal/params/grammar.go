package params

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// This file and grammar_keys.go are the grammar of names, for files and folders.
// It finds the values in one name, and says what is in doubt about each. A
// [Reading] then decides with the help of the other names of that kind.

// A token is a value in a name.
type token struct {
	key        string // "" for a bare number or a hash
	text       string // a number is without its unit, and has a point for the p of 0p5
	unit       string
	start, end int // of the value in the name, with its unit
	form       form
	doubt      doubt
	// witness is the part of the name that settles the doubt if it differs among the names of the kind.
	witness string
}

// A form is how a value is written.
type form uint8

const (
	bare     form = iota // out_8
	paired               // L_8
	attached             // L8
	assigned             // L=8 or L~8
	hash                 // 9f3cab
	label                // the first word of a folder's name, which may belong to a key
)

// A doubt is a second way to read a token.
type doubt uint8

const (
	noDoubt        doubt = iota
	mayBeHyphen          // the minus of Re-100
	followsHyphen        // h--1 is no doubt itself, and shows that h-1 beside it is 1
	mayBeHash            // abc123
	mayBeCode            // n10m20 may be values, or the name of something
	mayBeKey             // the J1 of J1_0.5 may be the key of the next number
	mayStartKey          // the l1 of l1_ratio=0.5
	mayHoldNextKey       // the last word of the value in mode=fast_grid_step=4
)

// A part is a piece of a name between separators.
type part struct {
	text  string
	start int
	// before and after are the separators. The ends of a name count as underscores.
	before, after byte
}

func (p part) end() int { return p.start + len(p.text) }

// standsAlone is false for the numbers of a date or a version, which have hyphens or points around them.
func (p part) standsAlone() bool { return p.before == '_' && p.after == '_' }

// A pathName is the name of a folder, or the stem of a file.
type pathName struct {
	text     string
	isFolder bool
	// level counts the folders above it that are just a number. Nothing else tells 1.5/ from 1.5/2/.
	level int
}

// appendTokens appends the values in a name.
func appendTokens(tokens []token, n pathName) []token {
	name, isFolder := n.text, n.isFolder
	first := len(tokens)
	if hasAssignmentMark(name) {
		tokens = appendAssignments(tokens, name, isFolder)
	} else {
		tokens = appendPlainTokens(tokens, name, 0, len(name), isFolder)
	}
	if slices.ContainsFunc(tokens[first:], func(t token) bool { return t.form == attached }) {
		weighMinuses(tokens[first:], name)
		findIndexedKeys(tokens[first:], name)
	}
	return tokens
}

// appendPlainTokens appends the values in name[from:to], which has no assignment.
func appendPlainTokens(tokens []token, name string, from, to int, isFolder bool) []token {
	if from >= to || !hasDigit(name[from:to]) {
		return tokens
	}
	parts := appendParts(make([]part, 0, 8), name[:to], from)
	for i, p := range parts {
		if !hasDigit(p.text) {
			continue
		}
		number, unit, isValue := cutUnit(p.text)
		t := token{text: number, unit: unit, start: p.start, end: p.end()}
		switch {
		case isValue && (i > 1 || from > 0 || isFolder || isPairAt(parts, 3)) && isPairAt(parts, i):
			t.form = paired
			t.key = name[keyStart(parts[:i], from > 0):parts[i-1].end()]
			tokens = append(tokens, t)
		case isValue && number == p.text && p.standsAlone():
			tokens = append(tokens, t)
		case isHash(p.text) || isUUID(p.text):
			tokens = append(tokens, token{form: hash, start: p.start, end: p.end()})
		case !isValue:
			first := len(tokens)
			tokens = appendAttached(tokens, p)
			if len(tokens) > first && i > 0 && p.before == '_' && joins(parts[i-1].text, tokens[first].key) {
				tokens[first].key = name[parts[i-1].start:tokens[first].start]
			}
		}
	}
	return tokens
}

// appendParts splits name[from:] at each underscore, and at a hyphen, point or comma that a letter follows.
func appendParts(parts []part, name string, from int) []part {
	current := part{start: from, before: '_'}
	for i := from; i < len(name); i++ {
		c := name[i]
		if i == current.start && i+uuidLength <= len(name) && isUUID(name[i:i+uuidLength]) {
			i += uuidLength - 1
			continue
		}
		if c != '_' && (c != '-' && c != '.' && c != ',' || !startsWord(name, i+1)) {
			continue
		}
		current.text, current.after = name[current.start:i], c
		parts = append(parts, current)
		current = part{start: i + 1, before: c}
	}
	current.text, current.after = name[current.start:], '_'
	return append(parts, current)
}

// startsWord reports whether a letter stands at name[i], and not for the exponent of 1.e-3.
func startsWord(name string, i int) bool {
	letters, rest := cutLetters(name[i:])
	rest = cutSign(rest)
	isExponent := (letters == "e" || letters == "E") && rest != "" && isDigit(rest[0]) &&
		i >= 2 && name[i-1] == '.' && isDigit(name[i-2])
	return letters != "" && !isExponent
}

const uuidLength = 36

func isUUID(s string) bool {
	return len(s) == uuidLength && s[8] == '-' && isHex(strings.ReplaceAll(s, "-", ""))
}

// isPairAt reports whether parts[i] is a single number after a word, as in L_16 but not in output_6_42.
func isPairAt(parts []part, i int) bool {
	isValue := func(i int) bool {
		if i >= len(parts) {
			return false
		}
		_, _, is := cutUnit(parts[i].text)
		return is
	}
	return i > 0 && i < len(parts) && parts[i].before == '_' && isWord(parts[i-1].text) && isValue(i) && !isValue(i+1)
}

// units are those that may follow a number in a name. Any letters will not
// do: ising2d is no parameter, and the k of N10k changes the value.
var units = strings.Fields(`K mK C T mT V mV kV eV meV keV MeV GeV TeV Ry Ha
	fs ps ns us ms s A nm um mm cm Pa kPa MPa GPa bar kbar atm Hz kHz MHz GHz THz mM deg`)

// cutUnit reads 8, 0p5 or 300K.
func cutUnit(s string) (number, unit string, isValue bool) {
	number, unit = cutNumber(s)
	return number, unit, number != "" && (unit == "" || slices.Contains(units, unit))
}

// cutNumber splits s after the number that it starts with, in which it writes a point for a p.
func cutNumber(s string) (number, rest string) {
	digits := cutSign(s)
	rest, wholeDigits := cutDigits(digits)
	hasPoint := strings.HasPrefix(rest, ".")
	decimals := 0
	if hasPoint {
		rest, decimals = cutDigits(rest[1:])
	} else if after, n := cutDigits(strings.TrimPrefix(rest, "p")); n > 0 && wholeDigits > 0 && !startsWithDecimals(after) {
		return s[:len(s)-len(rest)] + "." + rest[1:n+1], after
	}
	if wholeDigits+decimals == 0 {
		return "", s
	}
	if rest != "" && isExponentMark(rest[0], hasPoint) {
		// In N10e0.5 the e is a key.
		if after, n := cutDigits(cutSign(rest[1:])); n > 0 && !startsWithDecimals(after) {
			rest = after
		}
	}
	return s[:len(s)-len(rest)], rest
}

func startsWithDecimals(s string) bool { return len(s) > 1 && s[0] == '.' && isDigit(s[1]) }

// appendAttached reads L8, T300K or L16T2.0. It appends nothing unless all of the part reads so.
func appendAttached(tokens []token, p part) []token {
	first := len(tokens)
	for rest := p.text; rest != ""; {
		t := token{form: attached}
		t.key, rest = cutLetters(rest)
		t.start = p.end() - len(rest)
		if strings.HasPrefix(rest, "--") {
			t.doubt = followsHyphen
			rest = rest[1:]
		}
		// Neither is fort.10 a tenth, nor is the x of L8x16 a key.
		isKey := t.key != "" && len(t.key) <= maxName && !strings.HasPrefix(rest, ".") && (t.key != "x" || len(tokens) == first)
		t.text, rest = cutNumber(rest)
		if !isKey || t.text == "" {
			return tokens[:first]
		}
		t.unit = leadingUnit(rest)
		rest = rest[len(t.unit):]
		t.end = p.end() - len(rest)
		if t.text[0] == '-' && t.doubt == noDoubt {
			t.doubt = mayBeHyphen
		}
		tokens = append(tokens, t)
	}

	isCode := len(tokens) > first+1 && p.text == strings.ToLower(p.text) && !strings.ContainsAny(p.text, ".+-")
	for i := first; i < len(tokens); i++ {
		if isCode {
			tokens[i].doubt, tokens[i].witness = mayBeCode, p.text
		} else if len(p.text) > minHash && isHex(p.text) {
			tokens[i].doubt = mayBeHash
		}
	}
	return tokens
}

// leadingUnit returns the unit that s is, or that stands before the next key, as in T300KP1.
func leadingUnit(s string) string {
	for i := 0; i < len(units) && s != ""; i++ {
		if rest, has := strings.CutPrefix(s, units[i]); has && (rest == "" || startsUpper(rest) && hasDigit(rest)) {
			return units[i]
		}
	}
	return ""
}

// isSymbol is true of an attached token that is surely a key and its value, as
// L8 and beta0.5 are. resnet50 and v2 may just be names.
func (t token) isSymbol() bool {
	isShort := utf8.RuneCountInString(t.key) <= 2 && t.key != "v"
	return t.form == attached && (isShort || syntaxOf(t.text) == fraction)
}

// weighMinuses takes the minus of L8_J-1 for a sign, since the name shows that its
// keys touch their values. That of L8_run-1, L8_x-01 and sim-L8-J-1 stays in doubt.
func weighMinuses(tokens []token, name string) {
	touches := func(t token) bool { return t.isSymbol() && t.doubt == noDoubt && t.text[0] != '-' }
	if !slices.ContainsFunc(tokens, touches) {
		return
	}
	for i, t := range tokens {
		if t.doubt != mayBeHyphen || !t.isSymbol() {
			continue
		}
		isPadded := t.text[1] == '0' && syntaxOf(t.text) == integer
		isAmongHyphens := strings.HasSuffix(name[:t.start-len(t.key)], "-") || strings.HasPrefix(name[t.end:], "-")
		if !isPadded && !isAmongHyphens {
			tokens[i].doubt = noDoubt
		}
	}
}

// findIndexedKeys marks the J1 of J1_1.0 as a likely key, if J2_0.5 is in the name too, or
// if the name puts an underscore after all of its keys. Otherwise it is like L8_42.
func findIndexedKeys(tokens []token, name string) {
	mayBe := func(i int) bool {
		t := tokens[i]
		isIndexed := t.form == attached && (t.doubt == noDoubt || t.doubt == mayBeKey) && t.end-t.start == 1
		return isIndexed && i+1 < len(tokens) && tokens[i+1].form == bare && name[t.end:tokens[i+1].start] == "_"
	}
	for i, t := range tokens {
		if !mayBe(i) {
			continue
		}
		var hasSibling, hasPair, hasAttached bool
		for j, other := range tokens {
			hasSibling = hasSibling || mayBe(j) && other.key == t.key && other.text != t.text
			hasPair = hasPair || other.form == paired
			hasAttached = hasAttached || other.form == attached && !mayBe(j)
		}
		if hasSibling || hasPair && !hasAttached && t.text <= "3" {
			tokens[i].doubt, tokens[i].witness = mayBeKey, t.text
		}
	}
}
