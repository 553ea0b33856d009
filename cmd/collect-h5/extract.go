package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rescue"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/extract"
)

type extractFlags struct {
	dir, format            string
	where                  []string
	stdout, quiet, verbose bool
	jobs                   func() int
}

func (a *app) newExtractCommand() *cobra.Command {
	var f extractFlags
	cmd := &cobra.Command{
		Use:   "extract [flags] FILE.h5 [NAME...]",
		Short: "Write the text files back",
		Example: `  collect-h5 extract collect.h5 -C restored              every file, byte for byte
  collect-h5 extract collect.h5 --where L=8 --format npy  some runs, for numpy.load
  collect-h5 extract collect.h5 output_6_1.dat --stdout   one run, into a pipe`,
		Annotations: map[string]string{"after": selectionHelp + `

Nothing is overwritten. If the collection's index is damaged, the file is searched for all that is whole.
The exit code is 3 if some files are lost or could not be written, and after a search. It is 1 if none
could be written, or if a table in an otherwise sound file does not match its checksums.`},
		Args: needsCollection,
		RunE: func(_ *cobra.Command, args []string) error { return a.extract(&f, args[0], args[1:]) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&f.dir, "directory", "C", "", "write below `DIR`, which is created (default: the working directory)")
	addWhereFlag(set, &f.where)
	set.StringVar(&f.format, "format", extract.Text, "write `text|csv|npy`")
	set.BoolVar(&f.stdout, "stdout", false, "write to standard output, with two blank lines between runs")
	f.jobs = addJobsFlag(set)
	set.BoolVarP(&f.quiet, "quiet", "q", false, "say only what went wrong")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "say how each file came back")
	return cmd
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (a *app) extract(f *extractFlags, path string, names []string) error {
	switch {
	case !slices.Contains([]string{extract.Text, extract.CSV, extract.NPY}, f.format):
		return report.Usagef("--format is text, csv or npy, not %q", f.format)
	case f.stdout && f.dir != "":
		return report.Usagef("--stdout writes no files, so it does not go with -C")
	case f.stdout && f.format == extract.NPY && isTerminal(a.stdout):
		return report.Usagef("npy is binary; redirect --stdout to a file or a pipe")
	}
	collection, selection, err := a.openSelected([]string{path}, names, f.where)
	if err != nil {
		return err
	}
	defer func() { _ = collection.Close() }()
	options, err := collection.Options()
	if err != nil && !read.IsDamaged(err) {
		return err
	}
	defer tuneRuntime(f.jobs())()

	a.damage.isRescuing = true
	tally := extractTally{app: a, flags: f}
	collection.SearchIfDamaged(tally.addSearch)
	x := extract.Extractor{Collection: collection, Selection: selection, Format: f.format, Report: tally.add}
	withBytes := len(names) > 0
	switch {
	case !f.stdout:
		err = x.ToFolder(a.stop, cmp.Or(f.dir, "."), f.jobs())
	case isTerminal(a.stdout):
		err = x.ToStream(a.stop, safetext.Terminal(a.stdout), withBytes)
	default:
		err = x.ToStream(a.stop, a.stdout, withBytes)
	}
	tally.sayTotals(options)
	tally.sayLosses(path)
	if tally.gaps.Missing > 0 || tally.gaps.Unknown {
		return cmp.Or(err, tally.err()) // What seems not to exist may be lost.
	}
	return cmp.Or(err, withRemedy(selection.Err()), tally.err())
}

var outcomeWords = [...]string{
	extract.Exact:        "byte for byte",
	extract.Recompressed: "with the same text, compressed anew",
	extract.Reprinted:    "with identical values, but printed anew",
	extract.Diminished:   "with identical values, but without texts that are lost",
	extract.Misprinted:   "DAMAGED: the values are as stored, but the text is not that of the source",
	extract.Exported:     "exported",
	extract.Present:      "already there",
	extract.Folder:       "restored",
	extract.Skipped:      "passed over",
	extract.Refused:      "not written",
	extract.Failed:       "unreadable",
}

// extractTally tells the user how the files came back.
type extractTally struct {
	*app
	flags   *extractFlags
	counts  [len(outcomeWords)]int
	unnamed int // files that were notable, but too many

	searched bool // some file had to be
	gaps     rescue.Gaps
}

func (t *extractTally) addSearch(s view.Search) {
	t.complain(s.Cause.Error() + "; searching the file for what is whole")
	t.searched = true
	t.gaps.Missing += s.Missing
	t.gaps.Foreign += s.Foreign
	t.gaps.Unknown = t.gaps.Unknown || s.Unknown
}

// metDamage reports whether something was done to get past damage.
func (t *extractTally) metDamage() bool { return t.searched || len(t.damage.files) > 0 }

// sayLosses sums up what damage has cost.
func (t *extractTally) sayLosses(path string) {
	if !t.metDamage() && t.counts[extract.Failed] == 0 {
		return
	}
	if t.metDamage() {
		t.say("Of the damaged collection, %s.", t.gaps.Describe(t.counts[extract.Failed]))
	}
	if t.written() > 0 {
		t.say("`collect-h5 merge -o new.h5 %s` makes a sound collection of what is whole.", safetext.ShellWord(path))
	}
}

func (t *extractTally) add(r extract.Result) {
	t.counts[r.Outcome]++
	if r.Outcome == extract.Failed && !schema.IsMismatch(r.Cause) {
		t.noteDamage(r.Cause)
	}
	if r.Outcome == extract.Failed {
		t.complain(safetext.Line(r.Cause.Error()))
		return
	}
	remark := remarkOn(r)
	switch {
	case t.flags.verbose:
		t.name(r, remark)
	case r.Outcome == extract.Refused, r.Outcome == extract.Misprinted, r.Outcome == extract.Diminished:
		t.nameFirstFew(r, remark)
	case remark != "":
		t.name(r, remark)
	case r.Outcome == extract.Reprinted && !t.flags.quiet:
		t.nameFirstFew(r, remark)
	}
}

// nameFirstFew is for outcomes that thousands of files may have.
func (t *extractTally) nameFirstFew(r extract.Result, remark string) {
	if t.counts[r.Outcome] > shownNames {
		t.unnamed++
		return
	}
	t.name(r, remark)
}

func (t *extractTally) name(r extract.Result, remark string) {
	if remark == "" {
		t.say("%s: %s", r.Path, outcomeWords[r.Outcome])
	} else {
		t.say("%s: %s: %s", r.Path, outcomeWords[r.Outcome], remark)
	}
}

// remarkOn returns what there is to say about a file beside its outcome.
func remarkOn(r extract.Result) string {
	switch {
	case r.Cause == nil:
		return r.Note
	case errors.Is(r.Cause, extract.ErrInTheWay):
		return r.Cause.Error() + "; -C names another folder"
	case errors.Is(r.Cause, extract.ErrNoName):
		return r.Cause.Error() + "; --stdout prints it"
	}
	return r.Cause.Error()
}

func (t *extractTally) sayTotals(options schema.Options) {
	if t.unnamed > 0 {
		t.say("… and %s (-v names all)", counted(t.unnamed, "other"))
	}
	var parts []string
	for outcome, n := range t.counts {
		thing := "file"
		if extract.Outcome(outcome) == extract.Folder {
			thing = "folder"
		}
		if n > 0 {
			parts = append(parts, counted(n, thing)+" "+outcomeWords[outcome])
		}
	}
	if parts == nil || t.flags.quiet {
		return
	}
	if !t.flags.stdout {
		t.say("%s.", strings.Join(parts, "; "))
	}
	rounded := options.Precision != "" || options.Dtype == "float32"
	if rounded && t.counts[extract.Reprinted] > 0 {
		t.say("Values are identical to those stored, which --precision or --dtype rounded when they were collected.")
	}
}

// written counts the files that are now there.
func (t *extractTally) written() int {
	c := &t.counts
	return c[extract.Exact] + c[extract.Recompressed] + c[extract.Reprinted] + c[extract.Diminished] +
		c[extract.Exported] + c[extract.Present] + c[extract.Folder]
}

func (t *extractTally) err() error {
	c := &t.counts
	done := t.written()
	switch {
	case t.metDamage() && done > 0:
		return exitCode(exitPartial)
	case t.metDamage(), c[extract.Failed]+c[extract.Misprinted] > 0, c[extract.Refused] > 0 && done == 0:
		return exitCode(exitFailure)
	case c[extract.Refused] > 0:
		return exitCode(exitPartial)
	case done == 0:
		return view.ErrNoTable
	}
	return nil
}
