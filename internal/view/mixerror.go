package view

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/glob"
)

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

// A Pick is the arguments that select some tables.
type Pick struct {
	Name      string
	Condition string // may be empty
}

// Pick returns what selects the tables of s without those of the other sorts.
// Failing that, it selects one of them.
func (e *MixError) Pick(s *Sort) Pick {
	example := s.example.Name
	file := example
	if IsPiece(s.example.Entry) {
		file = path.Dir(example)
	}
	kind := strings.ReplaceAll(escapeGlob(s.Kind), "#", "*")
	if !glob.NewName(kind).Matches(path.Base(file)) {
		kind += "*" // The kind lacks the ending of a compressed file.
	}
	simplestFirst := []Pick{
		{Name: kind},
		{Name: kind, Condition: fmt.Sprint("columns=", len(s.Columns))},
		{Name: kind + "/" + escapeGlob(path.Base(example))},   // the same piece of each file
		{Name: "/" + escapeGlob(path.Dir(file)) + "/" + kind}, // the files in one folder
	}
	for _, pick := range simplestFirst {
		if e.picksOnly(s, pick) {
			return pick
		}
	}
	return Pick{Name: "/" + escapeGlob(example)}
}

// picksOnly judges by one table of each sort.
func (e *MixError) picksOnly(wanted *Sort, pick Pick) bool {
	selection, err := Select([]string{pick.Name}, strings.Fields(pick.Condition))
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
