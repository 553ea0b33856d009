package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/ui/listing"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/list"
)

type lsFlags struct {
	where              []string
	summary, csv, json bool

	// These say which runs there should be.
	lists, paramNames []string
	pattern           string
	missingOut        string
}

func (a *app) newLsCommand() *cobra.Command {
	var f lsFlags
	cmd := &cobra.Command{
		Use:   "ls [flags] FILE.h5... [NAME...]",
		Short: "List the runs in a collection",
		Example: `  collect-h5 ls collect.h5                               name, shape, type and parameters
  collect-h5 ls collect.h5 --summary                     the sweep at a glance
  collect-h5 ls collect.h5 --where L=8 --where 'T>0.5'   some of the runs
  collect-h5 ls collect.h5 --params params.list --missing-out again.list`,
		Annotations: map[string]string{"after": selectionHelp},
		Args:        needsCollection,
		RunE:        func(_ *cobra.Command, args []string) error { return a.ls(&f, args) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	addWhereFlag(set, &f.where)
	set.BoolVar(&f.summary, "summary", false, "print totals: runs, shapes, each parameter's values, size saved")
	set.BoolVar(&f.csv, "csv", false, "print comma-separated values")
	set.BoolVar(&f.json, "json", false, "print one JSON object")
	set.StringArrayVar(&f.lists, "params", nil, "name the rows of the parameter list in `FILE` that have no result; may be repeated")
	set.StringSliceVar(&f.paramNames, "param-names", nil, "call that list's columns `A,B` (default: as when collected)")
	set.StringVar(&f.pattern, "pattern", "", "match that list's rows to file names by `TEMPLATE` (default: as when collected)")
	set.StringVar(&f.missingOut, "missing-out", "", "write the list's lines that have no result to `FILE`")
	return cmd
}

func (f *lsFlags) check() error {
	switch {
	case f.csv && (f.json || f.summary):
		return report.Usagef("--csv goes with neither --json nor --summary")
	case len(f.lists) == 0 && (f.missingOut != "" || f.pattern != "" || len(f.paramNames) > 0):
		return report.Usagef("--missing-out, --param-names and --pattern need --params")
	}
	return nil
}

func (a *app) ls(f *lsFlags, args []string) error {
	if err := f.check(); err != nil {
		return err
	}
	paths, names := a.splitArgs(args)
	collection, selection, err := a.openSelected(paths, names, f.where)
	if err != nil {
		return err
	}
	defer func() { _ = collection.Close() }()
	f.lists = params.ExpandLists(f.lists)
	tally, err := f.newTally(collection)
	if err != nil {
		return err
	}

	var size int64
	if len(names)+len(f.where) == 0 {
		size = collection.Size()
	}
	printer := f.newPrinter(a.stdout, collection.Files() > 1, size)
	someUnread := false
	lister := list.Lister{Selection: selection, Tally: tally, Add: printer.Add, Complain: func(err error) {
		a.complain(safetext.Line(err.Error()))
		someUnread = true
	}}
	listed, err := lister.List(a.stop, collection)
	switch {
	case err != nil:
		return err
	case someUnread && listed == 0:
		return exitCode(exitFailure)
	case someUnread:
		// A run that could not be read is not known to be missing.
		return cmp.Or[error](printer.Close(nil), exitCode(exitFailure))
	}
	if err := a.finishListing(f, printer, tally); err != nil {
		return err
	}
	if err := selection.Err(); err != nil {
		return withRemedy(err)
	}
	if listed == 0 {
		a.say("No run is selected.")
	}
	return nil
}

// newTally reads the parameter lists, and returns nil if there are none. The names
// and the pattern default to those that the collection records.
func (f *lsFlags) newTally(collection *view.Collection) (*params.Tally, error) {
	if len(f.lists) == 0 {
		return nil, nil
	}
	recorded, err := collection.Options()
	if err != nil {
		return nil, err
	}
	names := f.paramNames
	if len(names) == 0 {
		names = recorded.ParamNames
	}
	rules, err := loadRules(f.lists, names, cmp.Or(f.pattern, recorded.Pattern))
	if err != nil {
		return nil, report.Usagef("%w", err)
	}
	tally := rules.NewTally()
	if err := tally.CheckTarget(f.missingOut, f.lists, nil); err != nil {
		return nil, report.Usagef("%w", err)
	}
	return tally, nil
}

func loadRules(paths, names []string, pattern string) (*params.Rules, error) {
	files, err := params.ReadLists(paths)
	if err != nil {
		return nil, err
	}
	sweep, err := params.LoadList(files, names)
	if err != nil {
		return nil, err
	}
	return params.NewRules(pattern, sweep)
}

func (f *lsFlags) newPrinter(out io.Writer, withFile bool, size int64) listing.Printer {
	switch {
	case f.summary:
		return listing.NewSummary(out, f.json, size)
	case f.json:
		return listing.NewJSON(out)
	case f.csv:
		return listing.NewCSV(out, withFile)
	}
	return listing.NewTable(out, withFile)
}

// finishListing prints the listing, and then tells which runs are missing.
func (a *app) finishListing(f *lsFlags, printer listing.Printer, tally *params.Tally) error {
	if tally == nil {
		return printer.Close(nil)
	}
	missing := tally.Missing()
	if err := printer.Close(missing); err != nil {
		return err
	}
	a.sayMissing(missing)
	if f.missingOut == "" {
		return nil
	}
	return a.save(f.missingOut, tally.MissingList(), f.lists)
}

func (a *app) sayMissing(rows []params.Row) {
	if len(rows) == 0 {
		a.say("Every row of the parameter list has a result.")
		return
	}
	a.say("warning: no result for %s of the parameter list:", counted(len(rows), "row"))
	for _, row := range rows[:min(len(rows), shownNames)] {
		a.say("  %v", row)
	}
	if len(rows) > shownNames {
		a.say("  and %s (--missing-out and --json have all)", counted(len(rows)-shownNames, "other"))
	}
	if rows[0].Numbered {
		a.say(params.KeepNumbers)
	}
}
