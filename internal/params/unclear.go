package params

import (
	"strings"
	"unicode/utf8"
)

// Unclear is a name that can be read in two ways, and so gives no parameter there.
type Unclear struct {
	Name     string
	Readings [2]Choice

	keys []string // of the first reading
}

// A Choice is one way to read a name, and the pattern that says so.
type Choice struct {
	Gives   string // such as Re=-100
	Pattern string
}

// findUnclear returns the first name on a path that the others of its kind have not made clear.
func (r *Rules) findUnclear(path string) (u Unclear, found bool) {
	if r.pattern != nil || !strings.ContainsAny(path, "-=~") {
		return u, false
	}
	dir, base := splitPath(path)
	names := append(appendFolders(nil, dir), pathName{text: stem(base)})
	first, last := -1, -1
	for i, name := range names {
		if r.isUnclear(name) {
			last = i
			if first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		return u, false
	}

	var w patternWriter
	for _, name := range names[first : last+1] {
		ending := "/"
		if !name.isFolder {
			ending = trimCompression(base)[len(name.text):]
		}
		w.addName(r, name)
		w.addText(ending)
		u.Name += name.text + ending
	}
	for i := range u.Readings {
		u.Readings[i] = Choice{strings.Join(w.gives[i], " "), w.patterns[i]}
	}
	for _, pair := range w.gives[0] {
		key, _, _ := strings.Cut(pair, "=")
		u.keys = append(u.keys, key)
	}
	return u, true
}

// isUnclear passes over a long word with one number that never changes, such as gromacs-2021.
func (r *Rules) isUnclear(name pathName) bool {
	tokens := appendTokens(nil, name)
	if len(tokens) == 0 {
		return false
	}
	k := r.reading.factsAbout(name, tokens)
	for i, t := range tokens {
		if _, isClear := r.decide(k, tokens, i, name.text); isClear {
			continue
		}
		mayBeValue := k.places[i].textsDiffer || len(tokens) > 1 || utf8.RuneCountInString(t.key) <= 2 || syntaxOf(t.text) == fraction && t.text[1] == '0'
		if t.doubt == mayHoldNextKey || t.doubt == mayBeHyphen && mayBeValue {
			return true
		}
	}
	return false
}

// A patternWriter writes the two patterns for the names of a path.
type patternWriter struct {
	patterns  [2]string
	gives     [2][]string
	bareCount int
}

var bracesTwice = strings.NewReplacer("{", "{{", "}", "}}")

func (w *patternWriter) addText(text string) {
	for i := range w.patterns {
		w.patterns[i] += bracesTwice.Replace(text)
	}
}

// addName writes a field for each value. The first reading takes a minus for a
// hyphen and doubtful words for part of the value before them, and the second does not.
func (w *patternWriter) addName(r *Rules, n pathName) {
	name, tokens := n.text, appendTokens(nil, n)
	done := 0
	var keyBegins string // the doubtful words before the next key
	for i, t := range tokens {
		decided, isClear := r.decide(r.reading.factsAbout(n, tokens), tokens, i, name)
		w.addText(name[done:t.start])
		done = t.end - len(t.unit)
		keys := [2]string{decided.key, keyBegins + decided.key}
		values := [2]string{t.text, t.text}
		var before, after [2]string
		isInDoubt := !isClear && (keyBegins != "" || t.doubt == mayBeHyphen || t.doubt == mayHoldNextKey)
		keyBegins = ""

		switch {
		case isInDoubt && t.doubt == mayBeHyphen:
			before[0], values[0] = "-", t.text[1:]
		case isInDoubt && t.doubt == mayHoldNextKey:
			value, words, _ := strings.Cut(t.text, "_")
			values[1], after[1], keyBegins = value, "_"+words, words+"_"
		case t.doubt == followsHyphen || isClear && decided.text != t.text:
			before = [2]string{"-", "-"}
		case isClear && decided.key == "":
			w.bareCount++
			keys = [2]string{positional(w.bareCount), positional(w.bareCount)}
		}
		for j := range w.patterns {
			field := "{" + keys[j] + "}"
			if !isClear && !isInDoubt {
				field = "*"
			} else if t.form != assigned && strings.Contains(name[t.start:done], "p") {
				field = "{" + keys[j] + ":float}"
			}
			w.patterns[j] += before[j] + field + after[j]
			if isInDoubt {
				w.gives[j] = append(w.gives[j], keys[j]+"="+values[j]+t.unit)
			}
		}
	}
	w.addText(name[done:])
}
