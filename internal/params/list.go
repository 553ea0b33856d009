package params

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// List is a sweep's parameter list.
type List struct {
	names  []string
	named  bool   // the names are the user's, not p1, p2, …
	header string // the lines above the rows, with their ends, but for comments
	rows   []Row
}

// LoadList reads a list from its files, in order. Its columns are called names,
// or else what its header line says, or else p1, p2, …. Without files the list is nil.
func LoadList(files []ListFile, names []string) (*List, error) {
	if len(files) == 0 {
		if len(names) > 0 {
			return nil, fmt.Errorf("%v names the columns of %v, which is not given", flagname.ParamNames, flagname.Params)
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
			return nil, fmt.Errorf("%v: %w", flagname.ParamNames, err)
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
		s, err := readSheet(file, given, earlierNames)
		if err != nil {
			return err
		}
		l.addSheet(file.Path, s)
		names, line := s.names.Cells, s.names.Number
		if len(names) == 0 || len(given) > 0 {
			continue
		}
		if earlierNames != nil && !slices.Equal(names, earlierNames) {
			return fmt.Errorf("%s:%d: the columns are %q here, but %q in the list before", file.Path, line, names, earlierNames)
		}
		if err := l.setNames(names); err != nil {
			return fmt.Errorf("%s:%d: %w; %v can name the columns", file.Path, line, err, flagname.ParamNames)
		}
		earlierNames = names
	}
	return nil
}

// addSheet appends a file's rows, whose values are still the texts of their cells.
func (l *List) addSheet(path string, s sheet) {
	l.header = cmp.Or(l.header, s.head)
	if len(s.rows) == 0 {
		return
	}
	l.rows = slices.Grow(l.rows, len(s.rows))
	for i, line := range s.rows {
		row := Row{File: path, Line: line.Number, Text: line.Text, crlf: line.End == "\r\n", displaced: line.Number != s.rows[0].Number+i}
		row.Params = make([]attr.Attr, len(line.Cells))
		for column, cell := range line.Cells {
			row.Params[column].Value = cell
		}
		l.rows = append(l.rows, row)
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

// finishColumn names a column's values, and gives them one type: the 1 of
// "0.5, 1, 1.5" is a float too, and the 1234e8 of "9f3cab, 1234e8" a text.
func (l *List) finishColumn(column int) {
	var facts placeFacts
	for _, row := range l.rows {
		facts.learnType(attr.Format(row.Params[column].Value))
	}
	for _, row := range l.rows {
		p := &row.Params[column]
		p.Name = l.names[column]
		p.Value = facts.typed(attr.Format(p.Value))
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
