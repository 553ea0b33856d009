package params

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A sheet is one file of a list, split into rows whose values have no names yet.
type sheet struct {
	rows        []Row    // the first may turn out to be a header line
	firstFields []string // of the first row, as written
	comment     string   // the last one above the rows, without its mark
	commentLine int
}

func readSheet(file ListFile) (sheet, error) {
	if before, _, found := bytes.Cut(file.Text, []byte{0}); found {
		line := 1 + bytes.Count(before, []byte("\n"))
		return sheet{}, fmt.Errorf("%s:%d: a NUL byte; a parameter list is plain UTF-8 text", file.Path, line)
	}
	text := strings.TrimPrefix(string(file.Text), "\ufeff")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}

	s := sheet{rows: make([]Row, 0, strings.Count(text, "\n")+1)}
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		row := Row{File: file.Path, Line: number}
		row.Text, row.crlf = strings.CutSuffix(line, "\r")
		if err := s.addLine(row); err != nil {
			return sheet{}, fmt.Errorf("%s: %w", row.place(), err)
		}
	}
	return s, nil
}

// addLine gives row its values and adds it, unless its line is blank or a comment.
func (s *sheet) addLine(row Row) error {
	content := strings.TrimSpace(row.Text)
	if content == "" {
		return nil
	}
	if content[0] == '#' {
		if len(s.rows) == 0 {
			s.comment = strings.TrimLeft(content, "# \t")
			s.commentLine = row.Line
		}
		return nil
	}

	fields, err := splitFields(content)
	if err != nil {
		return err
	}
	row.Params = make([]attr.Attr, len(fields))
	for i, text := range fields {
		row.Params[i].Value = Parse(text)
	}
	if len(s.rows) == 0 {
		s.firstFields = fields
	} else {
		row.displaced = row.Line != s.rows[0].Line+len(s.rows)
	}
	s.rows = append(s.rows, row)
	return nil
}

// startsWithHeader reports whether the first row has only words, above a column of numbers.
func (s *sheet) startsWithHeader() bool {
	isValue := func(text string) bool { return isNumber(text) || strings.EqualFold(cutSign(text), "inf") }
	below := s.rows[1:]
	if len(below) == 0 || slices.ContainsFunc(s.firstFields, isValue) {
		return false
	}
	for column := range s.firstFields {
		hasNumber := func(row Row) bool { return column < len(row.Params) && isNumber(spelling(row.Params[column].Value)) }
		if all(below, hasNumber) {
			return true
		}
	}
	return false
}

// namesInComment returns the words of the comment above the rows, if it has one for each column.
func (s *sheet) namesInComment() []string {
	words, err := splitFields(s.comment)
	if err != nil || len(words) != len(s.firstFields) || !all(words, isIdentifier) {
		return nil
	}
	return words
}

func all[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !holds(v) })
}

// splitFields splits a line at tabs, or else at commas, or else at spaces.
func splitFields(line string) ([]string, error) {
	if !strings.Contains(line, `"`) {
		line = withoutComment(line)
	}
	candidates := "\t,"
	if strings.Contains(line, ",\t") {
		candidates = "," // the tabs only line the values up
	}
	for _, separator := range candidates {
		if !strings.ContainsRune(line, separator) {
			continue
		}
		// Spaces may separate too: "8 1,2,3" has two values, and "6 1<tab>2" three.
		fields, err := splitAt(line, separator)
		if err == nil && len(fields) > 1 && !slices.ContainsFunc(fields, startsWithLoneNumber) {
			return fields, nil
		}
	}
	return splitAt(strings.ReplaceAll(line, "\t", " "), ' ')
}

func withoutComment(line string) string {
	line, _, _ = strings.Cut(line, " #")
	line, _, _ = strings.Cut(line, "\t#")
	return strings.TrimSpace(line)
}

func startsWithLoneNumber(field string) bool {
	first, _, more := strings.Cut(field, " ")
	return more && isNumber(first)
}

func splitAt(line string, separator rune) ([]string, error) {
	if strings.Contains(line, `"`) {
		return splitQuoted(line, separator)
	}
	fields := trimEach(strings.Split(line, string(separator)))
	if separator != ',' { // a row of blanks is one separator
		fields = slices.DeleteFunc(fields, func(field string) bool { return field == "" })
	}
	return fields, nil
}

func splitQuoted(line string, separator rune) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = separator
	reader.TrimLeadingSpace = true
	fields, err := reader.Read()
	if err != nil {
		return nil, errors.New("a quotation mark is not closed, or stands inside a value")
	}
	return trimEach(fields), nil
}

func trimEach(fields []string) []string {
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields
}
