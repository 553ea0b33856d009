package main

import (
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table"
	"github.com/collecth5/collect-h5/internal/view/table/export"
)

// queryFlags are those that table and plot share.
type queryFlags struct {
	where []string
	query table.Query
	jobs  func() int
}

func (f *queryFlags) add(set *pflag.FlagSet) {
	addWhereFlag(set, &f.where)
	set.Var(valueOf(&f.query.Rows, view.ParseSlice), "rows", "take only a `SLICE` of each table, as in Python: 200: drops the first 200 rows")
	set.BoolVar(&f.query.PerRun, "per-run", false, "reduce each table to the means of its columns")
	set.StringSliceVar(&f.query.By, "by", nil, "average over the runs that share the parameters `A,B`, with the standard error")
}

// finish checks the flags and returns their query.
func (f *queryFlags) finish() (table.Query, error) {
	for i, name := range f.query.By {
		if name == "" || slices.Contains(f.query.By[:i], name) {
			return table.Query{}, report.Usagef("--by takes different parameters, separated by commas")
		}
	}
	f.query.Jobs = f.jobs()
	return f.query, nil
}

type tableFlags struct {
	queryFlags
	output string
}

func (a *app) newTableCommand() *cobra.Command {
	var f tableFlags
	cmd := &cobra.Command{
		Use:   "table [flags] FILE.h5... [NAME...]",
		Short: "Print the runs as one table, or their means and standard errors",
		Example: `  collect-h5 table collect.h5 -o all.parquet                  every row of every run, for pandas, R or DuckDB
  collect-h5 table collect.h5 --per-run                       each run's means, minima and maxima
  collect-h5 table collect.h5 --rows 200: --per-run --by L,T  mean and standard error over the seeds
  collect-h5 table collect.h5 --by L,T                        the same, row by row`,
		Annotations: map[string]string{"after": selectionHelp, yieldsToInput: "yes"},
		Args:        needsCollection,
		RunE:        func(_ *cobra.Command, args []string) error { return withRemedy(a.table(&f, args)) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&f.output, "output", "o", "", "write to `FILE`, whose name ends in .csv, .tsv or .parquet (default: print CSV)")
	f.add(set)
	f.jobs = addJobsFlag(set)
	return cmd
}

func (f *tableFlags) toStdout() bool { return f.output == "" || f.output == "-" }

// tableFormat returns the format that -o asks for, if that file may be written.
func (a *app) tableFormat(f *tableFlags) (export.Format, error) {
	if f.toStdout() {
		return export.CSV, nil
	}
	format, err := export.FormatOf(f.output)
	if err != nil {
		return "", report.Usagef("%w", err)
	}
	return format, a.checkReplaceable(f.output, nil)
}

func (a *app) table(f *tableFlags, args []string) error {
	query, err := f.finish()
	if err != nil {
		return err
	}
	format, err := a.tableFormat(f)
	if err != nil {
		return err
	}
	paths, names := a.splitArgs(args)
	collection, selection, err := a.openSelected(paths, names, f.where)
	if err != nil {
		return err
	}
	defer func() { _ = collection.Close() }()
	defer tuneRuntime(query.Jobs)()

	t, err := table.Open(a.stop, collection, selection, query)
	if err != nil {
		return err
	}
	a.warnOfEmpty(t.Empty, t.Runs)
	write := func(w io.Writer) error { return export.Write(a.stop, w, t, format) }
	if f.toStdout() {
		return write(a.stdout)
	}
	return saveWhole(f.output, write)
}

func (a *app) warnOfEmpty(empty, runs int) {
	if empty > 0 {
		a.say("warning: --rows leaves no row of %s, out of %s", counted(empty, "run"), humanize.Comma(int64(runs)))
	}
}
