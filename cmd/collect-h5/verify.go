package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/view/verify"
)

type verifyFlags struct {
	thorough, quiet bool
	jobs            func() int
}

func (a *app) newVerifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [flags] FILE.h5...",
		Short: "Check collections against their checksums, without the sources",
		Example: `  collect-h5 verify collect.h5              decompress everything, and name each damaged dataset
  collect-h5 verify --thorough collect.h5   before it goes to tape`,
		Annotations: map[string]string{"after": "The exit code is 1 if a file is damaged or cannot be read, or if a part is missing."},
		Args:        needsCollection,
		RunE:        func(_ *cobra.Command, paths []string) error { return a.verify(&f, paths) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.BoolVar(&f.thorough, "thorough", false, "have libhdf5 read every dataset too, and print every table back as extract would")
	f.jobs = addJobsFlag(set)
	set.BoolVarP(&f.quiet, "quiet", "q", false, "say only what went wrong")
	return cmd
}

func (a *app) verify(f *verifyFlags, paths []string) error {
	members, err := read.AllMembers(a.fs, paths)
	if err != nil {
		return err
	}
	defer tuneRuntime(f.jobs())()
	verifier := verify.Verifier{FS: a.fs, Jobs: f.jobs(), Thorough: f.thorough}
	var failed error
	for _, path := range members.Paths {
		health, err := verifier.File(a.stop, path)
		a.sayFindings(path, health)
		switch {
		case a.stop.Err() != nil:
			return a.stop.Err()
		case err != nil:
			a.complain(err.Error())
		case !f.quiet || len(health.Damaged) > 0:
			a.say("%s: %s", path, verdict(health))
		}
		if err != nil || len(health.Damaged) > 0 {
			failed = exitCode(exitFailure)
		}
		if read.IsDamaged(err) || len(health.Damaged) > 0 {
			a.damage.noteFile(path)
		}
	}
	if len(members.Missing) > 0 {
		a.complain(members.Missing.String())
		return exitCode(exitFailure)
	}
	return failed
}

func (a *app) sayFindings(path string, health verify.Health) {
	for _, f := range health.Damaged {
		a.complain(safetext.Line(fmt.Sprintf("%s: %s is damaged: %s", path, f.Name, f.Reason)))
	}
	for _, f := range health.Changed {
		a.say("warning: %s: %s: %s", path, f.Name, f.Reason)
	}
	for _, f := range health.Skipped {
		a.say("warning: %s: %s is not checked: %s", path, f.Name, f.Reason)
	}
}

func verdict(h verify.Health) string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, counted(n, "dataset")+" "+what)
		}
	}
	add(len(h.Damaged), "DAMAGED")
	add(h.Sound, "verified")
	add(h.Salvaged, "of those salvaged from a cut bundle, so possibly wrong before being stored")
	add(h.Readable, "readable, but stored by another program without a checksum")
	add(len(h.Skipped), "not checked")
	if parts == nil {
		return "no datasets"
	}
	return strings.Join(parts, "; ")
}
