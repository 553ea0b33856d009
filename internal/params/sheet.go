package params

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/parse"
)

// A sheet is one file of a list, cut into cells, with what stands above its rows set apart.
type sheet struct {
	rows []parse.Line
	// names is the line or the comment that names the columns. It has no cells if there is none.
	names parse.Line
	// head has the lines above the rows as they were, but for comments.
	head string
}

// maxHead bounds the lines of titles, names and units.
const maxHead = 20

// readSheet takes a first line that repeats any of known for the names, even if no numbers show that.
func readSheet(file ListFile, known ...[]string) (s sheet, err error) {
	lines, err := parse.Cells(file.Text)
	if placed, is := errors.AsType[*parse.Error](err); is {
		return s, fmt.Errorf("%s:%d: %s", file.Path, placed.Line, placed.Reason)
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", file.Path, err)
	}
	var comments []parse.Line
	s.rows = lines[:0]
	for _, line := range lines {
		switch {
		case line.IsComment:
			comments = append(comments, line)
		case line.Cells == nil: // It names the separator.
			s.head += line.Text + line.End
		case countFilled(line.Cells) > 0:
			s.rows = append(s.rows, line)
		}
	}
	if len(s.rows) == 0 {
		return s, nil
	}

	closeUpTabs(s.rows)
	s.takeHead(known)
	for _, comment := range slices.Backward(comments) {
		if s.names.Cells == nil && len(s.rows) > 0 && comment.Number < s.rows[0].Number {
			s.takeNamesFrom(comment)
			break
		}
	}
	s.dropEmptyColumns()
	if len(s.rows) == 0 {
		return s, nil
	}
	return s, s.spellNumbersPlainly(file.Path)
}

func countFilled(cells []string) (filled int) {
	for _, cell := range cells {
		if cell != "" {
			filled++
		}
	}
	return filled
}

func isEmpty(cell string) bool { return cell == "" }

// closeUpTabs drops the empty cells between tabs that only line the values up, as differing widths show.
func closeUpTabs(lines []parse.Line) {
	last := lines[len(lines)-1]
	differs := func(l parse.Line) bool { return len(l.Cells) != len(last.Cells) && countFilled(l.Cells) > 1 }
	if !slices.ContainsFunc(lines, differs) {
		return
	}
	for i, line := range lines {
		if line.Separator == '\t' {
			lines[i].Cells = slices.DeleteFunc(line.Cells, isEmpty)
		}
	}
}

// isValue is true of a number, also with a decimal comma, and of a word that stands for one.
func isValue(cell string) bool {
	return isNumber(strings.Replace(withoutGroups(cell), ",", ".", 1)) || standsForNumber(cell) && isWord(cutSign(cell))
}

// takeHead takes titles, names and units from the top of the rows.
func (s *sheet) takeHead(known [][]string) {
	last := s.rows[len(s.rows)-1].Cells
	head := s.rows[:headLength(s.rows, last)]
	isKnown := func(names []string) bool {
		return slices.Equal(names, slices.DeleteFunc(slices.Clone(s.rows[0].Cells), isEmpty))
	}
	if len(head) == 0 && slices.ContainsFunc(known, isKnown) {
		head = s.rows[:1]
	}

	belowNames := 0
	for i, line := range head {
		if namesAll(line.Cells, last) && (s.names.Cells == nil || s.names.Number == head[i-1].Number && isTitle(s.names, line)) {
			s.names, belowNames = line, len(head)-i-1
		}
	}
	if belowNames > 1 { // Units take one line, so those are rows of words.
		head = head[:len(head)-belowNames]
	}
	// Lines that are neither names nor a title in one cell are rows, to be checked as such.
	if s.names.Cells == nil && slices.ContainsFunc(head, func(l parse.Line) bool { return countFilled(l.Cells) > 1 && l.Separator != ' ' }) {
		return
	}
	for _, line := range head {
		s.head += line.Text + line.End
	}
	repeatsNames := func(l parse.Line) bool { return slices.Equal(l.Cells, s.names.Cells) }
	s.rows = slices.DeleteFunc(s.rows[len(head):], repeatsNames)
}

