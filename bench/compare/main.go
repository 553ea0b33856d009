//go:build linux

// Compare times the built collect-h5 in turn with its peers, and holds each
// result against its goal. Run it with `make compare`, on an idle machine.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/collecth5/collect-h5/bench/workload"
)

// fullFiles is the number of files for which the goals are set.
const fullFiles = 2000

// A bench holds the settings and the goals judged so far.
type bench struct {
	binary        string
	released      string // another build to time beside it, or ""
	python        string
	parquetPython string // has Polars and DuckDB
	corpus        string
	scratch       string
	chart         string

	files, rounds int
	styles        []string
	wanted        map[string]bool // by the name of a section
	cpus          []int           // those that this process may use

	goals []goal
}

// scaled shrinks a count in step with -files, for a quick trial.
func (b *bench) scaled(n int) int { return max(n*b.files/fullFiles, 1) }

func main() {
	b := &bench{python: cmp.Or(os.Getenv("COLLECT_H5_PYTHON"), "python3")}
	only := flag.String("only", "default", "`sections` or groups to run, with commas; or default, all or help")
	styles := flag.String("styles", strings.Join(workload.Styles[:5], ","), "the `workloads` from printf to time")
	flag.StringVar(&b.binary, "binary", "bin/collect-h5", "the `program` to time")
	flag.StringVar(&b.released, "released", "", "an earlier build of the `program`, to time beside it")
	flag.StringVar(&b.scratch, "scratch", filepath.Join(os.TempDir(), fmt.Sprint("collect-h5-compare-", os.Getuid())),
		"`folder` for outputs, and for inputs, which are kept for the next time")
	flag.StringVar(&b.parquetPython, "parquet-python", ".tools/peers/bin/python3", "the `path` of a Python that has Polars and DuckDB")
	flag.StringVar(&b.corpus, "corpus", "../shared/corpus", "a `folder` of folders of real files")
	flag.StringVar(&b.chart, "chart", "", "draw the times per file into this SVG or PNG `file`")
	flag.IntVar(&b.files, "files", fullFiles, "files per workload; all other counts scale with it")
	flag.IntVar(&b.rounds, "rounds", 3, "how often each program is timed; the median counts")
	flag.Usage = usage
	flag.Parse()
	if *only == "help" {
		usage()
		return
	}
	b.styles = strings.Split(*styles, ",")

	err := b.setUp(strings.Split(*only, ","))
	if err == nil {
		err = b.run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func (b *bench) setUp(only []string) (err error) {
	if b.files < 8 || b.rounds < 1 {
		return errors.New("-files must be at least 8, and -rounds at least 1")
	}
	b.wanted, err = choose(only)
	if err != nil {
		return err
	}
	b.cpus, err = allowedCPUs()
	if err != nil {
		return err
	}
	// The programs are started in other folders.
	for _, path := range []*string{&b.binary, &b.released, &b.scratch, &b.parquetPython} {
		if *path == "" {
			continue
		}
		*path, err = filepath.Abs(*path)
		if err != nil {
			return err
		}
	}
	return b.buildPeers()
}

// run goes on after a section has failed, so as not to lose the results of the others.
func (b *bench) run() error {
	b.printSetting()
	var errs []error
	runSection := func(name string, run func(*bench) error) {
		start := time.Now()
		if err := run(b); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		}
		fmt.Fprintf(os.Stderr, "%s took %.0f s\n", name, time.Since(start).Seconds())
	}

	if slices.ContainsFunc(sections, func(s section) bool { return s.run == nil && b.wanted[s.name] }) {
		runSection("the workloads", (*bench).workloads)
	}
	for _, s := range sections {
		if s.run != nil && b.wanted[s.name] {
			runSection(s.name, s.run)
		}
	}
	b.printGoals()
	return errors.Join(errors.Join(errs...), os.RemoveAll(b.out()), os.RemoveAll(b.kept()))
}
