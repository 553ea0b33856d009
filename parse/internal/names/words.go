package names

import (
	"bytes"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A vocabulary is a set of words.
type vocabulary map[string]bool

func newVocabulary(words string) vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsSeq(words) {
		v[word] = true
	}
	return v
}

// has reports whether v, which is in lower case, holds word in any case.
func (v vocabulary) has(word []byte) bool {
	var buffer [16]byte
	if len(word) > len(buffer) {
		return false
	}
	for i, c := range word {
		if isUpper(c) {
			c += 'a' - 'A'
		}
		buffer[i] = c
	}
	return v[string(buffer[:len(word)])]
}

var (
	commonUnits = newVocabulary(`- 1 % s ms us µs ns ps fs min h d yr m km cm mm um µm nm Å kg g mol K C °C
		Pa kPa MPa GPa bar atm J kJ eV keV MeV GeV Ry Ha au a.u. W kW V mV A mA Hz kHz MHz GHz N rad deg`)

	typeNames = newVocabulary(`int uint integer long float double real str string char text bool boolean number numeric`)

	// These name a column far more often than they stand in a title.
	commonNames = newVocabulary(`step time iter iteration epoch index count type name value mean error sigma energy temp
		temperature press pressure volume density mass force position velocity speed angle radius distance length
		freq frequency loss residual alpha beta gamma delta theta omega lambda real imag weight flux`)

	// These join the words of a sentence, so they count only between others.
	joiningWords = newVocabulary(`by from of with without at for in on to and or as is are was were has have be not
		into after before using via per vs vs. versus units commit version`)

	// These stand in sentences and titles, and name no column.
	proseWords = newVocabulary(`do not the this these that my our some here there please written produced copyright follows following below
		restarted restarting resumed resuming continued continuing starting`)

	// These do so too, but after a usual first name they may be names, as in "time theory simulation".
	reportWords = newVocabulary(`generated created started finished running results simulation`)

	// These are as short as symbols.
	shortWords = newVocabulary(`new old run job end all see use now top one two raw big hot no ok it so we go`)

	// These end a title, but in a line of lower case they may be names.
	titleEnds = newVocabulary(`data output file log run test table report summary history profile version done complete`)
)

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// isCapitals reports whether word is like ATOMS or X2_IMAGE.
func isCapitals(word []byte) bool {
	isOther := func(c byte) bool { return !isUpper(c) && !literal.IsDigit(c) && c != '_' }
	return len(word) > 1 && isUpper(word[0]) && !slices.ContainsFunc(word, isOther)
}

// isOrdinaryWord reports whether word is like "energy" or "Energy".
func isOrdinaryWord(word []byte) bool {
	return len(word) > 3 && (isUpper(word[0]) || isLower(word[0])) &&
		!slices.ContainsFunc(word[1:], func(c byte) bool { return !isLower(c) })
}

// isProse reports whether words, which single spaces separate, read like a sentence or a title.
func isProse(words [][]byte) bool {
	startsWithName := len(words[0]) == 1 || commonNames.has(words[0])
	for i, word := range words {
		// "At", "In" and "As" are elements, and "from to" and "in out" are pairs of names.
		joins := i > 0 && i < len(words)-1 && len(word) > 0 && isLower(word[0]) && joiningWords.has(word)
		isPair := joins && (literal.IsAnyOf(word, "in", "from") && literal.IsAnyOf(words[i+1], "out", "to") ||
			literal.IsAnyOf(words[i-1], "from"))
		if joins && !isPair || isAdverbOrVersion(word) || proseWords.has(word) || reportWords.has(word) && !startsWithName {
			return true
		}
	}
	return isTitle(words) || hasStrayNumber(words)
}

// isTitle reports whether words are like "Solver output" or "Adaptation terminated".
func isTitle(words [][]byte) bool {
	if len(words) < 2 || len(words[0]) < 2 || !isUpper(words[0][0]) || commonNames.has(words[0]) && mostlySymbols(words) {
		return false
	}
	last := words[len(words)-1]
	endsInVerb := isParticiple(last) && !isParticiple(words[len(words)-2]) // unlike "observed expected"
	return len(last) > 0 && isLower(last[0]) && (endsInVerb || titleEnds.has(last) || last[len(last)-1] == '.')
}

func isParticiple(word []byte) bool {
	return len(word) > len("speed") && isOrdinaryWord(word) && bytes.HasSuffix(word, []byte("ed"))
}

// isAdverbOrVersion reports whether word is like "normally" or "v1.2".
func isAdverbOrVersion(word []byte) bool {
	isVersion := len(word) > 3 && word[0] == 'v' && literal.IsDigit(word[1]) && bytes.IndexByte(word, '.') > 0
	return isVersion || isOrdinaryWord(word) && (bytes.HasSuffix(word, []byte("ally")) || bytes.HasSuffix(word, []byte("fully")))
}

// hasStrayNumber reports whether words are like "run 7 done" or "random seed 7".
// Several numbers at the end may head columns.
func hasStrayNumber(words [][]byte) bool {
	isNumber := func(word []byte) bool { return literal.IsNumber(word, literal.Point) }
	first := slices.IndexFunc(words, isNumber)
	return first >= 0 && (first == len(words)-1 || !isNumber(words[first+1]))
}

// mostlySymbols reports whether at least half of names are like "x", "E_kin" or "step".
func mostlySymbols(names [][]byte) bool {
	symbols := 0
	for _, name := range names {
		word, _, isPhrase := bytes.Cut(name, []byte(" "))
		isSymbol := !isOrdinaryWord(word) && !shortWords.has(word) && !literal.IsNumber(word, literal.Point)
		if isSymbol && (!isPhrase || bytes.ContainsAny(name, "([")) || commonNames.has(word) {
			symbols++
		}
	}
	return 2*symbols >= len(names)
}

// areNames tells names from rulers, numbers and settings such as "T = 0.5".
func areNames(names [][]byte) bool {
	others := 0
	for i, name := range names {
		isSetting := bytes.IndexByte(name, '=') >= 0 && !bytes.ContainsAny(name, "([")
		endsClause := len(bytes.TrimRight(name, ":,")) < len(name)
		isSecondEmpty := i > 0 && len(name) == 0 && len(names[i-1]) == 0
		if isSetting || endsClause || isSecondEmpty {
			return false
		}
		isCorner := i == 0 && len(name) == 0
		isRuler := len(bytes.Trim(name, "-_*#+|~")) == 0 && !isCorner
		if isRuler || literal.IsNumber(name, literal.AnyMark) || split.IsComplex(name) {
			others++
		}
	}
	return 2*others < len(names)
}

// describeColumns reports whether most of names rather say something about the
// columns: their units, types or formats, or how they are typeset.
func describeColumns(names [][]byte) bool {
	count := 0
	for _, name := range names {
		isCompound := bytes.ContainsAny(name, "/^") && len(name) <= 8
		isUnit := len(name) == 0 || split.IsBracketed(name) || isCompound || commonUnits[string(name)]
		if isUnit || typeNames.has(bytes.TrimRight(name, "0123456789")) || isFormat(name) || isEnclosed(name, '$', '$') {
			count++
		}
	}
	return 2*count > len(names)
}

// isFormat reports whether name is like "%s" or "%12.5le".
func isFormat(name []byte) bool {
	verb := bytes.TrimLeft(bytes.TrimPrefix(name, []byte("%")), "-+.0123456789lh")
	return split.HasPrefix(name, "%") && len(verb) == 1 && bytes.ContainsAny(verb, "sdiuefgEG")
}
