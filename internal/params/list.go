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

// Row is one run that a list asks for.
type Row struct {
	File   string
	Line   int
	Text   string // the line as it was, without its end
	Params []attr.Attr
	// Number counts the rows of all files from 1, as {#} does, and Numbered
	// means that results are named by it. Only [Tally.Missing] sets them.
	Number   int
	Numbered bool

	crlf      bool
	displaced bool // a comment or blank line lies between the list's first row and this one
}

// List is a sweep's parameter list.
type List struct {
	names  []string
	named  bool   // the names are the user's, not p1, p2, …
	header string // the line of names, with its end, unless it was a comment
	rows   []Row
}

// LoadList reads a list from its files, in order. Its columns are called names,
// or else what its header line says, or else p1, p2, …. Without files the list is nil.
func LoadList(files []ListFile, names []string) (*List, error) {
	if len(files) == 0 {
		if len(names) > 0 {
			return nil, errors.New("--param-names names the columns of --params, which is not given")
		}
		return nil, nil
	}
	l := &List{}
	var own []string // the names that the files give
	for _, f := range files {
		header, line, err := l.read(f, names)
		if err != nil {
			return nil, err
		}
		if header != nil && own != nil && !slices.Equal(header, own) {
			return nil, fmt.Errorf("%s:%d: the columns are %q here, but %q in the list before", f.Path, line, header, own)
		}
		if header != nil && len(names) == 0 {
			if err := l.setNames(header); err != nil {
				return nil, fmt.Errorf("%s:%d: %w; --param-names can name the columns", f.Path, line, err)
			}
			own = header
		}
	}
	if len(l.rows) == 0 {
		return nil, fmt.Errorf("%s: the parameter list has no rows", files[0].Path)
	}
	if err := l.setNames(names); err != nil {
		return nil, fmt.Errorf("--param-names: %w", err)
	}
	if !l.named {
		for i := range l.rows[0].Params {
			l.names = append(l.names, positional(i+1))
		}
	}
	for _, row := range l.rows {
		if len(row.Params) != len(l.names) {
			return nil, fmt.Errorf("%s:%d: %d values, but the list has %d columns (%s)",
				row.File, row.Line, len(row.Params), len(l.names), strings.Join(l.names, ", "))
		}
	}
	for c := range l.names {
		l.finishColumn(c)
	}
	return l, nil
}

func (l *List) setNames(names []string) error {
	if len(names) == 0 {
		return nil
	}
	l.names, l.named = nil, true
	for _, name := range names {
		name = strings.TrimSpace(name)
		if err := checkName(name); err != nil {
			return err
		}
		if slices.Contains(l.names, safeName(name)) {
			return fmt.Errorf("two columns are called %q", name)
		}
		l.names = append(l.names, safeName(name))
	}
	return nil
}

// read appends a file's rows, and returns the names in its header line, if it has one.
func (l *List) read(f ListFile, given []string) (header []string, headerLine int, err error) {
	if i := bytes.IndexByte(f.Text, 0); i >= 0 {
		return nil, 0, fmt.Errorf("%s:%d: a NUL byte; a parameter list is plain UTF-8 text", f.Path, 1+bytes.Count(f.Text[:i], []byte("\n")))
	}
	text := strings.TrimPrefix(string(f.Text), "\ufeff")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var rows []Row
	var first []string
	comment, n := "", 0
	for line := range strings.SplitSeq(text, "\n") {
		n++
		line, crlf := strings.CutSuffix(line, "\r")
		content := strings.TrimSpace(line)
		if content == "" || content[0] == '#' {
			if content != "" && rows == nil {
				comment, headerLine = strings.TrimLeft(content, "# \t"), n
			}
			continue
		}
		fields, err := splitFields(content)
		if err != nil {
			return nil, 0, fmt.Errorf("%s:%d: %w", f.Path, n, err)
		}
		row := Row{File: f.Path, Line: n, Text: line, Params: make([]attr.Attr, len(fields)), crlf: crlf}
		for i, s := range fields {
			row.Params[i].Value = Parse(s)
		}
		if rows == nil {
			first = fields
		} else {
			row.displaced = n-rows[0].Line != len(rows)
		}
		rows = append(rows, row)
	}
	if rows == nil {
		return nil, 0, nil
	}
	if slices.Equal(first, given) || slices.Equal(first, l.names) || isHeader(first, rows[1:]) {
		header, headerLine = first, rows[0].Line
		if l.header == "" {
			l.header = rows[0].Text + rows[0].end()
		}
		rows = rows[1:]
	} else if words, err := splitFields(comment); err == nil && len(words) == len(first) && all(words, isIdentifier) {
		header = words
	}
	l.rows = append(l.rows, rows...)
	return header, headerLine, nil
}

