package params

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file brings stored parameters in line with what the whole sweep has shown since.

// Stored is a table or another file of a collection.
type Stored struct {
	Path, Header      string
	IsTable, IsFolder bool
	Params            []attr.Attr // by the names that they have in a tree
}

// LearnTypes shows the rules the parameters of a stored file, so that each keeps one type.
// It leaves p1, p2, … alone, which mean something else in each kind.
func (r *Rules) LearnTypes(params []attr.Attr) {
	for _, p := range params {
		if _, isFloat := p.Value.(float64); isFloat && !r.reading.floats[p.Name] && !isPositional(p.Name) {
			r.reading.floats[p.Name] = true
		}
	}
}

// findAny is [Rules.find], without the pattern and the lists if the file does not fit those.
func (r *Rules) findAny(s Stored) (f findings, fits bool) {
	f, err := r.find(s.Path, s.Header)
	if err != nil {
		f, _ = r.plain().find(s.Path, s.Header)
	}
	return f, err == nil
}

// ByHand names the parameters that the user has changed on some runs.
type ByHand struct{ Set, Unset map[string]bool }

// Reread returns the parameters that a stored file should have. It replaces what was
// read from the path in another way, adds what was unclear then and what configurations
// give, and widens types. Any other value may be the user's own, or that of an earlier list, and stays.
// With anew the file gets all that its path, header and configurations give, but for what edits have changed.
func (r *Rules) Reread(s Stored, hand ByHand, anew bool) []attr.Attr {
	if s.IsFolder {
		r = r.WithoutConfigs()
	}
	now, fits := r.findAny(s)
	next := slices.DeleteFunc(slices.Clone(s.Params), func(p attr.Attr) bool {
		return !hand.Set[p.Name] && r.isMisread(s, p, now.params) && (anew || r.isSuperseded(s, p.Name))
	})
	wasMisread := len(next) < len(s.Params)
	if !fits && s.IsTable && !wasMisread { // It was stored under other rules.
		now = findings{}
	}

	wanted := namesOf(now.fromConfig)
	for _, name := range now.decided {
		wanted[name] = true
	}
	if wasMisread {
		maps.Copy(wanted, namesOf(slices.Concat(now.name, now.folders, now.bare)))
	}
	listed, takesRow := namesOf(r.renaming.Apply(now.row)), r.takesRow(now, next, anew)
	places := make(map[string]int, len(next))
	for i, p := range next {
		places[p.Name] = i
	}
	for _, p := range now.params {
		isDue := anew
		if listed[p.Name] {
			isDue = takesRow
		}
		i, isStored := places[p.Name]
		switch {
		case isStored && !hand.Set[p.Name] && (isDue || isWider(p.Value, next[i].Value)):
			next[i] = p
		case !isStored && !hand.Unset[p.Name] && (isDue || wanted[p.Name]):
			next = append(next, p)
		}
	}
	for i, p := range next {
		if !hand.Set[p.Name] {
			r.widen(next[i : i+1])
		}
	}
	return next
}

// takesRow reports whether a stored file gets the values of the row that it fits today. It does
// if its numbers had found no columns, or had found another row of that list by standing in the wrong ones.
func (r *Rules) takesRow(f findings, stored []attr.Attr, anew bool) bool {
	if f.row == nil {
		return false
	}
	has := f.list.newQuery(r.asFound(stored))
	fromPath := r.renaming.Apply(slices.Concat(f.name, f.bare))
	if !f.list.contradicts(has, f.row) {
		lacks := func(p attr.Attr) bool { return attr.Get(stored, p.Name) == nil }
		return anew || f.isPlaced && slices.ContainsFunc(fromPath, lacks)
	}
	isNowhere := func(p attr.Attr) bool {
		return !slices.ContainsFunc(stored, func(q attr.Attr) bool { return sameValue(p.Value, q.Value) })
	}
	return f.isPlaced && has.isComplete() && f.list.find(has) != nil && !slices.ContainsFunc(fromPath, isNowhere)
}

func namesOf(params []attr.Attr) map[string]bool {
	names := make(map[string]bool, len(params))
	for _, p := range params {
		names[p.Name] = true
	}
	return names
}

