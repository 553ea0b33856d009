package params

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// This file reads names with assignments, and finds where a key of several words begins.

const (
	assignmentMarks = "=~"
	listMarks       = ",; +&" // stand between assignments
)

// hasAssignmentMark is several times as fast as [strings.ContainsAny].
func hasAssignmentMark(s string) bool {
	return strings.IndexByte(s, '=') >= 0 || strings.IndexByte(s, '~') >= 0
}

// Underscores both separate values and join the words of a key. Where nothing
// else tells which, these words do.
var (
	firstWordsOfKeys = []string{"n", "num", "max", "min", "batch", "learning", "hidden", "weight", "time"}
	lastWordsOfKeys  = []string{"max", "min"}
	keysOfOneWord    = []string{"seed", "run", "rep", "lr"}
	// These say what a folder is, and these need no word before them, at the start of its name.
	labels       = strings.Fields("run runs sim exp experiment job case trial test out output result results data")
	greekLetters = strings.Fields("alpha beta gamma delta eps epsilon eta theta kappa lambda mu nu rho sigma tau phi chi omega")
)

// joins reports whether two words surely belong to one key. Those of batch_L and out_max need not.
func joins(left, right string) bool {
	if slices.Contains(lastWordsOfKeys, right) && len(left) <= 2 {
		return true
	}
	return slices.Contains(firstWordsOfKeys, left) && !startsUpper(right) && !slices.Contains(keysOfOneWord, right)
}

// isWholeKey reports whether a key's last word needs none before it, as in ising_T and big_seed.
func isWholeKey(left, right string) bool {
	isSymbolAfterWord := startsUpper(right) && utf8.RuneCountInString(left) > 2
	return !joins(left, right) && (isSymbolAfterWord || slices.Contains(keysOfOneWord, right))
}

// keyStart returns where the key begins whose last word is the last of parts. After
// a value it takes all words, as in a=1_time_step=4. The first words of a name may
// say what the file is, as in out_L=8, so there it takes only those that surely belong.
func keyStart(parts []part, followsValue bool) int {
	last := len(parts) - 1
	first := last
	for first > 0 && isWord(parts[first-1].text) && parts[first].before == '_' {
		first--
	}
	if first > 0 {
		followsValue = parts[first].before == '_'
	}

	at := last
	for at > first && (joins(parts[at-1].text, parts[at].text) || followsValue && !isWholeKey(parts[at-1].text, parts[at].text)) {
		at--
	}
	return parts[at].start
}

// An assignment is a key and a value in a name, by their places.
type assignment struct {
	// previousEnd is as far as the value before it may reach.
	previousEnd, key, mark int
	// isListed means that a comma stands before the key, so that it is whole, and so is the value before it.
	isListed bool
	// isInDoubt means that the key may begin earlier, inside the text before it.
	isInDoubt bool
}

// appendAssignments appends the values of a name that has an equals sign or a tilde.
func appendAssignments(tokens []token, name string, isFolder bool) []token {
	all := findAssignments(make([]assignment, 0, 8), name)
	if len(all) == 0 {
		return appendPlainTokens(tokens, name, 0, len(name), isFolder)
	}
	// In such a folder's name an underscore separates nothing, so keys and values may have some.
	areWhole := isFolder && (len(all) == 1 || all[1].isListed)
	all[0].key = firstKeyStart(name, all, areWhole)

	done := 0
	if isAfterID(name, all) {
		done = all[0].key
	} else if word := strings.TrimSuffix(name[:all[0].key], "_"); isFolder && mayBeginKey(word, name[len(word):all[0].mark]) {
		tokens = append(tokens, token{form: label, end: len(word), doubt: mayStartKey, witness: word})
		done = all[0].key
	}
	for i, a := range all {
		before := len(tokens)
		tokens = appendPlainTokens(tokens, name, done, a.key-1, isFolder)
		if len(tokens) > before {
			doubtStartOfKey(&tokens[len(tokens)-1], name, a, areWhole)
		}

		limit, next := len(name), assignment{isListed: areWhole}
		if i+1 < len(all) {
			next = all[i+1]
			limit = max(a.mark+1, next.previousEnd)
		}
		done = valueEndAt(name[:limit], a.mark+1, next.isListed)
		t := token{form: assigned, key: name[a.key:a.mark], text: name[a.mark+1 : done], start: a.mark + 1, end: done}
		t.witness = t.text[strings.LastIndexByte(t.text, '_')+1:]
		if next.isInDoubt {
			t.doubt = mayHoldNextKey
		}
		if isIdentifier(t.key) && t.text != "" && !strings.Contains(t.text, "=") {
			tokens = append(tokens, t)
		}
		if strings.HasPrefix(name[done:], "_") {
			done++
		}
	}
	return appendPlainTokens(tokens, name, done, len(name), isFolder)
}

