package params

import (
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// maxGuesses bounds the attributes that a long path costs.
const maxGuesses = 32

// Guess returns the parameters that path gives only by looser rules than those
// of [Rules.For], and whose names are not among known: those of folders such as
// T0.8_rho0.5 or T_0.8, and of names such as beta_0.44, T300K or sim-L16-T0p5.
//
// They are stored to be looked at. They must decide nothing: no group, no row
// of the list, no warning and no conflict.
func (r *Rules) Guess(path string, known []attr.Attr) []attr.Attr {
	if len(r.renaming) == 0 {
		return r.guessAsFound(path, known)
	}
	guesses := r.renaming.Apply(r.guessAsFound(path, nil))
	return slices.DeleteFunc(guesses, func(p attr.Attr) bool { return attr.Get(known, p.Name) != nil })
}

func (r *Rules) guessAsFound(path string, known []attr.Attr) []attr.Attr {
	g := guesser{known: known}
	dir, base := splitPath(path)
	if r.pattern != nil {
		dir, _ = r.pattern.split(path)
	} else {
		g.readFileName(stem(base))
	}
	g.readFolders(dir)
	return g.guesses
}

// ForOther returns the parameters of a file that is no table. All count as guesses,
// since the rules are made for tables, and must be no reason to refuse anything else.
func (r *Rules) ForOther(path string) []attr.Attr {
	found, _, err := r.For(path, "")
	if err != nil {
		r = &Rules{renaming: r.renaming}
		found, _, _ = r.For(path, "") // Only a pattern or a list can fail.
	}
	return append(found, r.Guess(path, found)...)
}

// WithoutGuesses returns the stored parameters of a table less those that
// [Rules.Guess] added, for whatever those must not decide.
func (r *Rules) WithoutGuesses(path, header string, stored []attr.Attr) []attr.Attr {
	if r.Guess(path, nil) == nil {
		return stored
	}
	certain, _, err := r.For(path, header)
	if err != nil {
		return stored // it was stored under other rules
	}
	guesses := r.Guess(path, certain)
	return slices.DeleteFunc(slices.Clone(stored), func(p attr.Attr) bool {
		return attr.Equal(attr.Get(guesses, p.Name), p.Value)
	})
}

// FolderHasParams reports whether the last name in a folder's path gives
// parameters, which makes it the folder of a run, or of a set of runs.
func FolderHasParams(path string) bool {
	_, name := splitPath(strings.TrimRight(path, "/"))
	var g guesser
	g.readFolders(name)
	return g.guesses != nil || folderParams(name) != nil
}

// A guesser gathers guesses in order of falling rank.
type guesser struct {
	known     []attr.Attr
	guesses   []attr.Attr
	bareCount int // how many numbers have been called p1, p2, …
}

func (g *guesser) add(key, value string) {
	if len(g.guesses) < maxGuesses && isIdentifier(key) && attr.Get(g.known, safeName(key)) == nil {
		g.guesses = appendIfNew(g.guesses, param(key, value))
	}
}

func (g *guesser) readFileName(stem string) {
	parts := appendParts(make([]string, 0, 16), stem)
	// The first word of output_6 says what the file is, while that of beta_0.44_L_16 is one of several keys.
	firstIsKey := isPairAt(parts, 1) && isPairAt(parts, 3)
	for i, part := range parts {
		if isNumber(part) {
			g.bareCount++
		}
		switch {
		case isPairAt(parts, i) && (i > 1 || firstIsKey):
			g.add(keyEndingAt(parts, i-1, parts[i-1]), withPoint(part))
		case strings.Contains(part, "="):
			g.readLongKey(parts, i)
		default:
			g.readLoosePart(part)
		}
	}
}

// readFolders lets inner folders outrank outer ones, but numbers bare values from the left.
func (g *guesser) readFolders(dir string) {
	if !strings.ContainsAny(dir, "0123456789=") {
		return
	}
	var bare []string
	for _, folder := range slices.Backward(strings.Split(dir, "/")) {
		numbers := g.readFolder(trimBundleExt(folder))
		slices.Reverse(numbers)
		bare = append(bare, numbers...)
	}
	for _, number := range slices.Backward(bare) {
		g.bareCount++
		g.add(positional(g.bareCount), number)
	}
}

// readFolder returns the numbers in a folder's name that have no key.
func (g *guesser) readFolder(name string) (bare []string) {
	if _, _, isOneAssignment := cutAssignment(name); isOneAssignment {
		return nil // it is a certain parameter
	}
	parts := appendParts(make([]string, 0, 16), strings.ReplaceAll(name, ",", "_"))
	for i, part := range parts {
		key, value, hasKey := cutKey(part)
		switch {
		case isPairAt(parts, i):
			g.add(keyEndingAt(parts, i-1, parts[i-1]), withPoint(part))
		case isNumber(part):
			bare = append(bare, part)
		case strings.Contains(part, "="):
			g.readLongKey(parts, i)
		case hasKey:
			g.add(key, value)
		default:
			g.readLoosePart(part)
		}
	}
	return bare
}

func appendParts(parts []string, name string) []string {
	for part := range strings.SplitSeq(name, "_") {
		parts = append(parts, part)
	}
	return parts
}

// isPairAt reports whether parts[i] is a single number after a word, as in L_16 but not in output_6_42.
func isPairAt(parts []string, i int) bool {
	isValue := func(i int) bool { return i < len(parts) && isNumber(withPoint(parts[i])) }
	return i > 0 && isValue(i) && isWord(parts[i-1]) && !isValue(i+1)
}

func isWord(s string) bool { return s != "" && !strings.ContainsFunc(s, isNoLetter) }

// keyEndingAt returns the whole key whose last word, in parts[i], is given. A key
// takes in the words since the number before it, as in a=1_n_steps=40. Words at
// the start of a name may say what the file is, and those after a text value may belong to that.
func keyEndingAt(parts []string, i int, lastWord string) string {
	start := i
	for start > 0 && isWord(parts[start-1]) {
		start--
	}
	if start == i || start == 0 || !endsInNumber(parts[start-1]) {
		return lastWord
	}
	return strings.Join(parts[start:i], "_") + "_" + lastWord
}

func endsInNumber(part string) bool {
	_, value, hasKey := cutKey(part)
	return isNumber(withPoint(part)) || hasKey && isNumber(value)
}

// readLongKey reads the assignment in parts[i] if its key began in an earlier part.
func (g *guesser) readLongKey(parts []string, i int) {
	key, value, ok := cutAssignment(parts[i])
	if !ok {
		g.readLoosePart(parts[i])
	} else if long := keyEndingAt(parts, i, key); long != key {
		g.add(long, value)
	}
}

// readLoosePart reads T300K, T0p5 and sim-L16-T0.5, but nothing that [cutKey] reads.
func (g *guesser) readLoosePart(part string) {
	if _, _, certain := cutKey(part); certain || isNumber(part) || isWord(part) {
		return
	}
	pieces := splitAtHyphens(part)
	for _, piece := range pieces {
		if key, value, ok := cutAssignment(piece); ok {
			g.add(key, value)
			continue
		}
		key, value := cutLetters(piece)
		value = withPoint(trimUnit(value))
		// Where hyphens separate, as in L-16-T-0.5, a minus is likely to be one more.
		mayBeHyphen := len(pieces) > 1 && strings.HasPrefix(value, "-")
		if isKeyAndNumber(key, value) && !mayBeHyphen {
			g.add(key, value)
		}
	}
}

// splitAtHyphens splits at each minus that a letter follows, which cannot be a sign.
func splitAtHyphens(part string) []string {
	var pieces []string
	start := 0
	for i := range len(part) {
		if part[i] != '-' {
			continue
		}
		if letters, _ := cutLetters(part[i+1:]); letters != "" {
			pieces = append(pieces, part[start:i])
			start = i + 1
		}
	}
	return append(pieces, part[start:])
}

// withPoint turns 0p5 into 0.5, and leaves anything else as it is.
func withPoint(s string) string {
	whole, decimals, found := strings.Cut(s, "p")
	if found && syntaxOf(whole) == integer && decimals != "" && isDigit(decimals[0]) {
		return whole + "." + decimals
	}
	return s
}

// nameUnits are the units that may follow a number in a name. Any letters will
// not do: ising2d and 3fa85f are no parameters, and the k of N10k changes the value.
var nameUnits = strings.Fields(`K mK C T mT V mV kV eV meV keV MeV GeV TeV Ry Ha
	fs ps ns us ms s A nm um mm cm Pa kPa MPa GPa bar kbar atm Hz kHz MHz GHz THz mM deg`)

func trimUnit(value string) string {
	end := strings.LastIndexAny(value, "0123456789") + 1
	if slices.Contains(nameUnits, value[end:]) {
		return value[:end]
	}
	return value
}
