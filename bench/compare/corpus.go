//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// realFiles times many copies of each file in the corpus, in turn with the workload "fixed".
func (b *bench) realFiles() error {
	const smallest = 8000 // bytes; below this, opening the file is most of the work
	paths, err := filepath.Glob(filepath.Join(b.corpus, "*", "*"))
	if err != nil || len(paths) == 0 {
		fmt.Printf("\nThere is no corpus in %s.\n", b.corpus)
		return err
	}
	plain, err := b.tables("fixed", b.files, usualRows)
	if err != nil {
		return err
	}
	rows := [][]string{{"copies of", "MB/s", "against %.6f"}}
	slowest, lowest := "", 0.0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil || len(text) < smallest {
			continue
		}
		rate, share, err := b.timeCopies(text, plain)
		name := filepath.Base(path)
		if err != nil { // Some files are in the corpus because they are damaged.
			_, reason, _ := strings.Cut(err.Error(), "\n")
			fmt.Fprintf(os.Stderr, "%s is not timed: %.200s\n", name, reason)
			continue
		}
		rows = append(rows, []string{name, fmt.Sprintf("%.0f", rate/1e6), times.format(share)})
		if slowest == "" || share < lowest {
			slowest, lowest = name, share
		}
	}
	printTable(rows)
	b.atLeast(fmt.Sprintf("rate of the slowest of %d real files (%s), against %%.6f", len(rows)-1, slowest), lowest, 0.25, times)
	return nil
}

// timeCopies returns the bytes per second for copies of text, and that as a share of the rate for the plain inputs.
func (b *bench) timeCopies(text []byte, plain inputs) (rate, share float64, err error) {
	const plainName = "%.6f"
	plainSize, err := sizeOf(plain.dir)
	if err != nil {
		return 0, 0, err
	}
	if err := emptyFolder(b.kept()); err != nil {
		return 0, 0, err
	}
	copies := inputs{dir: b.kept()}
	for i := range min(2*b.files, 1+int(plainSize)/2/len(text)) {
		copies.names = append(copies.names, fmt.Sprintf("output_%d.dat", i))
		if err := os.WriteFile(b.kept(copies.names[i]), text, 0o666); err != nil {
			return 0, 0, err
		}
	}
	race, err := b.race(copies, b.collector(oneCore, 1, copies), b.collector(plainName, 1, plain).after(plain.read))
	if err != nil {
		return 0, 0, err
	}
	rate = float64(len(copies.names)*len(text)) / race[oneCore].seconds
	return rate, rate / (plainSize / race[plainName].seconds), nil
}
