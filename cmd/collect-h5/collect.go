package main

import (
	"errors"
	"io/fs"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/job/collect"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/ui/display"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

const defaultOutput = "collect.h5"

const collectExamples = `  collect-h5 -o collect.h5 output_*.dat     collect, verify, then DELETE the .dat files
  collect-h5 --keep output_*.dat            the same, but delete nothing
  collect-h5 'output_*.dat'                 quote the glob if the shell finds too many
  collect-h5 --all runs/                    a folder for each run, with logs and all
  collect-h5 --from-tars node*.tar.gz       straight from bundles, without unpacking
  collect-h5 --params params.list --param-names L,seed output_*.dat
                                            name the parameters, and list the missing runs
  collect-h5 ls collect.h5                  look inside
  collect-h5 extract collect.h5             get the text files back`

const exitCodes = `Exit codes:
  0    every input is in the output
  1    failure; nothing was deleted, beyond the sources of finished parts
  2    wrong usage
  3    some inputs were refused or could not be deleted, and are still in place
  4    stopped early by SIGTERM, SIGHUP, SIGUSR1 or SIGUSR2; run again
  130  interrupted; every table is in its source or in the output`

func (a *app) newCollectCommand() *cobra.Command {
	var cfg collect.Config
	job := a.newJobFlags(&cfg.Settings)
	cmd := &cobra.Command{
		Use:         "collect-h5 [flags] INPUT...",
		Short:       "Gather text tables into one HDF5 file, verify it, then delete them",
		Example:     collectExamples,
		Annotations: map[string]string{"after": exitCodes},
		Args:        cobra.ArbitraryArgs,
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&cfg.Output, "output", "o", defaultOutput, "write to `FILE`, or add to it if it exists")
	job.addMain(set)
	set.BoolVarP(&cfg.Inputs.All, "all", "a", false, "take everything in the folders and bundles: tables as tables, the rest as it is; remove the emptied folders")
	addSafetyFlags(set, &cfg)
	addInputFlags(set, &cfg.Inputs)
	addSourceFlags(set, &cfg)
	addNameFlags(set, &cfg)
	addAttrFlag(set, &cfg.Attrs)
	addStorageFlags(set, &cfg)
	addTextFlags(set, &cfg)
	job.addRest(set)
	set.Bool("version", false, "print the version")

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := job.takeArgs(args); err != nil {
			return report.Usagef("%w; for example: collect-h5 -o collect.h5 output_*.dat", err)
		}
		if err := checkCollectFlags(&cfg); err != nil {
			return err
		}
		if err := a.mistypedCommand(cmd, args, cfg.Output); err != nil {
			return err
		}
		if cfg.Options.Dtype == "auto" {
			cfg.Options.Dtype = ""
		}
		cfg.Given = func(flag flagname.Flag) bool { return set.Changed(string(flag)) }
		job.trustIfTold(set)
		return a.runJob(job, display.Wording{Verb: "collected", Thing: "table"}, func(rep *report.Report) error {
			return collect.Run(a.ctx, cfg, rep)
		})
	}
	return cmd
}

// checkCollectFlags refuses flags that do not go together.
func checkCollectFlags(c *collect.Config) error {
	_, isBundle := source.CutBundleExt(c.Output)
	switch {
	case isBundle:
		return report.Usagef("%s would be an HDF5 file with a bundle's name; collect-h5 pack makes bundles", c.Output)
	case c.Strict && c.PartSize > 0:
		return report.Usagef("--strict publishes all or nothing, and --part-size publishes as it goes; choose one")
	case c.Options.Layout == schema.Stack && len(c.Options.GroupBy) > 0:
		return report.Usagef("--group-by makes groups in a tree, and --layout stack has none")
	case c.StoreOther && !c.Inputs.Bundles && !c.Inputs.All:
		return report.Usagef("--store-other is for bundles; add --from-tars, or use --all")
	case c.Salvage && !c.Inputs.Bundles && !c.Inputs.All:
		return report.Usagef("--salvage is for bundles; add --from-tars")
	case c.MissingOut != "" && c.Shard.Of > 0:
		return report.Usagef("a shard cannot know which runs are missing; merge the shards, then use ls --params --missing-out")
	}
	return nil
}

// mistypedCommand keeps `collect-h5 pakc *.dat` from collecting and deleting.
func (a *app) mistypedCommand(root *cobra.Command, args []string, output string) error {
	if len(args) == 0 || strings.ContainsFunc(args[0], func(r rune) bool { return r < 'a' || r > 'z' }) {
		return nil
	}
	if _, err := a.fs.Stat(args[0]); !errors.Is(err, fs.ErrNotExist) || a.holdsSource(output, args[0]) {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return report.Usagef("%q is neither a file nor a command; did you mean %s? (For a file, write ./%[1]s)", args[0], near[0])
	}
	return report.Usagef("%q is neither a file nor a command (for a file, write ./%[1]s)", args[0])
}

// holdsSource reports whether a collection has something from the file or folder of a name.
func (a *app) holdsSource(path, name string) (holds bool) {
	collection, selection, err := a.openSelected([]string{path}, []string{name}, nil)
	if err != nil {
		return false
	}
	defer func() { _ = collection.Close() }()
	_ = collection.Walk(a.stop, selection, func(_ view.Entry, err error) error { // The job reports what cannot be read.
		holds = holds || err == nil
		return nil
	})
	return holds
}

