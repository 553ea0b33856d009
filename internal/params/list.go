package params

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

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
	if err := l.readFiles(files, names); err != nil {
		return nil, err
	}
	if len(l.rows) == 0 {
		return nil, fmt.Errorf("%s: the parameter list has no rows", files[0].Path)
	}

	if len(names) > 0 {
		if err := l.setNames(names); err != nil {
			return nil, fmt.Errorf("--param-names: %w", err)
		}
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
	for column := range l.names {
		l.finishColumn(column)
	}
	return l, nil
}

// readFiles gathers the rows, and unless names are given, the names that the files agree on.
func (l *List) readFiles(files []ListFile, given []string) error {
	var earlierNames []string
	for _, file := range files {
		s, err := readSheet(file)
		if err != nil {
			return err
		}
		names, line := l.addSheet(s, given)
		if names == nil || len(given) > 0 {
			continue
		}
		if earlierNames != nil && !slices.Equal(names, earlierNames) {
			return fmt.Errorf("%s:%d: the columns are %q here, but %q in the list before", file.Path, line, names, earlierNames)
		}
		if err := l.setNames(names); err != nil {
			return fmt.Errorf("%s:%d: %w; --param-names can name the columns", file.Path, line, err)
		}
		earlierNames = names
	}
	return nil
}

// addSheet appends a file's rows. It returns the column names that the file
// states in its first row or in a comment, if any, and their line.
func (l *List) addSheet(s sheet, given []string) (names []string, line int) {
	if len(s.rows) == 0 {
		return nil, 0
	}
	repeatsNames := slices.Equal(s.firstFields, given) || slices.Equal(s.firstFields, l.names)
	if !repeatsNames && !s.startsWithHeader() {
		l.addRows(s.rows)
		return s.namesInComment(), s.commentLine
	}
	if l.header == "" {
		l.header = s.rows[0].lineWithEnd()
	}
	l.addRows(s.rows[1:])
	return s.firstFields, s.rows[0].Line
}

// addRows takes rows over. Most lists are one file, whose rows then need no copy.
func (l *List) addRows(rows []Row) {
	if len(l.rows) == 0 {
		l.rows = rows
	} else {
		l.rows = append(l.rows, rows...)
	}
}

func (l *List) setNames(names []string) error {
	l.names = nil
	l.named = true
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

// finishColumn names a column's values, and makes the 1 of "0.5, 1, 1.5" a float too.
func (l *List) finishColumn(column int) {
	hasFloats := slices.ContainsFunc(l.rows, func(row Row) bool {
		_, isFloat := row.Params[column].Value.(float64)
		return isFloat
	})
	for _, row := range l.rows {
		p := &row.Params[column]
		p.Name = l.names[column]
		n, isInteger := p.Value.(int64)
		if isInteger && hasFloats && attr.Equal(n, float64(n)) {
			p.Value = float64(n)
		}
	}
}

// hasColumnFor reports whether any of a pattern's fields is named like a column.
func (l *List) hasColumnFor(fields []field) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return slices.Contains(l.names, f.name) })
}

// namedAfter returns a copy of l whose first columns have the fields' names.
func (l *List) namedAfter(fields []field) *List {
	renamed := *l
	renamed.names = slices.Clone(l.names)
	column := 0
	for _, f := range fields {
		if column < len(renamed.names) && !slices.Contains(renamed.names, f.name) {
			renamed.names[column] = f.name
			column++
		}
	}
	renamed.rows = slices.Clone(l.rows)
	for i := range renamed.rows {
		params := slices.Clone(l.rows[i].Params)
		for column := range params {
			params[column].Name = renamed.names[column]
		}
		renamed.rows[i].Params = params
	}
	return &renamed
}