// isHeader reports whether a first line has only words, above a column of numbers.
func isHeader(first []string, below []Row) bool {
	if slices.ContainsFunc(first, func(s string) bool { return isNumber(s) || strings.EqualFold(cutSign(s), "inf") }) {
		return false
	}
	for c := range first {
		if len(below) > 0 && all(below, func(r Row) bool { return c < len(r.Params) && isNumber(spelling(r.Params[c].Value)) }) {
			return true
		}
	}
	return false
}

func all[T any](s []T, f func(T) bool) bool {
	return !slices.ContainsFunc(s, func(v T) bool { return !f(v) })
}

// splitFields splits a line at tabs, or else at commas, or else at spaces.
func splitFields(line string) ([]string, error) {
	if !strings.Contains(line, `"`) {
		for _, mark := range []string{" #", "\t#"} {
			line, _, _ = strings.Cut(line, mark)
		}
		line = strings.TrimSpace(line)
	}
	separators := "\t, "
	if strings.Contains(line, ",\t") {
		separators = ", "
	}
	for _, separator := range separators {
		if separator != ' ' && !strings.ContainsRune(line, separator) {
			continue
		}
		fields, err := splitAt(line, separator)
		// "8 1,2,3" has two values, and "6 1<tab>2" three.
		if separator == ' ' || err == nil && len(fields) > 1 && !slices.ContainsFunc(fields, startsWithLoneNumber) {
			return fields, err
		}
	}
	return nil, nil
}

func startsWithLoneNumber(field string) bool {
	first, _, more := strings.Cut(field, " ")
	return more && isNumber(first)
}

func splitAt(line string, separator rune) ([]string, error) {
	if separator == ' ' {
		line = strings.ReplaceAll(line, "\t", " ")
	}
	var fields []string
	if strings.Contains(line, `"`) {
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.TrimLeadingSpace = separator, true
		var err error
		if fields, err = r.Read(); err != nil {
			return nil, errors.New("a quotation mark is not closed, or stands inside a value")
		}
	} else if fields = strings.Split(line, string(separator)); separator != ',' {
		fields = slices.DeleteFunc(fields, func(s string) bool { return strings.TrimSpace(s) == "" })
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields, nil
}

// finishColumn names a column's values, and makes the 1 of "0.5, 1, 1.5" a float too.
func (l *List) finishColumn(c int) {
	floats := slices.ContainsFunc(l.rows, func(r Row) bool { _, ok := r.Params[c].Value.(float64); return ok })
	for _, row := range l.rows {
		p := &row.Params[c]
		p.Name = l.names[c]
		if n, ok := p.Value.(int64); ok && floats && attr.Equal(n, float64(n)) {
			p.Value = float64(n)
		}
	}
}

func (r Row) end() string {
	if r.crlf {
		return "\r\n"
	}
	return "\n"
}

// String shows the row and its place to a user.
func (r Row) String() string {
	s := r.place() + ": " + strings.Join(strings.Fields(r.Text), " ")
	if r.Numbered {
		s += fmt.Sprintf("   ({#} = %d)", r.Number)
	}
	return s
}

// KeepNumbers is the caution that goes with missing rows that are Numbered.
const KeepNumbers = "When you run these again, their results must keep these numbers: GNU parallel's {#} would count from 1 anew."

func (r Row) place() string { return fmt.Sprintf("%s:%d", r.File, r.Line) }
