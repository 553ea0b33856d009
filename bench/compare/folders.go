//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/collecth5/collect-h5/bench/workload"
)

// runFolders times the clearing of a study with a folder for each run. Both contenders delete it.
func (b *bench) runFolders() error {
	const theirs = "tar czf and rm -r"
	const filesEach = 6
	runs := b.scaled(1000)
	in, err := b.cached(fmt.Sprint("folders-", runs), "runs/*/*/*", func(dir string) error {
		return workload.WriteFolders(filepath.Join(dir, "runs"), "general", runs)
	})
	if err != nil {
		return err
	}
	copyStudy := func() error { return os.CopyFS(b.out(), os.DirFS(in.dir)) }
	title := fmt.Sprintf("%d run folders with deletion, one core", runs)
	race, err := b.raceAndPrint(title, runs*filesEach, in,
		b.program(theirs, 1, b.out(), "sh", "-c", "tar czf runs.tar.gz runs && rm -r runs").after(copyStudy),
		b.program(oneCore, 1, b.out(), b.binary, "--all", "runs/").after(copyStudy))
	if err != nil {
		return err
	}
	b.atLeast(title+", against "+theirs, race[theirs].seconds/race[oneCore].seconds, 5, times)
	return nil
}
