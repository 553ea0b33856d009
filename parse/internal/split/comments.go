package split

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

var defaultComments = []string{"#", "%", "@", "!", "//"}

// commentMark returns the mark that text, which is not empty, starts with.
func (s *Splitter) commentMark(text []byte) string {
	if !s.startsComment[text[0]] || startsCellError(text) {
		return ""
	}
	for _, mark := range s.commentMarks {
		if HasPrefix(text, mark) && !s.startsMissing(text, mark) {
			return mark
		}
	}
	return ""
}

// startsMissing reports whether text starts with a field such as #NV, which
// Options.Missing names although it starts with a comment's mark.
func (s *Splitter) startsMissing(text []byte, mark string) bool {
	for _, word := range s.Options.Missing {
		if len(word) <= len(mark) || !HasPrefix(text, word) {
			continue
		}
		if rest := text[len(word):]; len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t,;|") {
			return true
		}
	}
	return false
}

// IsAside reports whether line is blank or a comment. Any other line has a field.
func (s *Splitter) IsAside(line []byte) bool {
	i := skipSpaces(line)
	return i == len(line) || s.commentMark(line[i:]) != ""
}

// Uncomment returns line without the comment marks and blanks at its start.
// A line that has no mark keeps its blanks.
func (s *Splitter) Uncomment(line []byte) []byte {
	for {
		text := line[SkipBlanks(line, 0):]
		if len(text) == 0 {
			return line
		}
		mark := s.commentMark(text)
		if mark == "" {
			return line
		}
		line = text[SkipBlanks(text, len(mark)):]
	}
}

// StartsComment reports whether text, which follows a number and a blank, is a comment.
func (s *Splitter) StartsComment(text []byte) bool { return len(text) > 0 && s.commentMark(text) != "" }

// MayStartComment reports whether a comment mark starts with c.
func (s *Splitter) MayStartComment(c byte) bool { return s.startsComment[c] }

// commentAfterNumber reports whether a comment starts at i, after a number
// that ends at end. Without a blank between them, "5%", "5!" and "1.#INF" are none.
func (s *Splitter) commentAfterNumber(end, i int) bool {
	mark := s.commentMark(s.Line[i:])
	return mark != "" && (i > end || s.Line[end-1] != '.' && (mark == "#" || len(s.Options.Comments) > 0))
}

// endOfWords returns where the text field at start ends. Such a field may hold
// comment marks, so one counts only after a blank, and in the line's last field
// or before another blank.
func (s *Splitter) endOfWords(start int, separator byte) int {
	line := s.Line
	end := len(line)
	if n := bytes.IndexByte(line[start:], separator); n >= 0 {
		end = start + n
	}
	for i := max(start, 1); i < end; i++ {
		if !isBlank[line[i-1]] {
			continue
		}
		mark := s.commentMark(line[i:])
		alone := i+len(mark) == len(line) || isBlank[line[i+len(mark)]]
		endsLastField := mark == "#" && end == len(line) && (alone || i == start)
		followsValue := mark != "" && alone && s.isValue(line[start:i])
		if endsLastField || followsValue {
			return i
		}
	}
	return end
}

// isValue reports whether text, less the blanks after it, is NaN, an infinity or missing.
func (s *Splitter) isValue(text []byte) bool {
	var n literal.Number
	text = text[:trimmedEnd(text, 0, len(text))]
	return n.ScanSpecial(text) || s.isMissing(text)
}
