package names

import (
	"bytes"
	"slices"
	"strconv"
	"unicode"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// cutNames cuts text into f.pieces, and reports whether they can be the names of the columns.
func (f *Finder) cutNames(text []byte, t Table) bool {
	if len(text) == 0 || bytes.Contains(text, []byte(" = ")) || bytes.HasSuffix(bytes.TrimSpace(text), []byte("[")) {
		return false
	}
	own := string(rune(t.Separator))
	for i, separator := range [...]string{own, ",", "\t", ";", "|", "  ", " "} {
		worthTrying := separator == own || separator == " " || bytes.Contains(text, []byte(separator))
		if separator[0] == split.ByWidths || !worthTrying || i > 0 && separator == own {
			continue
		}
		f.cutAt(text, separator)
		f.pieces = tidy(f.pieces, t)
		if len(f.pieces) == t.Cols && areNames(f.pieces) {
			f.cutBy = separator[0]
			f.atSpaces = separator == " " && isSpacedLikeProse(text)
			return true
		}
		if len(f.pieces) == t.Cols && separator == own && own != " " {
			return false // it is rather a damaged row
		}
	}
	return false
}

// isSpacedLikeProse reports whether most words of text have a single space between them.
func isSpacedLikeProse(text []byte) bool {
	single, wide := 0, 0
	for i := 1; i < len(text)-1; i++ {
		switch {
		case !split.IsBlank(text[i]) || split.IsBlank(text[i-1]):
		case text[i] == ' ' && !split.IsBlank(text[i+1]) && text[i-1] != '"' && text[i-1] != '}':
			single++
		default:
			wide++
		}
	}
	return single >= wide
}

// bare returns line without what surrounds its names, and whether a label said that they are names.
func (f *Finder) bare(line []byte) (text []byte, labelled bool) {
	if split.HasPrefix(line, "@") { // a command for a plotting program
		return nil, false
	}
	if bytes.Contains(line, []byte(split.NoBreakSpace)) {
		line = bytes.ReplaceAll(line, []byte(split.NoBreakSpace), []byte(" "))
	}
	text, labelled = cutLabel(f.Split.Uncomment(line))
	return withoutBrackets(f.withoutRemark(text)), labelled
}

// cutLabel turns "columns: x y" and "ITEM: ATOMS x y" into "x y".
func cutLabel(line []byte) (rest []byte, found bool) {
	word, rest, found := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
	label, hasColon := bytes.CutSuffix(word, []byte(":"))
	isLabel := literal.IsAnyOf(label, "columns", "cols", "fields", "format", "variables") ||
		hasColon && literal.IsAnyOf(label, "names", "legend", "header", "labels")
	if found && isLabel {
		return bytes.TrimPrefix(rest, []byte("=")), true
	}
	section, rest, found := bytes.Cut(rest, []byte(" "))
	if found && hasColon && isCapitals(label) && isCapitals(section) && bytes.ContainsFunc(rest, unicode.IsLower) && !message.IsComplaint(line) {
		return rest, true
	}
	return line, false
}

// withoutRemark turns "x y # in SI" into "x y". A mark that follows "atom" in
// "atom # x y" is cut too, which leaves too few names, and so none.
func (f *Finder) withoutRemark(text []byte) []byte {
	for i := 1; i < len(text)-1; i++ {
		isMark := text[i] == '#' || text[i] == '!' || split.HasPrefix(text[i:], "//")
		if isMark && text[i-1] == ' ' && f.Split.IsAside(text[i:]) && bytes.Count(text[:i], []byte(`"`))%2 == 0 {
			if remark := f.Split.Uncomment(text[i:]); len(remark) > 0 && split.IsBlank(text[len(text)-len(remark)-1]) {
				return text[:i]
			}
		}
	}
	return text
}

// withoutBrackets turns "(x y)" into "x y", but leaves "(s) (m)" alone.
func withoutBrackets(text []byte) []byte {
	trimmed := bytes.TrimSpace(text)
	if !split.IsBracketed(trimmed) {
		return text
	}
	inner := trimmed[1 : len(trimmed)-1]
	closing, opening := bytes.IndexAny(inner, ")]"), bytes.IndexAny(inner, "([")
	if closing >= 0 && (opening < 0 || closing < opening) || !bytes.ContainsAny(inner, " ,\t") {
		return text
	}
	return inner
}

// cutAt cuts line into f.pieces at each separator outside quotes and braces. A
// separator made of spaces stands for any run of blanks that holds it.
func (f *Finder) cutAt(line []byte, separator string) {
	const maxPieces = 3 * split.MaxColumns // a name may come with its unit
	f.pieces = f.pieces[:0]
	atBlanks := separator[0] == ' '
	start := 0
	endPiece := func(end int) {
		if piece := bytes.TrimSpace(line[start:end]); len(piece) > 0 || !atBlanks {
			f.pieces = append(f.pieces, piece)
		}
		start = end + 1
	}
	quoted := false
	braces := 0
	for i, c := range line {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{':
			braces++
		case c == '}' && braces > 0:
			braces--
		case braces == 0 && (c == separator[0] && split.HasPrefix(line[i:], separator) || atBlanks && c == '\t'):
			endPiece(i)
		}
		if len(f.pieces) > maxPieces {
			return
		}
	}
	endPiece(len(line))
}

// tidy removes from names what is no part of a name.
func tidy(names [][]byte, t Table) [][]byte {
	if len(names) == t.Cols+1 && len(names[t.Cols]) == 0 {
		names = names[:t.Cols]
	}
	if len(names) == t.Cols+1 && isMark(names[0]) {
		names = names[1:]
	}
	if len(names) > t.Cols {
		names = joinUnits(names)
	}
	if len(names) == t.Cols-1 && t.Cols > 1 && isQuoted(names[0]) && t.RowNames {
		names = slices.Insert(names, 0, nil) // R's row names have no heading
	}
	for i, name := range names {
		if isQuoted(name) || isEnclosed(name, '{', '}') || isEnclosed(name, '\'', '\'') {
			names[i] = name[1 : len(name)-1]
		} else {
			names[i] = withoutOrdinal(name, i+1)
		}
	}
	return names
}

// isMark reports whether name is a sign such as "*" or "$", which says what kind of line it starts.
func isMark(name []byte) bool { return len(name) == 1 && bytes.ContainsAny(name, `*$&;:>|\'~`) }

// joinUnits makes one name of "E" and "(eV)". All names are slices of one line.
func joinUnits(names [][]byte) [][]byte {
	joined := names[:1]
	for _, name := range names[1:] {
		last := joined[len(joined)-1]
		if !split.IsBracketed(name) || len(last) == 0 {
			joined = append(joined, name)
			continue
		}
		distance := cap(last) - cap(name)
		joined[len(joined)-1] = last[:distance+len(name)]
	}
	return joined
}

func isQuoted(name []byte) bool { return isEnclosed(name, '"', '"') }

func isEnclosed(name []byte, opening, closing byte) bool {
	return len(name) > 1 && name[0] == opening && name[len(name)-1] == closing
}

// withoutOrdinal turns "[2]=dt" and "2:dt" into "dt".
func withoutOrdinal(name []byte, ordinal int) []byte {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(ordinal), 10)
	rest, found := bytes.CutPrefix(bytes.TrimPrefix(name, []byte("[")), digits)
	for _, mark := range [...]string{"]=", ":"} {
		if found && len(rest) > len(mark) && split.HasPrefix(rest, mark) {
			return rest[len(mark):]
		}
	}
	return name
}
