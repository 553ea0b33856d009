// Command collect-h5 gathers many small text tables into one HDF5 file,
// verifies it, and deletes them. Run it with --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/job/report"
	_ "github.com/collecth5/collect-h5/internal/sys/addrspace" // It lets the command run under ulimit -v.
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/text/safetext"
)

// version is set by the Makefile.
var version string

// The exit codes.
const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitPartial     = 3
	exitStopped     = 4
	exitInterrupted = 130
)

// exitCode is the error of a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// app is what commands know of the world.
type app struct {
	fs             fsys.FS
	args           []string // as they were typed, without the program
	stdin          io.Reader
	stdout, stderr io.Writer
	// ctx ends with SIGINT. stop ends with that, or with any signal that asks
	// for an orderly end; commands with nothing to finish just use stop.
	ctx, stop context.Context

	damage damage
}

func main() { os.Exit(startProcess().run(os.Args[1:])) }

// startProcess takes over the signals, and returns the real world.
func startProcess() *app {
	a := &app{fs: fsys.OS{}, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	a.ctx, a.stop = watchSignals()
	libhdf5.Guard("collect-h5: libhdf5 crashed or hangs, so an HDF5 file of this job is probably damaged; nothing was deleted because of it\n"+
		"collect-h5: see whether `collect-h5 extract` gives back what is whole, or `collect-h5 merge -o new.h5` makes a sound collection of it\n", exitFailure)
	return a
}

func (a *app) newRootCommand() *cobra.Command {
	root := a.newCollectCommand()
	root.AddCommand(
		a.newLsCommand(),
		a.newVerifyCommand(),
		a.newExtractCommand(),
		a.newTableCommand(),
		a.newPlotCommand(),
		a.newEditCommand(),
		a.newMergeCommand(),
		newManualCommand(),
		a.newPackCommand(),
	)
	return root
}

func (a *app) run(args []string) int {
	a.args = args
	root := a.newRootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return report.Usagef("%w", err) })
	root.SetUsageTemplate(usageTemplate)
	root.Version = releaseName()
	cobra.AddTemplateFuncs(template.FuncMap{"libhdf5": libhdf5.Version, "flagGroups": flagGroups})
	root.SetVersionTemplate("collect-h5 {{.Version}} (libhdf5 {{libhdf5}})\n")

	cmd, err := root.ExecuteC()
	a.noteDamage(err)
	defer a.sayRemedy()
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	_, isUsage := errors.AsType[report.UsageError](err)
	switch {
	case err == nil && a.damage.lacksValues:
		return exitPartial
	case err == nil:
		return exitOK
	case a.ctx.Err() != nil:
		a.complain("interrupted; nothing is lost")
		return exitInterrupted
	case a.stop.Err() != nil && errors.Is(err, context.Canceled):
		a.complain("stopped by a signal")
		return exitStopped
	case isUsage:
		a.complain(fmt.Sprintf("%v\nsee '%s --help'", err, cmd.CommandPath()))
		return exitUsage
	}
	a.complain(err.Error())
	return exitFailure
}

func (a *app) complain(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		_, _ = fmt.Fprintln(a.stderr, "collect-h5:", safetext.Line(line))
	}
}

func releaseName() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	} else if version == "" {
		return "devel"
	}
	return version
}
