package params

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A reading is what the names of a sweep have shown, by which each of them is read.
// It does not depend on the order in which they came.
type reading struct {
	kinds map[uint64]*kindFacts // by [kindKey]
	// floats has the parameters that are a float64 somewhere, and so everywhere.
	floats map[string]bool
	// texts has the fields of the pattern and the keys of configurations that are a text somewhere.
	texts map[string]bool
	votes map[pathKind]*votes

	hasDoubts bool // some name may be unclear

	// Files come in order, so most are like the latest but for digits, and show nothing new.
	latestDir, latestSureDir, latestSureFile string
	// latestVoter is the path that has voted last, and alike counts those in a row that were like it.
	latestVoter string
	alike       int
}

func newReading() *reading {
	return &reading{kinds: map[uint64]*kindFacts{}, floats: map[string]bool{}, texts: map[string]bool{}, votes: map[pathKind]*votes{}}
}

func (r *reading) clone() *reading {
	c := &reading{kinds: maps.Clone(r.kinds), floats: maps.Clone(r.floats), texts: maps.Clone(r.texts), votes: maps.Clone(r.votes)}
	c.hasDoubts = r.hasDoubts
	for kind, v := range c.votes {
		c.votes[kind] = v.clone()
	}
	for key, k := range c.kinds {
		c.kinds[key] = &kindFacts{key, k.hasHyphens, slices.Clone(k.places)}
	}
	return c
}

// kindFacts is what the names of one kind have shown.
type kindFacts struct {
	key        uint64
	hasHyphens bool // a hyphen stands between each key and its number
	places     []placeFacts
}

// placeFacts is what they have shown about the value in one place.
type placeFacts struct {
	unit, witness, text string // of the first name

	unitsDiffer, witnessesDiffer, textsDiffer bool
	hasFloat, hasText, hasHash                bool
	// isSigned means that its key touches the number, so that a minus between them is a sign.
	isSigned bool
}

// kindKey is the same for names that differ only in their values, with the signs
// and units of those, and in other digits, such as those of a date.
func kindKey(name pathName, tokens []token) uint64 {
	rest := append(make([]byte, 0, 128), byte(len(tokens)))
	if name.isFolder {
		rest = append(rest, '/', byte(name.level))
	}
	done := 0
	for _, t := range tokens {
		start := t.start
		if t.doubt == mayBeHash {
			start -= len(t.key)
		}
		rest = appendNonDigits(rest, name.text[done:start])
		if t.form == assigned {
			rest = append(rest, t.key...) // Its digits do count.
		}
		rest = append(rest, 0)
		done = t.end
	}
	return xxh3.Hash(appendNonDigits(rest, name.text[done:]))
}

func appendNonDigits(b []byte, s string) []byte {
	for i := range len(s) {
		if !isDigit(s[i]) {
			b = append(b, s[i])
		}
	}
	return b
}

func (r *reading) learnFolders(dir string) {
	if dir == r.latestDir || differsOnlyInDigits(dir, r.latestSureDir) {
		return
	}
	r.latestDir = dir
	names := appendFolders(make([]pathName, 0, 8), dir)
	isSure := true
	for i, name := range names {
		isSure = r.learnName(name) && isSure
		if key := keyInFolderAbove(names, i); key != "" && syntaxOf(name.text) == fraction {
			r.floats[safeName(key)] = true
		}
	}
	if isSure {
		r.latestSureDir = dir
	}
}

func (r *reading) learnFile(name string) {
	if differsOnlyInDigits(name, r.latestSureFile) {
		return
	}
	if r.learnName(pathName{text: stem(name)}) {
		r.latestSureFile = name
	}
}

func differsOnlyInDigits(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if a[i] != b[i] && (!isDigit(a[i]) || !isDigit(b[i])) {
			return false
		}
	}
	return true
}