// isWider reports whether a is the same number as b, but as a float64 or as the text
// that was written. A cube makes a text of its own of a number beside texts.
func isWider(a, b any) bool {
	switch a.(type) {
	case float64:
		_, isInteger := b.(int64)
		return isInteger && attr.Equal(a, b)
	case string:
		return a != b && sameValue(a, b)
	}
	return false
}

// isMisread reports whether the path spells a stored parameter, which neither the
// rules nor the path alone give any more.
func (r *Rules) isMisread(s Stored, p attr.Attr, now []attr.Attr) bool {
	if current := attr.Get(now, p.Name); current != nil && sameValue(current, p.Value) || !Spells(s.Path, p) {
		return false
	}
	// A folder's value that the name outranks is no misreading, but the user's choice between the two.
	alone, _ := r.plain().find(s.Path, s.Header)
	return !slices.ContainsFunc(slices.Concat(alone.params, alone.folders), func(q attr.Attr) bool {
		// A number may have had another place, on a path that began elsewhere.
		return (q.Name == p.Name || isPositional(q.Name) && isPositional(p.Name)) && sameValue(q.Value, p.Value)
	})
}

// isSuperseded reports whether the path has a value under a key like name, which the file
// lacks as it is read today, or which has turned out to be a hash. What is merely
// unclear supersedes nothing, since the user may have settled that with another program.
func (r *Rules) isSuperseded(s Stored, name string) bool {
	if isPositional(name) {
		return true
	}
	dir, base := splitPath(s.Path)
	for _, n := range append(appendFolders(nil, dir), pathName{text: stem(base)}) {
		tokens := appendTokens(nil, n)
		k := r.reading.factsAbout(n, tokens)
		for i := range tokens {
			t, isClear := r.decide(k, tokens, i, n.text)
			key := safeName(t.key)
			isLacking := key == name || attr.Get(s.Params, key) == nil
			if areAlikeKeys(key, name) && (isClear && isLacking || k.places[i].hasHash) {
				return true
			}
		}
	}
	return false
}

// areAlikeKeys is true of those that one name can be read to have: max and x_max, or J_2 and J2.
func areAlikeKeys(a, b string) bool {
	a, b = "_"+strings.TrimRight(a, "_0123456789"), "_"+strings.TrimRight(b, "_0123456789")
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// Spells reports whether a key stands in path, and after it something that begins like the value.
func Spells(path string, p attr.Attr) bool {
	key := strings.TrimPrefix(p.Name, takenPrefix)
	if isPositional(key) {
		return spellsAfter(path, "_", p.Value) || spellsAfter("/"+path, "/", p.Value)
	}
	// The second L of a name is stored as L_2.
	if last := strings.LastIndexByte(key, '_'); last > 0 && syntaxOf(key[last+1:]) == integer && spellsAfter(path, key[:last], p.Value) {
		return true
	}
	return spellsAfter(path, key, p.Value)
}

func spellsAfter(path, key string, value any) bool {
	for {
		before, rest, found := strings.Cut(path, key)
		if !found || key == "" {
			return false
		}
		path = rest
		last, _ := utf8.DecodeLastRuneInString(before)
		first, _ := utf8.DecodeRuneInString(key)
		if unicode.IsLetter(last) && unicode.IsLetter(first) {
			continue // The n of run1 is no key.
		}
		isAssigned := strings.HasPrefix(rest, "=")
		if rest != "" && strings.IndexByte("=~_", rest[0]) >= 0 {
			rest = rest[1:]
		}
		if text, isText := value.(string); isText && text != "" && strings.HasPrefix(rest, text) {
			return true
		}
		number, after := cutNumber(rest)
		unit, _ := cutLetters(after)
		if isAssigned && unit != "" && !strings.HasSuffix(number, ".") {
			continue // T=300K has always been a text.
		}
		whole := number
		if unit != "" { // Only before a unit has a number ever lost its fraction, as in B0.1T.
			whole, _, _ = strings.Cut(number, ".")
		}
		if IsNumber(value) && (attr.Equal(Parse(number), value) || attr.Equal(Parse(whole), value)) {
			return true
		}
	}
}
