package view

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/parse"
)

// maxSorts bounds a Mix where every file has a name of its own.
const maxSorts = 1000

// A Mix finds out whether the selected tables belong together. The zero value is empty.
type Mix struct {
	// By has the parameters that keep runs apart in the result, or is empty if all do.
	By []string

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
	key := sortKey{m.kindOf(run), signature(fields)}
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

// kindOf returns the kind of the file that a run came from, such as output_#_#.dat. A
// word in its name counts as a number if it is the value of a parameter in m.By.
func (m *Mix) kindOf(run Run) string {
	name := cmp.Or(run.Filename, run.Name)
	for _, p := range run.Params {
		if word, _ := p.Value.(string); word != "" && m.keepsApart(p.Name) {
			name = replaceWord(name, word, "0")
		}
	}
	return params.Kind(name)
}

func (m *Mix) keepsApart(param string) bool {
	isParam := func(by string) bool { return slices.Contains(params.StoredNames(by), param) }
	return len(m.By) == 0 || slices.ContainsFunc(m.By, isParam)
}

// replaceWord replaces the last occurrence of word that is no part of a longer one.
func replaceWord(text, word, with string) string {
	for start := strings.LastIndex(text, word); start >= 0; start = strings.LastIndex(text[:start], word) {
		before, after := text[:start], text[start+len(word):]
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if !unicode.IsLetter(last) && !unicode.IsLetter(next) {
			return before + with + after
		}
	}
	return text
}

// signature is the same for columns that differ only in the types of their numbers.
func signature(fields []Field) string {
	var b strings.Builder
	for _, f := range fields {
		b.WriteString(f.Name)
		if f.Kind == parse.Text {
			b.WriteString("\x00text")
		}
		b.WriteString("\x00\x00")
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