// headLength returns the number of lines up to the last one of words, above the first that has numbers where the last row does.
func headLength(lines []parse.Line, last []string) (length int) {
	if !slices.ContainsFunc(last, isValue) {
		return 0
	}
	for i, line := range lines[:min(len(lines), maxHead)] {
		isRow := len(line.Cells) == len(last)
		isUnits := isRow && length > 0
		hasUnit := false
		for column, cell := range line.Cells[:min(len(line.Cells), len(last))] {
			isRow = isRow && (isValue(cell) || !isValue(last[column]))
			isUnits = isUnits && (cell == "1" || !isValue(cell)) // 1 is the unit of a pure number.
			hasUnit = hasUnit || isValue(last[column]) && cell != "" && looksLikeUnit(cell)
		}
		switch {
		case isRow, sharesWord(line, lines[i+1:min(len(lines), i+maxHead)]):
			return length
		case isUnits && hasUnit && length == i, !slices.ContainsFunc(line.Cells, isValue):
			length = i + 1
		}
	}
	return length
}

// sharesWord reports whether a line has a cell in common with one below that has values, as only a row does.
func sharesWord(line parse.Line, below []parse.Line) bool {
	for _, other := range below {
		if len(other.Cells) != len(line.Cells) || !slices.ContainsFunc(other.Cells, isValue) {
			continue
		}
		for column, cell := range line.Cells {
			if cell == other.Cells[column] && cell != "" && !isValue(cell) {
				return true
			}
		}
	}
	return false
}

// namesAll reports whether a line has a word above each value of a row. pandas and R give the first column none.
func namesAll(line, row []string) bool {
	for column, cell := range row {
		if cell != "" && (column >= len(line) || line[column] == "" && (column > 0 || len(row) == 1)) {
			return false
		}
	}
	return countFilled(line[min(len(row), len(line)):]) == 0 && !slices.ContainsFunc(line, isValue)
}

// isTitle tells, of two lines that could both name the columns, a title above names from names above units.
func isTitle(upper, lower parse.Line) bool {
	isProse := func(cell string) bool { return strings.Count(cell, " ") >= 2 }
	switch {
	case upper.Separator != lower.Separator || lower.Number > upper.Number+1:
		return true
	case slices.ContainsFunc(lower.Cells, func(cell string) bool { return cell != "" && looksLikeUnit(cell) }):
		return false
	}
	startsSentence := upper.Separator == ' ' && startsUpper(upper.Cells[0]) && len(upper.Cells[0]) > 1
	return startsSentence || countFilled(upper.Cells) < countFilled(lower.Cells) || slices.ContainsFunc(upper.Cells, isProse)
}

// looksLikeUnit is false for T, V and other letters that name parameters as often.
func looksLikeUnit(cell string) bool {
	return cell == "-" || cell == "K" || len(cell) > 1 && slices.Contains(units, cell) ||
		strings.ContainsAny(cell[:1], "[(") || strings.ContainsAny(cell, "/°%")
}

// takeNamesFrom takes the words of the comment above the rows, if it has one for each column.
func (s *sheet) takeNamesFrom(comment parse.Line) {
	isName := func(cell string) bool { return cell == "" || isIdentifier(cell) }
	if row := s.rows[0].Cells; countFilled(comment.Cells) == countFilled(row) && namesAll(comment.Cells, row) && all(comment.Cells, isName) {
		s.names = comment
	}
}

// dropEmptyColumns drops the columns that have neither a name nor a value, and a first one that only counts the rows.
func (s *sheet) dropEmptyColumns() {
	var isUsed []bool
	for _, line := range append(slices.Clip(s.rows), s.names) {
		for column, cell := range line.Cells {
			if column == len(isUsed) {
				isUsed = append(isUsed, false)
			}
			isUsed[column] = isUsed[column] || cell != ""
		}
	}
	if len(s.names.Cells) > 1 && s.names.Cells[0] == "" {
		isUsed[0] = false
	}
	if !slices.Contains(isUsed, false) {
		return
	}
	used := func(cells []string) []string {
		kept := cells[:0]
		for column, cell := range cells {
			if isUsed[column] {
				kept = append(kept, cell)
			}
		}
		return kept
	}
	for i := range s.rows {
		s.rows[i].Cells = used(s.rows[i].Cells)
	}
	s.names.Cells = used(s.names.Cells)
}

func all[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !holds(v) })
}
