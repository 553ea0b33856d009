package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/sched"
	"github.com/collecth5/collect-h5/internal/ui/display"
)

// jobFlags are those of every command that stores and then deletes.
type jobFlags struct {
	keep, dryRun         bool
	jobs, inFlight       int
	quiet, verbose, json bool
	cpuProfile           string
}

func (f *jobFlags) addMain(set *pflag.FlagSet) {
	set.BoolVarP(&f.keep, "keep", "k", false, "delete nothing")
	set.BoolVarP(&f.dryRun, "dry-run", "n", false, "read and report; write and delete nothing")
}

func (f *jobFlags) addRest(set *pflag.FlagSet) {
	set.VarP(positive(&f.jobs), "jobs", "j", "use `N` CPUs (default: those that this job was given)")
	f.inFlight = source.DefaultInFlight
	set.Var(positive(&f.inFlight), "in-flight", "keep up to `N` calls to the file system under way; fewer is gentler on a shared server")
	set.BoolVarP(&f.quiet, "quiet", "q", false, "say only what went wrong")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "say what happens to each input")
	set.BoolVar(&f.json, "json", false, "print the outcome as one JSON object")
	set.StringVar(&f.cpuProfile, "cpuprofile", "", "write a CPU profile to `FILE`")
}

// addInputFlags adds the flags that say which files are meant.
func addInputFlags(set *pflag.FlagSet, q *source.Query) {
	set.BoolVarP(&q.Recursive, "recursive", "r", false, "take the files in folders, and in the folders below")
	set.StringArrayVar(&q.Filter.Include, "include", nil, "take only files that match `GLOB` (in folders and bundles, default *.dat)")
	set.StringArrayVar(&q.Filter.Exclude, "exclude", nil, "pass over files and folders that match `GLOB`")
	set.StringVarP(&q.FilesFrom, "files-from", "T", "", "take the inputs listed in `FILE`, or with - on standard input")
	set.BoolVar(&q.Null, "null", false, "that list is separated by NULs, as from find -print0")
}

// query completes q from the command line.
func (a *app) query(q source.Query, args []string, f *jobFlags) (source.Query, error) {
	if len(args) == 0 && q.FilesFrom == "" {
		return q, report.Usagef("no input given")
	}
	q.Args, q.Stdin, q.InFlight = args, a.stdin, f.inFlight
	return q, nil
}

// runJob calls work, with f.jobs settled, shows how it goes, and turns its outcome into an exit code.
func (a *app) runJob(f *jobFlags, wording display.Wording, work func(*report.Report) error) error {
	if wording.Output == "" || wording.Output == "-" {
		return report.Usagef("-o needs the name of a file")
	}
	signal.Ignore(syscall.SIGPIPE) // a closed log must not end the run
	level := display.Normal
	if f.quiet {
		level = display.Quiet
	} else if f.verbose {
		level = display.Verbose
	}
	stopProfile, err := startProfile(f.cpuProfile)
	if err != nil {
		return err
	}
	screen := display.New(a.stderr, level)
	why := "--jobs"
	if f.jobs == 0 {
		f.jobs, why = sched.CPUs()
	}
	screen.Detail("CPUs: %d (%s)", f.jobs, why)
	defer tuneRuntime(f.jobs)()

	rep := &report.Report{Watcher: screen, Verbose: level == display.Verbose}
	err = work(rep)
	if err := stopProfile(); err != nil {
		screen.Alert("cannot write the CPU profile: %v", err)
	}
	wording.DryRun = f.dryRun
	screen.Summary(rep, wording, err != nil)
	if _, isUsage := errors.AsType[report.UsageError](err); f.json && !isUsage {
		if err := display.JSON(a.stdout, rep, wording, err); err != nil {
			screen.Alert("cannot write the JSON report: %v", err)
		}
	}
	switch {
	case err != nil:
		return err
	case rep.Stopped:
		return exitCode(exitStopped)
	case len(rep.Refused) > 0:
		return exitCode(exitPartial)
	}
	return nil
}

// tuneRuntime holds the process to its CPUs, and returns a function that undoes it.
func tuneRuntime(jobs int) (undo func()) {
	procs := runtime.GOMAXPROCS(min(jobs, runtime.NumCPU()))
	// The heap is tiny for most runs and large for a million files. Collecting
	// early keeps that one small, and a block that is never touched, and so
	// takes no memory, keeps the others from being collected all the time.
	percent, ballast := debug.SetGCPercent(15), make([]byte, 32<<20)
	return func() {
		runtime.KeepAlive(ballast)
		debug.SetGCPercent(percent)
		runtime.GOMAXPROCS(procs)
	}
}

func startProfile(path string) (stop func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && !slices.Contains([]string{".prof", ".pprof"}, filepath.Ext(path)) {
		return nil, report.Usagef("--cpuprofile would overwrite %s; it does that only to a file named *.prof", path)
	}
	f, err := os.Create(path)
	if err == nil {
		err = pprof.StartCPUProfile(f)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the CPU profile: %w", err)
	}
	return func() error {
		pprof.StopCPUProfile()
		return f.Close()
	}, nil
}
