package main

import (
	"cmp"
	"errors"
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
  collect-h5 ls collect.h5 --missing-out again.list      the rows of its parameter lists that have no result`,
		Annotations: map[string]string{"after": selectionHelp},
		Args:        needsCollection,
		RunE:        func(_ *cobra.Command, args []string) error { return a.ls(&f, args) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	addWhereFlag(set, &f.where)
	set.BoolVar(&f.summary, "summary", false, "print totals: runs, kinds of tables, each parameter's values, size saved, attributes, history")
	set.BoolVar(&f.csv, "csv", false, "print comma-separated values")
	set.BoolVar(&f.json, "json", false, "print one JSON object")
	set.StringArrayVar(&f.lists, "params", nil, "name the rows of the parameter list in `FILE` that have no result (default: the stored lists); may be repeated")
	set.StringSliceVar(&f.paramNames, "param-names", nil, "call that list's columns `A,B` (default: as when collected)")
	set.StringVar(&f.pattern, "pattern", "", "match that list's rows to file names by `TEMPLATE` (default: as when collected)")
	set.StringVar(&f.missingOut, "missing-out", "", "write the list's lines that have no result to `FILE`")
	return cmd
}

func (f *lsFlags) check() error {
	switch {
	case f.csv && (f.json || f.summary):
		return report.Usagef("--csv goes with neither --json nor --summary")
	case len(f.lists) == 0 && (f.pattern != "" || len(f.paramNames) > 0):
		return report.Usagef("--param-names and --pattern need --params")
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
	tally, err := f.newTally(collection, len(names)+len(f.where) == 0)
	if err != nil {
		return err
	}

	var size int64
	if len(names)+len(f.where) == 0 {
		size = collection.Size()
	}
	printer := f.newPrinter(a.stdout, collection, size, selection.Keys())
	someUnread := false
	lister := list.Lister{Selection: selection, Tally: tally, Add: printer.Add, Complain: func(err error) {
		a.complain(safetext.Line(err.Error()))
		a.noteDamage(err)
		someUnread = true
	}}
	if f.summary {
		if lister.Runs, err = collection.Runs(a.stop); err != nil {
			return err
		}
	}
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

func (f *lsFlags) asksForMissing() bool { return len(f.lists) > 0 || f.missingOut != "" }

// newTally returns nil unless the missing runs are to be told: on request, or
// when the whole of a collection with stored lists is listed.
func (f *lsFlags) newTally(collection *view.Collection, isWhole bool) (*params.Tally, error) {
	if !f.asksForMissing() && !isWhole {
		return nil, nil
	}
	options, err := collection.Options()
	naming := options.Naming(nil)
	if err == nil && len(f.lists) == 0 {
		naming.Lists, err = collection.Lists()
	}
	switch {
	case !f.asksForMissing() && (err != nil || len(naming.Lists) == 0):
		return nil, nil // The listing reports a file that cannot be read, and verify a damaged list.
	case err != nil:
		return nil, err
	}
	tally, err := f.tallyFor(naming)
	if err != nil && f.asksForMissing() {
		return nil, report.Usagef("%w", err)
	}
	return tally, nil
}

// tallyFor lets the flags outrank what the collection records.
func (f *lsFlags) tallyFor(naming params.Naming) (*params.Tally, error) {
	if len(f.lists) > 0 {
		files, err := params.ReadLists(f.lists)
		if err != nil {
			return nil, err
		}
		naming.Lists = []params.Batch{files}
	}
	if len(naming.Lists) == 0 {
		return nil, errors.New("--missing-out needs --params, since the collection stores no parameter list")
	}
	if len(f.paramNames) > 0 {
		naming.Columns = f.paramNames
	}
	naming.Pattern = cmp.Or(f.pattern, naming.Pattern)
	rules, err := naming.Rules()
	if err != nil {
		return nil, err
	}
	tally := rules.NewTally()
	return tally, tally.CheckTarget(f.missingOut, naming.Lists[len(naming.Lists)-1].Paths(), nil)
}

func (f *lsFlags) newPrinter(out io.Writer, collection *view.Collection, size int64, keys []string) listing.Printer {
	withFile := collection.Files() > 1
	switch {
	case f.summary:
		return listing.NewSummary(out, f.json, size, collection.About())
	case f.json:
		return listing.NewJSON(out)
	case f.csv:
		return listing.NewCSV(out, withFile)
	}
	return listing.NewTable(out, withFile, keys...)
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
	if len(missing) > 0 || f.asksForMissing() {
		a.sayMissing(missing)
	}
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
