//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/stat"

	"github.com/collecth5/collect-h5/bench/workload"
)

// runFolders times the clearing of a study with a folder for each run. All contenders delete it.
func (b *bench) runFolders() error {
	const theirs = "tar czf and rm -r"
	const filesEach = 6
	runs := b.scaled(1000)
	var ratios, againstReleased []float64
	for _, style := range b.styles {
		in, err := b.cached(fmt.Sprintf("%s-%d-folders", style, runs), "runs/*/*/*", func(dir string) error {
			return workload.WriteFolders(filepath.Join(dir, "runs"), style, runs)
		})
		if err != nil {
			return err
		}
		copyStudy := func() error { return os.CopyFS(b.out(), os.DirFS(in.dir)) }
		contenders := []contender{b.program(theirs, 1, b.out(), "sh", "-c", "tar czf runs.tar.gz runs && rm -r runs").after(copyStudy).onlyOnce()}
		for _, p := range b.builds() {
			contenders = append(contenders, b.program(p.name, 1, b.out(), p.path, "--all", "runs/").after(copyStudy))
		}
		race, err := b.raceAndPrint(fmt.Sprintf("%d %s run folders", runs, style), runs*filesEach, in, contenders...)
		if err != nil {
			return err
		}
		ratios = append(ratios, race[theirs].seconds/race[oneCore].seconds)
		againstReleased = append(againstReleased, race[released].seconds/race[oneCore].seconds)
	}
	if b.released != "" {
		b.atLeast(fmt.Sprintf("%d run folders, one core, against %s", runs, released), stat.GeometricMean(againstReleased, nil), 1, times)
	}
	b.atLeast(fmt.Sprintf("%d run folders, one core, against %s", runs, theirs), stat.GeometricMean(ratios, nil), 5, times)
	return nil
}