// findAssignments appends those outside of brackets. It leaves the first one's key to the caller.
func findAssignments(all []assignment, name string) []assignment {
	marks := assignmentMarks
	if strings.Contains(name, "=") {
		marks = "="
	}
	depth := 0
	for i := 1; i < len(name)-1; i++ {
		switch c := name[i]; {
		case c == '[' || c == '(' || c == '{':
			depth++
		case c == ']' || c == ')' || c == '}':
			depth--
		case strings.IndexByte(marks, c) < 0 || !isAlphanumeric(name[i-1]):
		case len(all) == 0:
			all = append(all, assignment{mark: i})
			depth = 0
		case depth <= 0:
			if a, found := laterAssignment(name, all[len(all)-1].mark+1, i); found {
				all = append(all, a)
			}
		}
	}
	return all
}

// laterAssignment finds the key that ends at mark, after a value that starts at from.
func laterAssignment(name string, from, mark int) (a assignment, found bool) {
	between := name[from:mark]
	if comma := strings.LastIndexAny(between, listMarks); comma >= 0 {
		// Of Hydra's model/opt=adam and db@backup=on, the last word is the key.
		if key := between[max(comma, strings.LastIndexAny(between, "/@"))+1:]; isIdentifier(key) {
			previousEnd := from + len(strings.TrimRight(between[:comma], listMarks))
			return assignment{previousEnd: previousEnd, key: mark - len(key), mark: mark, isListed: true}, true
		}
	}

	// Hyphens or points may separate, as in L=16-m=xy and epoch=3-val_loss=0.2.
	parts := appendParts(make([]part, 0, 8), name[:mark], from)
	first := len(parts) - 1
	isAfterNumber := first > 0 && isNumber(parts[0].text) && parts[0].after != '_'
	if isAfterNumber && !hasDigit(name[parts[1].start:parts[first].start]) {
		first = 1
	}
	if isAfterNumber && first == 1 || !strings.Contains(between, "_") {
		return assignment{previousEnd: parts[first].start - 1, key: parts[first].start, mark: mark}, first > 0
	}

	parts = appendWords(parts[:0], name[:mark], from)
	value, words := parts[0], parts[1:]
	isAfterText := !isNumber(value.text) && all(words[:len(words)-1], func(p part) bool { return isWord(p.text) })
	a = assignment{key: keyStart(words, !isAfterText), mark: mark}
	a.previousEnd = a.key - 1
	if first := slices.IndexFunc(words, func(p part) bool { return p.start == a.key }); isAfterText && first > 0 {
		a.isInDoubt = first == len(words)-1 && !isWholeKey(words[first-1].text, words[first].text)
	}
	return a, true
}

// appendWords splits name[from:] at its underscores only.
func appendWords(parts []part, name string, from int) []part {
	for word := range strings.SplitSeq(name[from:], "_") {
		parts = append(parts, part{text: word, start: from, before: '_', after: '_'})
		from += len(word) + 1
	}
	return parts
}

// firstKeyStart returns where the key of a name's first assignment begins.
func firstKeyStart(name string, all []assignment, isWhole bool) int {
	mark := all[0].mark
	if comma := strings.LastIndexAny(name[:mark], listMarks); comma >= 0 && isIdentifier(name[comma+1:mark]) {
		return comma + 1
	}
	parts := appendWords(make([]part, 0, 8), name[:mark], 0)
	last := parts[len(parts)-1]
	if hyphen := strings.LastIndexByte(last.text, '-'); hyphen >= 0 {
		hyphensSeparate := len(all) > 1 && name[all[1].key-1] == '-'
		if hyphensSeparate || startsUpper(last.text[hyphen+1:]) || !isIdentifier(last.text) {
			return last.start + hyphen + 1
		}
	}

	first := len(parts) - 1
	for isWhole && first > 0 && mayBeInKey(parts[first-1].text) {
		first--
	}
	start := min(parts[first].start, keyStart(parts, false))
	// The x of x_step=1_y_step=2 belongs to the key, or two keys would be the same.
	hasSameEnd := func(a assignment) bool { return strings.HasSuffix(name[a.key:a.mark], "_"+last.text) }
	if start == last.start && first > 0 && isWord(parts[first-1].text) && slices.ContainsFunc(all[1:], hasSameEnd) {
		return parts[first-1].start
	}
	return start
}

// mayBeginKey is true of the drop of drop_rate=0.1_lr=1, where rest is _rate. Other
// names may yet show that such a word is a label, as ising_temp=1 and potts_temp=1 do.
func mayBeginKey(word, rest string) bool {
	last, isJoined := strings.CutPrefix(rest, "_")
	if !isJoined || !isWord(word) || strings.Contains(last, "_") || slices.Contains(labels, strings.ToLower(word)) {
		return false
	}
	isSymbol := len(last) <= 2 || slices.Contains(greekLetters, last)
	return !startsUpper(last) && !isWholeKey(word, last) && (len(word) == 1 || !isSymbol)
}

// mayBeInKey is true of a word, and of model.conv1, but not of what may be a value.
func mayBeInKey(word string) bool {
	letters, rest := cutLetters(word)
	return letters != "" && isIdentifier(word) && (rest == "" || rest[0] == '.' || !hasDigit(rest))
}

// doubtStartOfKey marks t if it is like the l1 of l1_ratio=0.5.
func doubtStartOfKey(t *token, name string, a assignment, isWhole bool) {
	key := name[a.key:a.mark]
	isIndexed := t.form == attached && t.doubt == noDoubt && t.end-t.start == 1 && t.end+1 == a.key && name[t.end] == '_'
	areWords := t.key == strings.ToLower(t.key) && len(key) > 2 && !startsUpper(key) && !slices.Contains(keysOfOneWord, key)
	if isIndexed && areWords && (isWhole || t.isSymbol()) && !slices.Contains(keysOfOneWord, t.key) {
		t.doubt, t.witness = mayStartKey, t.text
	}
}

// isAfterID reports whether a name is an id, a count, assignments and a date, as
// tuning programs make them. What stands before its first key is no parameter.
func isAfterID(name string, all []assignment) bool {
	before := strings.TrimSuffix(name[:all[0].key], "_")
	count := before[strings.LastIndexByte(before, '_')+1:]
	return syntaxOf(count) == integer && dateStart(name, all[len(all)-1].mark) < len(name)
}

// dateStart returns the place of the underscore before the first date in name[from:], or else len(name).
func dateStart(name string, from int) int {
	const shape = "_0000-00-00"
	for i := from; i+len(shape) <= len(name); i++ {
		fits := true
		for j := 0; fits && j < len(shape); j++ {
			fits = name[i+j] == shape[j] || shape[j] == '0' && isDigit(name[i+j])
		}
		if fits {
			return i
		}
	}
	return len(name)
}

// valueEndAt returns where the assigned value ends that starts at name[start]. A date
// ends any. A number ends at an underscore, and a text at the next one that no plain
// word follows. A whole value goes on, unless a further value follows its number.
func valueEndAt(name string, start int, isWhole bool) int {
	name = name[:dateStart(name, start)]
	if removal := strings.Index(name[start:], ",~"); removal >= 0 { // Hydra writes ~key for one that it has removed.
		name = name[:start+removal]
	}
	first, rest, _ := strings.Cut(name[start:], "_")
	end := start + len(first)
	switch {
	case strings.ContainsAny(first[:min(1, len(first))], "[({"):
		return max(end, 1+strings.LastIndexAny(name, "])}"))
	case isWhole:
		if letters, _ := cutLetters(rest); syntaxOf(first) == fraction || isNumber(first) && letters != "" && hasDigit(rest) {
			return end
		}
		return len(name)
	case isNumber(first):
		return end
	}
	parts := appendWords(make([]part, 0, 8), name, start)
	for i := 1; i < len(parts) && isWord(parts[i].text); i++ {
		end = parts[i].end()
	}
	return end
}