func addSafetyFlags(set *pflag.FlagSet, cfg *collect.Config) {
	set.BoolVar(&cfg.Strict, "strict", false, "all or nothing: after any refusal, warning, missing run or signal, publish and delete nothing")
	set.BoolVar(&cfg.Replace, "replace", false, "let new content take the place of a stored table of the same name")
	addThoroughFlag(set, &cfg.Thorough)
	set.Var(valueOf(&cfg.PartSize, parseSize), "part-size", "write collect.0001.h5, ... of about `SIZE` (500M, 4G), deleting each one's sources before the next")
}

func addSourceFlags(set *pflag.FlagSet, cfg *collect.Config) {
	set.Var(valueOf(&cfg.MinAge, parseAge), "min-age", "pass over files modified within the last `DURATION` (10m, 2h)")
	set.StringVar(&cfg.Finished, "finished", "", "a run is finished exactly if its table has `TEXT` in the footer, whatever its length")
	set.Var(valueOf(&cfg.Shard, collect.ParseShard), "shard", "take only part `I/N` of the inputs, counted from 0")
	set.BoolVar(&cfg.Inputs.Bundles, "from-tars", false, "the inputs are bundles: tar, plain or compressed, or zip")
	set.BoolVar(&cfg.StoreOther, "store-other", false, "keep a bundle's other members and links under /_files, so that it can go")
	set.BoolVar(&cfg.Salvage, "salvage", false, "take the complete members of a bundle that is cut short, marked as unchecked")
	set.Var(positive(&cfg.SplitRows), "split-rows", "each input holds many tables of `N` rows; the INPUT - is standard input")
}

func addNameFlags(set *pflag.FlagSet, cfg *collect.Config) {
	o := &cfg.Options
	set.BoolVar(&o.Flat, "flat", false, "name datasets by base name alone")
	set.StringVar(&o.Pattern, "pattern", "", "take parameters from the path, by a `TEMPLATE` such as 'output_{L:int}_{seed}.dat'")
	set.StringArrayVar(&o.Params, "params", nil, "the sweep's parameter list is in `FILE`; may be repeated, or a quoted glob")
	set.StringSliceVar(&o.ParamNames, "param-names", nil, "call that list's columns `A,B`")
	set.StringArrayVar((*[]string)(&o.Config), string(flagname.Config), nil, "take parameters from the runs' configuration files that match `GLOB`, besides the usual ones of --all; may be repeated")
	set.StringVar(&cfg.MissingOut, "missing-out", "", "write the list's lines that have no result to `FILE`")
	set.StringSliceVar(&o.GroupBy, "group-by", nil, "make groups of the parameters `A,B`, as in /L=6/output_6_1.dat")
}

func addStorageFlags(set *pflag.FlagSet, cfg *collect.Config) {
	o := &cfg.Options
	set.StringVar(&o.Layout, "layout", schema.Tree, "`LAYOUT` is tree, one dataset per file, or stack, one cube of them all")
	set.StringVar(&o.Dtype, "dtype", "auto", "store values as `TYPE`: auto, float64, float32, int64 or int32")
	set.StringVar(&o.Precision, "precision", "", "lossy, for smaller files: keep `N` significant digits, or with 'text' those that the text had")
	cfg.Level = codec.DefaultLevel
	set.Var(between(&cfg.Level, 0, 9), "level", "compress with effort `N`, from 0 to 9")
	set.Var(between(&o.Ndmin, 0, 2), "ndmin", "datasets have at least `N` dimensions, as in numpy.loadtxt")
	set.Var(valueOf(&cfg.ExpectShape, collect.ParseShape), "expect-shape", "refuse shapes other than `ROWSxCOLS`; either side may be *")
	set.BoolVar(&cfg.AcceptShort, "accept-short", false, "take tables that look unfinished: shorter than the others, or cut in the last value")
}

func addTextFlags(set *pflag.FlagSet, cfg *collect.Config) {
	p := &cfg.Parse
	set.StringVar(&p.Delimiter, "delimiter", "", "fields are separated by `CHAR`, or by tab or space (default: detected)")
	set.Var(valueOf(&p.Decimal, parseRune), "decimal", "the decimal mark is `CHAR` (default: detected)")
	set.StringArrayVar(&p.Comments, "comments", nil, "comments start with `MARK`; may be repeated (default: # % @ ! //)")
	set.Var(between(&p.SkipRows, 0, math.MaxInt32), "skip-rows", "the first `N` lines are header, whatever they hold")
	set.IntSliceVar(&p.Widths, "widths", nil, "columns have the fixed widths `W1,W2`; a single one is for all")
	set.Var(between(&p.Wrap, 1, parse.MaxWrap), "wrap", "each row takes `N` lines (default: detected from a cycle of widths)")
	set.StringArrayVar(&p.Missing, "missing", nil, "a field that reads `TEXT` is NaN; may be repeated")
}

func addAttrFlag(set *pflag.FlagSet, attrs *[]attr.Attr) {
	set.Func(string(flagname.Attr), "put the attribute `KEY=VALUE` on the root group; may be repeated", func(text string) error {
		a, err := params.ParseAttr(text)
		*attrs = append(*attrs, a)
		return err
	})
}
