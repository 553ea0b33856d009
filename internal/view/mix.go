package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/glob"
	"github.com/collecth5/collect-h5/parse"
)

// maxSorts bounds a Mix where every file has a name of its own.
const maxSorts = 1000

// A Mix finds out whether the selected tables belong together. The zero value is empty.
type Mix struct {
	sorts []*Sort
	index map[sortKey]*Sort
	first sortKey

	kindsDiffer   bool
	columnsDiffer bool
	someUnasked   bool // a table was not asked for by the name of its file
}

// A Sort is the tables of one kind that have the same columns.
type Sort struct {
	Kind    string
	Columns []Field
	Tables  int

	example Run
}

type sortKey struct{ kind, columns string }

// Add counts a table that s has selected, and whose columns are fields.
func (m *Mix) Add(s *Selection, run Run, fields []Field) {
	key := sortKey{run.FileKind(), signature(fields)}
	if m.index == nil {
		m.index = map[sortKey]*Sort{}
		m.first = key
	}
	m.kindsDiffer = m.kindsDiffer || key.kind != m.first.kind
	m.columnsDiffer = m.columnsDiffer || key.columns != m.first.columns
	m.someUnasked = m.someUnasked || !s.AsksFor(run.Entry)

	if m.index[key] == nil && len(m.sorts) < maxSorts {
		m.index[key] = &Sort{Kind: key.kind, Columns: fields, example: run.Bare()}
		m.sorts = append(m.sorts, m.index[key])
	}
	if sort := m.index[key]; sort != nil {
		sort.Tables++
	}
}

// signature is the same for columns that differ only in the types of their numbers.
func signature(fields []Field) string {
	var b strings.Builder
	for _, f := range fields {
		b.WriteString(f.Name)
		if f.Kind == parse.Text {
			b.WriteByte(1)
		}
		b.WriteByte(0)
	}
	return b.String()
}

// CheckColumns fails with a [MixError] unless all tables have the same columns.
func (m *Mix) CheckColumns() error {
	if !m.columnsDiffer {
		return nil
	}
	return &MixError{Sorts: m.commonestFirst(), ColumnsDiffer: true}
}

// CheckKinds fails with a [MixError] if the tables are of several kinds, unless
// each was asked for by the name of its file.
func (m *Mix) CheckKinds() error {
	if !m.kindsDiffer || !m.someUnasked {
		return nil
	}
	return &MixError{Sorts: m.commonestFirst(), ColumnsDiffer: m.columnsDiffer}
}

func (m *Mix) commonestFirst() []*Sort {
	return slices.SortedStableFunc(slices.Values(m.sorts), func(a, b *Sort) int { return cmp.Compare(b.Tables, a.Tables) })
}

// A MixError says that the selected tables do not belong together.
type MixError struct {
	Sorts         []*Sort // the commonest first
	ColumnsDiffer bool
}

func (e *MixError) Error() string {
	if e.ColumnsDiffer {
		return "the selected tables differ in their columns"
	}
	return "the selected tables are of different kinds"
}

// Pick returns a name, and a condition or "", that select the tables of s without
// those of the other sorts. Failing that, they select one of them.
func (e *MixError) Pick(s *Sort) (name, condition string) {
	name = strings.ReplaceAll(escapeGlob(s.Kind), "#", "*")
	file := s.example.Name
	if IsPiece(s.example.Entry) {
		file = path.Dir(file)
	}
	if !glob.NewName(name).Matches(path.Base(file)) {
		name += "*" // The kind lacks the ending of a compressed file.
	}
	width := fmt.Sprint("columns=", len(s.Columns))
	piece := name + "/" + escapeGlob(path.Base(s.example.Name))
	folder := "/" + escapeGlob(path.Dir(file)) + "/" + name
	for _, try := range [][2]string{{name, ""}, {name, width}, {piece, ""}, {folder, ""}} {
		if e.picksOnly(s, try[0], try[1]) {
			return try[0], try[1]
		}
	}
	return "/" + escapeGlob(s.example.Name), ""
}

// picksOnly judges by one table of each sort.
func (e *MixError) picksOnly(wanted *Sort, name, condition string) bool {
	selection, err := Select([]string{name}, strings.Fields(condition))
	if err != nil {
		return false
	}
	for _, s := range e.Sorts {
		if selection.Takes(s.example.Entry) != (s == wanted) {
			return false
		}
	}
	return true
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace

// DescribeColumns gives the count of columns, and the first few names if there are any.
func (s *Sort) DescribeColumns() string {
	const shown = 8
	text := strconv.Itoa(len(s.Columns)) + " column"
	if len(s.Columns) > 1 {
		text += "s"
	}
	var names []string
	for _, f := range s.Columns[:min(len(s.Columns), shown)] {
		if f.Name != "" {
			names = append(names, f.Name)
		}
	}
	if len(names) == 0 {
		return text
	}
	if len(s.Columns) > shown {
		names = append(names, "…")
	}
	return text + " (" + strings.Join(names, ", ") + ")"
}
