package main

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table"
	"github.com/collecth5/collect-h5/internal/view/table/formula"
)

const computeHelp = `An EXPR has columns, parameters and earlier NAMEs, in quotes if need be; + - * / ^ and comparisons; and
functions such as abs, sqrt, exp and log. It gives one number for each run with mean, var, std, sum, min, max,
first, last or their kin such as nanmean, and with after("TEXT"), the number after the last TEXT in the file.
`

// queryFlags are those that table and plot share.
type queryFlags struct {
	query   table.Query
	compute []string
	jobs    func() int
}

func (f *queryFlags) add(set *pflag.FlagSet) {
	q := &f.query
	addWhereFlag(set, &q.Where)
	set.Var(valueOf(&q.Blocks, parseBlocks), "blocks", "of a file with several tables, take this `INDEX` or slice: -1 is the last, and : all")
	set.Var(valueOf(&q.Rows, view.ParseSlice), "rows", "take only a `SLICE` of each table, as in Python: 200: drops the first 200 rows")
	set.StringArrayVar(&f.compute, "compute", nil, "add the column or number `NAME=EXPR`, such as 'm2=mean(m^2)'; may be repeated")
	set.BoolVar(&q.PerRun, "per-run", false, "reduce each run to the means of its columns")
	set.StringSliceVar(&q.By, "by", nil, "average over the runs that share the parameters `A,B`, with the standard error")
	set.StringSliceVar(&q.Over, "over", nil, "let --by average over `A,B` even if the runs are no replicas; name stands for the path")
	set.StringVar(&q.Align, "align", "", "match the rows of runs by the values of `COLUMN`, or with row by their numbers")
}

func parseBlocks(text string) (*view.Slice, error) {
	blocks, err := view.ParseIndex(text)
	return &blocks, err
}

// openQuery checks the flags, and returns the collection that args name and the query for it.
func (a *app) openQuery(f *queryFlags, args []string) (*view.Collection, table.Query, error) {
	q := f.query
	for i, name := range q.By {
		if name == "" || slices.Contains(q.By[:i], name) {
			return nil, q, report.Usagef("--by takes different parameters, separated by commas")
		}
	}
	if len(q.Over) > 0 && len(q.By) == 0 {
		return nil, q, report.Usagef("--over goes with --by")
	}
	var err error
	if q.Compute, err = formula.Parse(f.compute); err != nil {
		return nil, q, report.Usagef("--compute %w", err)
	}
	q.Jobs = f.jobs()
	paths, names := a.splitArgs(args)
	q.Names = names
	collection, _, err := a.openSelected(paths, names, q.Where)
	return collection, q, err
}
