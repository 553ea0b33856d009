package main

import (
	"strings"

	"github.com/collecth5/collect-h5/internal/view/table"
)

// sayRemarks tells what a table that was written or drawn does not show.
func (a *app) sayRemarks(t *table.Table, q table.Query) {
	r := &t.Remarks
	a.warnOf(r.Copies, "copy", "%s of other runs, such as %s, did not count again")
	a.warnOf(r.NoTable, "file", "left out %s that could not be read as a table, such as %s")
	a.warnOf(r.NoBlock, "run", "--blocks leaves no table of %s, such as %s")
	a.warnOf(r.FewerBlocks, "run", "--blocks counts from the end, and there are fewer tables in %s, such as %s")
	a.warnOf(r.Empty, "run", "--rows leaves no row of %s, such as %s")
	a.warnOf(r.NotFound, "run", "there is no number after %[3]q in %[1]s, such as %[2]s")
	const restarted = "%[3]s goes back and repeats in %[1]s, such as %[2]s; "
	if q.Align == "" || q.Align == table.RowColumn {
		a.warnOf(r.Restarted, "run", restarted+"--align %[3]s would count only the later rows")
	} else {
		a.warnOf(r.Restarted, "run", restarted+"only the later rows count")
	}
	for _, column := range r.Text {
		a.warnOf(column, "table", "%[3]s has no mean, since it is text in %[1]s, such as %[2]s")
	}
	for _, number := range r.NotCompared {
		a.warnOf(number, "run", "--where leaves out %s in which %[3]s is NaN, such as %[2]s")
	}
	a.warnOfNaN(r.NaN, q)
	for _, name := range r.Ambiguous {
		a.say("warning: --compute takes the column %s; the parameter is param_%[1]s", name)
	}
	if r.OnlyTexts {
		a.say("The files' own columns are left out, since their tables differ or are several; --blocks or a name picks some.")
	}
	if len(q.By) > 0 {
		a.say("%s, from %s.", capitalized(t.DescribeAverage()), counted(t.Runs, "run"))
	}
}

// warnOf takes a format whose arguments are how many things there are, an example, and the subject.
func (a *app) warnOf(t table.Tally, thing, format string) {
	if t.Count > 0 {
		a.say("warning: "+format+"%.0[3]s", counted(t.Count, thing), t.Example, t.Subject)
	}
}

func (a *app) warnOfNaN(columns []table.Tally, q table.Query) {
	const shown = 5
	for _, c := range columns[:min(len(columns), shown)] {
		switch {
		case !q.PerRun:
			a.warnOf(c, "row", "the mean of %[3]s is NaN in %[1]s, such as one with %[2]s; --per-run shows which runs have NaN")
		case q.Computes(c.Subject):
			a.warnOf(c, "run", "%[3]s is NaN in %[1]s, such as %[2]s")
		default:
			a.warnOf(c, "run", "the mean of %[3]s is NaN in %[1]s, such as %[2]s; --compute has nanmean")
		}
	}
	if len(columns) > shown {
		a.say("warning: so is the mean of %s", counted(len(columns)-shown, "further column"))
	}
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
