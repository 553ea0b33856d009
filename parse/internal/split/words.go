package split

import "bytes"

// Most of a log is ordinary words, and the shortcuts here pass them by the rules for numbers.

// inOrdinaryWord marks the bytes that no rule looks for inside a word.
var inOrdinaryWord = func() (marks [256]bool) {
	for c := byte('!'); c <= '~'; c++ {
		marks[c] = !bytes.Contains([]byte(`"()[]*=:;`), []byte{c})
	}
	return marks
}()

// skipOrdinaryWord returns where the ordinary word at start ends, which is there
// if it is none. Such a word starts with a letter, ends at a blank, and is sure to
// be neither a value, nor a part of one, nor a label.
func (s *Splitter) skipOrdinaryWord(line []byte, start int) int {
	if first := line[start]; (first|0x20)-'a' > 'z'-'a' || s.startsComment[first] || len(s.Options.Missing) > 0 {
		return start
	}
	end := start + 1
	for end < len(line) && inOrdinaryWord[line[end]] {
		end++
	}
	if end < len(line) && !isBlank[line[end]] || mayBeInValue(line[start:end]) {
		return start
	}
	return end
}

// mayBeInValue reports whether a word starts as NaN, an infinity, a missing value
// or the imaginary unit does. It must start with a letter.
func mayBeInValue(word []byte) bool {
	if first := word[0] | 0x20; first != 'i' && first != 'n' {
		return false
	}
	var lower [3]byte
	for i := range min(len(word), len(lower)) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:]) {
	case "inf", "nan", "n/a", "na\x00", "i\x00\x00":
		return true
	}
	return false
}

// HasOnlyWords is a shortcut for [Splitter.Split] at a separator. It reports
// whether each field of line is sure to be a word, since it starts with an ordinary one.
func (s *Splitter) HasOnlyWords(line []byte, separator byte) bool {
	for field := range bytes.SplitSeq(line, []byte{separator}) {
		start := SkipBlanks(field, 0)
		if start == len(field) || s.skipOrdinaryWord(field, start) == start {
			return false
		}
	}
	return true
}
