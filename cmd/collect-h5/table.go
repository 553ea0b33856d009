package main

import (
	"context"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table"
	"github.com/collecth5/collect-h5/internal/view/table/export"
)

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
  collect-h5 table collect.h5 --by L,T                        the same, row by row
  collect-h5 table collect.h5 --per-run --by L,T --compute 'chi=L^2*var(abs(m))/T'`,
		Annotations: map[string]string{"after": computeHelp + selectionHelp},
		Args:        needsCollection,
		RunE:        func(_ *cobra.Command, args []string) error { return a.table(&f, args) },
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
	format, err := a.tableFormat(f)
	if err != nil {
		return err
	}
	collection, query, err := a.openQuery(&f.queryFlags, args)
	if err != nil {
		return err
	}
	defer func() { _ = collection.Close() }()
	defer tuneRuntime(query.Jobs)()
	debug.SetGCPercent(25) // What it holds of each run stays to the end, so collecting earlier would free little.

	return a.withQueryRemedy(a.writeTable(f, format, collection, query), query, func(ctx context.Context, q table.Query) error {
		t, err := table.Open(ctx, collection, q)
		if err != nil {
			return err
		}
		return t.Check(ctx)
	})
}

func (a *app) writeTable(f *tableFlags, format export.Format, collection *view.Collection, query table.Query) error {
	t, err := table.Open(a.stop, collection, query)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return export.Write(a.stop, w, t, format) }
	if f.toStdout() {
		err = write(a.stdout)
	} else {
		err = saveWhole(f.output, write)
	}
	if err == nil {
		a.sayRemarks(t, query)
	}
	return err
}