// learnName reports whether a name with other digits would show nothing new.
func (r *reading) learnName(name pathName) (isSure bool) {
	tokens := appendTokens(make([]token, 0, 6), name)
	if len(tokens) == 0 {
		return true
	}
	key := kindKey(name, tokens)
	k := r.kinds[key]
	if k == nil {
		k = newKindFacts(tokens)
		k.key = key
		r.kinds[key] = k
	}
	k.learn(tokens)
	for i, t := range tokens {
		r.hasDoubts = r.hasDoubts || t.doubt == mayBeHyphen || t.doubt == mayHoldNextKey
		if t.key != "" && t.doubt != mayBeHash && syntaxOf(t.text) == fraction && !isHex(t.text) {
			r.floats[safeName(t.key)] = true
		} else if t.doubt == mayBeKey && syntaxOf(tokens[i+1].text) == fraction {
			r.floats[t.key+t.text] = true
		}
	}
	return !dependsOnDigits(tokens)
}

// dependsOnDigits reports whether other digits could raise or settle a doubt about a name.
func dependsOnDigits(tokens []token) bool {
	for i, t := range tokens {
		mayBeIndex := t.end-t.start == 1 && i+1 < len(tokens) && tokens[i+1].form == bare
		if t.doubt != noDoubt || t.form == assigned || t.form == attached && (mayBeIndex || t.text[0] == '-') {
			return true
		}
	}
	return false
}

// learnType takes note of how a field of the pattern or a key of a configuration is written.
func (r *reading) learnType(name, text string) {
	var p placeFacts
	p.learnType(text)
	if p.hasText {
		r.texts[name] = true
	} else if p.hasFloat {
		r.floats[name] = true
	}
}

func newKindFacts(tokens []token) *kindFacts {
	k := &kindFacts{places: make([]placeFacts, len(tokens))}
	for i, t := range tokens {
		k.places[i] = placeFacts{unit: t.unit, witness: t.witness, text: t.text}
	}
	return k
}

func (k *kindFacts) learn(tokens []token) {
	for i, t := range tokens {
		p := &k.places[i]
		k.hasHyphens = k.hasHyphens || t.doubt == followsHyphen
		p.unitsDiffer = p.unitsDiffer || t.unit != p.unit
		p.witnessesDiffer = p.witnessesDiffer || t.witness != p.witness
		p.textsDiffer = p.textsDiffer || t.text != p.text
		p.hasHash = p.hasHash || t.form == hash
		p.learnType(t.text)
		p.isSigned = p.isSigned || t.form == attached && t.doubt != mayBeHyphen && t.doubt != followsHyphen
	}
}

// factsAbout returns those of a name's kind. A name that was never seen has only its own.
func (r *reading) factsAbout(name pathName, tokens []token) *kindFacts {
	k := r.kinds[kindKey(name, tokens)]
	if k == nil {
		k = newKindFacts(tokens)
		k.learn(tokens)
	}
	return k
}

// Learn shows the rules the path of a file of the sweep, stored or new. Where one
// name can be read in two ways, the others of its kind decide.
func (r *Rules) Learn(path string) {
	dir, base := splitPath(path)
	r.reading.learnFolders(dir)
	if r.pattern == nil || r.pattern.isFolder {
		r.reading.learnFile(base)
	}
	if r.pattern != nil {
		r.learnFields(path)
	} else if r.list != nil && r.reading.mayVote(path) {
		r.learnColumns(dir, stem(base))
		for _, earlier := range r.earlier {
			earlier.learnColumns(dir, stem(base))
		}
	}
}

func (r *Rules) learnFields(path string) {
	if !slices.ContainsFunc(r.pattern.fields, func(f field) bool { return f.valueType == "" }) {
		return
	}
	written, _, _ := r.pattern.match(path) // A path that does not fit shows nothing.
	for _, p := range written {
		// A word in a field is more often a slip than a sign that its numbers are texts, as a hash is.
		if text := attr.Format(p.Value); isNumber(text) || isHash(text) {
			r.reading.learnType(p.Name, text)
		}
	}
}

// learnColumns lets a path vote on the columns of the list that its numbers belong to.
func (r *Rules) learnColumns(dir, stem string) {
	s := r.list.newSearch(stem, r.appendValues(nil, pathName{text: stem}), r.folderValues(dir))
	if r.reading.votes[s.kind] == nil {
		r.reading.votes[s.kind] = &votes{}
	}
	r.reading.votes[s.kind].add(r.list, s.numbers, s.keyed)
}
