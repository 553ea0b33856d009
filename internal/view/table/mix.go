package table

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/view"
)

// A MixError says that the selected tables do not belong together.
type MixError struct {
	Sorts         []*Sort // the commonest, in that order
	More          bool    // there are further sorts
	ColumnsDiffer bool
	Grouped       bool // their runs would be averaged
}

func (e *MixError) Error() string {
	if e.ColumnsDiffer {
		return "the selected tables differ in their columns"
	}
	return "the selected tables are of different kinds"
}

// A Sort is the tables of one kind that have the same columns.
type Sort struct {
	Tables int
	Pick   Pick

	kind    string
	columns []view.Field
	runs    []*run // each with only its tables of this sort
}

// maxSorts is how many sorts a MixError describes.
const maxSorts = 20

// checkMix fails with a [MixError] if the tables must have the same columns and do not. It
// also does for several kinds where nothing would show that, unless each was asked for.
func (s *selection) checkMix(ctx context.Context, runs []*run, sameColumns bool) error {
	columnsDiffer := !haveSameColumns(runs)
	var kindsDiffer, someUnasked bool
	for _, r := range runs {
		kindsDiffer = kindsDiffer || r.kind != runs[0].kind
		someUnasked = someUnasked || !r.asked
	}
	// Named numbers fit together whatever their names are, so only the kind keeps them apart.
	oneKind := s.query.OneKind || s.query.isGrouped() || runs[0].tables[0].layout.mayLack
	mixesKinds := oneKind && kindsDiffer && someUnasked && !slices.Contains(s.query.Over, NameColumn)
	mixesColumns := sameColumns && columnsDiffer
	if !mixesKinds && !mixesColumns {
		return nil
	}
	sorts := sortsOf(runs)
	mix := &MixError{Sorts: sorts[:min(len(sorts), maxSorts)], More: len(sorts) > maxSorts, ColumnsDiffer: columnsDiffer, Grouped: s.query.isGrouped()}
	return cmp.Or[error](s.findPicks(ctx, mix.Sorts), mix)
}

// sortsOf returns the commonest first.
func sortsOf(runs []*run) (sorts []*Sort) {
	for _, alike := range splitByColumns(runs) {
		ofKind := map[string]*Sort{}
		for _, r := range alike {
			if ofKind[r.kind] == nil {
				ofKind[r.kind] = &Sort{kind: r.kind, columns: r.tables[0].layout.fields}
				sorts = append(sorts, ofKind[r.kind])
			}
			sort := ofKind[r.kind]
			sort.runs = append(sort.runs, r)
			sort.Tables += len(r.tables)
		}
	}
	slices.SortStableFunc(sorts, func(a, b *Sort) int { return cmp.Compare(b.Tables, a.Tables) })
	return sorts
}

// kindOf returns the kind of the file that an entry came from, such as output_#_#.dat. A
// word in its name counts as a number if it is the value of a parameter.
func kindOf(entry view.Entry) string {
	name := cmp.Or(entry.Filename, entry.Name)
	for _, p := range entry.Params {
		if word, _ := p.Value.(string); word != "" {
			name = replaceWord(name, word, "0")
		}
	}
	return params.Kind(name)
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

// DescribeColumns gives the count of columns, and the first few names if there are any.
func (s *Sort) DescribeColumns() string {
	const shown = 8
	text := strconv.Itoa(len(s.columns)) + " column"
	if len(s.columns) != 1 {
		text += "s"
	}
	var names []string
	for _, f := range s.columns[:min(len(s.columns), shown)] {
		if f.Name != "" {
			names = append(names, f.Name)
		}
	}
	if len(names) == 0 {
		return text
	}
	if len(s.columns) > shown {
		names = append(names, "…")
	}
	return text + " (" + strings.Join(names, ", ") + ")"
}
