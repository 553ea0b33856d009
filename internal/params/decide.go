package params

import (
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file turns the tokens of a name into parameters, with the help of what its kind has shown.

// A nameValue is a parameter that a name gives.
type nameValue struct {
	attr.Attr
	isBare   bool // it has no key, and is called by its place among those
	isNumber bool // written as one, even if too long to be stored as one
	// isRepeat means that it is the number of another value over again, which has a key.
	isRepeat bool
	// wasInDoubt means that the other names of the kind had to decide.
	wasInDoubt bool
	depth      int    // of its folder
	kind       uint64 // of its name
}

// appendValues appends the parameters that one name gives. Bare numbers have no names yet.
func (r *Rules) appendValues(values []nameValue, name pathName) []nameValue {
	tokens := appendTokens(make([]token, 0, 6), name)
	if len(tokens) == 0 {
		return values
	}
	k := r.reading.factsAbout(name, tokens)
	for i := range tokens {
		t, isClear := r.decide(k, tokens, i, name.text)
		if !isClear {
			continue
		}
		v := nameValue{Attr: attr.Attr{Value: k.places[i].valueOf(t, name.text)}, isNumber: isNumber(t.text), kind: k.key}
		v.wasInDoubt = t.doubt != noDoubt || i > 0 && tokens[i-1].doubt != noDoubt
		if t.key != "" {
			v.Name = safeName(t.key)
			values = append(values, v)
		}
		// A number between underscores is p1, p2, … even if the word before it seems to be its key.
		if t.form == bare || t.form == paired && !name.isFolder && isNumber(name.text[t.start:t.end]) {
			v.Name, v.isBare, v.isRepeat = "", true, t.key != ""
			values = append(values, v)
		}
	}
	return values
}

// decide settles the doubts about tokens[i], and reports whether it gives a parameter.
func (r *Rules) decide(k *kindFacts, tokens []token, i int, name string) (t token, isClear bool) {
	t, facts := tokens[i], &k.places[i]
	if i > 0 && !k.places[i-1].witnessesDiffer {
		switch before := tokens[i-1]; before.doubt {
		case mayBeKey:
			t.key = before.key + before.text
		case mayStartKey:
			t.key = name[before.start-len(before.key) : t.start-1]
		case mayHoldNextKey:
			return t, false
		}
	}

	switch t.doubt {
	case mayBeHyphen:
		isSign, isKnown := r.readMinus(k, i, t.key)
		if !isSign {
			t.text = t.text[1:]
		}
		return t, isKnown
	case mayBeCode, mayBeKey, mayStartKey, mayHoldNextKey:
		return t, facts.witnessesDiffer && t.form != label
	}
	isHashToo := facts.hasHash && len(t.key)+len(t.text) >= minHash && isHex(t.text)
	return t, t.form != hash && !isHashToo
}

// readMinus says whether the minus after a key is a sign. The parameter list may know if the names do not.
func (r *Rules) readMinus(k *kindFacts, place int, key string) (isSign, isKnown bool) {
	switch {
	case k.hasHyphens:
		return false, true
	case k.places[place].isSigned:
		return true, true
	case r.list != nil:
		return r.list.hasNegative(key)
	}
	return false, false
}

// valueOf returns a token's value. It is a text with its unit if others in its place have another unit.
func (p *placeFacts) valueOf(t token, name string) any {
	if p.unitsDiffer {
		return name[t.end-len(t.text)-len(t.unit) : t.end]
	}
	return p.typed(t.text)
}

// learnType takes note of how one value is written.
func (p *placeFacts) learnType(text string) {
	written := syntaxOf(text)
	p.hasFloat = p.hasFloat || written == fraction
	p.hasText = p.hasText || written == word && !standsForNumber(text)
}

// typed gives a value the one type that all in its place have.
func (p *placeFacts) typed(text string) any {
	switch {
	case p.hasText:
		return text
	case p.hasFloat:
		return asFloat(Parse(text))
	}
	return Parse(text)
}
