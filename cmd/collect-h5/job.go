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
	"sync"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/procs"
	"github.com/collecth5/collect-h5/internal/sys/sched"
	"github.com/collecth5/collect-h5/internal/ui/display"
)

// jobFlags are those of every command that stores and then deletes.
type jobFlags struct {
	*job.Settings
	quiet, verbose, json bool
	delete               bool
	cpuProfile           string
}

// workflowTool names the tool that this process runs under, if any.
var workflowTool = sync.OnceValue(procs.WorkflowTool)

// newJobFlags returns the flags that fill in s, and gives s what comes from no flag.
func (a *app) newJobFlags(s *job.Settings) *jobFlags {
	s.FS = a.fs
	s.Stop = a.stop
	s.SlurmJobs = sched.OtherSlurmJobs
	s.Creator = "collect-h5 " + releaseName()
	s.Command = briefCommandLine(a.args)
	s.Inputs.Stdin = a.stdin
	s.Inputs.InFlight = source.DefaultInFlight
	return &jobFlags{Settings: s}
}

func (f *jobFlags) addMain(set *pflag.FlagSet) {
	set.BoolVarP(&f.Keep, "keep", "k", false, "delete nothing")
	set.BoolVar(&f.delete, "delete", false, "delete the sources also under make or Snakemake, since the output is not the rule's target")
	set.BoolVarP(&f.DryRun, "dry-run", "n", false, "read and report; write and delete nothing")
}

func (f *jobFlags) addRest(set *pflag.FlagSet) {
	set.VarP(positive(&f.Jobs), "jobs", "j", "use `N` CPUs (default: those that this job was given)")
	set.Var(positive(&f.Inputs.InFlight), "in-flight", "keep up to `N` calls to the file system under way; fewer is gentler on a shared server")
	set.BoolVarP(&f.quiet, "quiet", "q", false, "say only what went wrong")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "say what happens to each input")
	set.BoolVar(&f.json, "json", false, "print the outcome as one JSON object")
	set.StringVar(&f.cpuProfile, "cpuprofile", "", "write a CPU profile to `FILE`")
}

func addThoroughFlag(set *pflag.FlagSet, thorough *bool) {
	set.BoolVar(thorough, "thorough", false, "have libhdf5 read back every table, and not only a sample; slower")
}

// addInputFlags adds the flags that say which files are meant.
func addInputFlags(set *pflag.FlagSet, q *source.Query) {
	set.BoolVarP(&q.Recursive, "recursive", "r", false, "take the files in folders, and in the folders below")
	set.StringArrayVar(&q.Filter.Include, "include", nil, "take only files that match `GLOB` (in folders and bundles, default *.dat)")
	set.StringArrayVar(&q.Filter.Exclude, "exclude", nil, "pass over files and folders that match `GLOB`")
	set.StringVarP(&q.FilesFrom, "files-from", "T", "", "take the inputs listed in `FILE`, or with - on standard input")
	set.BoolVar(&q.Null, "null", false, "that list is separated by NULs, as from find -print0")
}

// trustIfTold lets the flags by which the user knows a finished run replace the signs of one that is going.
func (f *jobFlags) trustIfTold(set *pflag.FlagSet) {
	if set.Changed("min-age") || set.Changed("finished") {
		f.SlurmJobs = nil
	}
}

// takeArgs makes the arguments of the command line the job's inputs.
func (f *jobFlags) takeArgs(args []string) error {
	if len(args) == 0 && f.Inputs.FilesFrom == "" {
		return report.Usagef("no input given")
	}
	f.Inputs.Args = args
	return nil
}

// runJob decides the number of CPUs, calls work, shows how it goes, and turns its outcome into an exit code.
func (a *app) runJob(f *jobFlags, wording display.Wording, work func(*report.Report) error) error {
	wording.Output = f.Output
	wording.DryRun = f.DryRun
	if wording.Output == "" || wording.Output == "-" {
		return report.Usagef("-o needs the name of a file")
	}
	if f.Keep && f.delete {
		return report.Usagef("--keep and --delete contradict each other")
	}
	if !f.Keep && !f.delete && wording.KeptBy == "" {
		wording.Workflow = workflowTool()
		f.Keep = wording.Workflow != ""
	}
	signal.Ignore(syscall.SIGPIPE) // A closed log must not end the job.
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
	if f.Jobs == 0 {
		f.Jobs, why = sched.CPUs()
	}
	screen.Detail("CPUs: %d (%s)", f.Jobs, why)
	defer tuneRuntime(f.Jobs)()

	rep := &report.Report{Watcher: screen, Verbose: level == display.Verbose}
	err = work(rep)
	if err := stopProfile(); err != nil {
		screen.Alert("cannot write the CPU profile: %v", err)
	}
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
	// The heap is tiny for most jobs and large for a million files. Collecting
	// early keeps that one small, and the ballast keeps the others from being
	// collected all the time. It does take addresses, which ulimit -v counts.
	growth := 15 // percent
	if limit, isLimited := sched.MemoryLimit(); !isLimited || limit > 2<<30 {
		growth = 5
		if ballast == nil {
			ballast = make([]byte, 192<<20)
		}
	}
	percent := debug.SetGCPercent(growth)
	return func() {
		debug.SetGCPercent(percent)
		runtime.GOMAXPROCS(procs)
	}
}

// ballast is never touched, and so takes no memory. It is made once, since a second would have to be cleared.
var ballast []byte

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
