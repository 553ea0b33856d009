package table

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/view"
)

// A Pick is the names that select some tables, in place of those that the user gave, and
// conditions to add.
type Pick struct{ Names, Conditions []string }

// A trial finds out whether a pick takes all tables of a sort, and no others.
type trial struct {
	Pick
	selection *view.Selection
	failed    bool
}

// findPicks tries some picks for each sort on the whole collection, and keeps the simplest that is right.
func (s *selection) findPicks(ctx context.Context, sorts []*Sort) error {
	sortOf := map[string]*Sort{}
	mayCome := map[string]bool{} // They would be passed over again.
	for _, in := range s.copies {
		mayCome[in.Name] = true
	}
	trials := map[*Sort][]*trial{}
	unchosenOf := map[string][]*Sort{}
	for _, sort := range sorts {
		for _, r := range sort.runs {
			for _, in := range r.tables {
				sortOf[in.Name] = sort
			}
			for _, in := range r.inputs {
				unchosenOf[in.Name] = append(unchosenOf[in.Name], sort)
			}
		}
		for _, pick := range sort.picks(sorts) {
			if selection, err := view.Select(pick.Names, pick.Conditions); err == nil {
				trials[sort] = append(trials[sort], &trial{Pick: pick, selection: selection})
			}
		}
	}

	everything, err := view.Select(nil, s.stored)
	if err != nil {
		return err
	}
	err = s.collection.Walk(ctx, everything, func(entry view.Entry, err error) error {
		own := sortOf[entry.Name]
		if err != nil || own == nil && (!isTable(entry.Entry) || mayCome[entry.Name]) {
			return nil // Damage outside the selection is not this command's concern.
		}
		for _, sort := range sorts {
			if own == nil && slices.Contains(unchosenOf[entry.Name], sort) {
				continue
			}
			for _, t := range trials[sort] {
				t.failed = t.failed || t.selection.Takes(entry.Entry) != (own == sort)
			}
		}
		return nil
	})
	for _, sort := range sorts {
		sort.Pick = sort.everyName()
		if i := slices.IndexFunc(trials[sort], func(t *trial) bool { return !t.failed }); i >= 0 {
			sort.Pick = trials[sort][i].Pick
		}
	}
	return err
}

// picks returns those that are worth a try, the simplest first.
func (s *Sort) picks(all []*Sort) (picks []Pick) {
	kind := globFor(s.kind)
	names := [][]string{{kind}, {kind + "*"}} // The kind lacks the ending of a compressed file.
	if first := s.runs[0].tables[0]; first.block != noBlock {
		names = append(names, []string{kind + "/" + path.Base(first.Name)})
	}
	names = append(names, s.pathGlobs())
	byCount := []string{fmt.Sprint("columns=", len(s.columns))}
	for _, conditions := range [][]string{nil, byCount, s.columnConditions(all)} {
		for _, globs := range names {
			picks = append(picks, Pick{globs, conditions})
		}
	}
	return picks
}

// pathGlobs returns a glob for the whole paths of each depth, as narrow as it can simply be.
func (s *Sort) pathGlobs() (globs []string) {
	var patterns [][]string
	for _, in := range tablesOf(s.runs) {
		parts := strings.Split(in.Name, "/")
		i := slices.IndexFunc(patterns, func(pattern []string) bool { return len(pattern) == len(parts) })
		if i < 0 {
			patterns = append(patterns, parts)
			continue
		}
		for j, part := range parts {
			patterns[i][j] = widen(patterns[i][j], part)
		}
	}
	for _, pattern := range patterns {
		globs = append(globs, "/"+globFor(strings.Join(pattern, "/")))
	}
	return globs
}

// widen returns a name or a kind that stands for both.
func widen(pattern, name string) string {
	switch kind := params.Kind(name); {
	case pattern == name:
		return name
	case params.Kind(pattern) == kind:
		return kind
	}
	return "#"
}

// columnConditions tell s from each other sort of its kind by a column that only one of the two has.
func (s *Sort) columnConditions(all []*Sort) (conditions []string) {
	onlyIn := func(a, b *Sort) string {
		for _, f := range a.columns {
			if f.Name != "" && !slices.ContainsFunc(b.columns, func(other view.Field) bool { return other.Name == f.Name }) {
				return quoteValue(f.Name)
			}
		}
		return ""
	}
	for _, other := range all {
		own, foreign := onlyIn(s, other), onlyIn(other, s)
		switch {
		case other.kind != s.kind:
		case own != "":
			conditions = append(conditions, "column="+own)
		case foreign != "":
			conditions = append(conditions, "column!="+foreign)
		case len(other.columns) != len(s.columns):
			conditions = append(conditions, "columns="+strconv.Itoa(len(s.columns)))
		}
	}
	slices.Sort(conditions)
	return slices.Compact(conditions)
}

func quoteValue(text string) string {
	if strings.ContainsAny(text, ",=<>! ") {
		return `"` + text + `"`
	}
	return text
}

// everyName is the pick that is always right, however long.
func (s *Sort) everyName() (pick Pick) {
	for _, in := range tablesOf(s.runs) {
		pick.Names = append(pick.Names, "/"+escapeGlob(in.Name))
	}
	return pick
}

// globFor lets any text stand for each # of a kind.
func globFor(kind string) string { return strings.ReplaceAll(escapeGlob(kind), "#", "*") }

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace
