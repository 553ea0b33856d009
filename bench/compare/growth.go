//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/collecth5/collect-h5/bench/workload"
)

var asCube = []string{"--layout", "stack"}

// tenfold times a job at a size and at about ten times that, and wants its CPU
// time to grow no faster, give or take the noise. contenderFor makes the inputs.
func (b *bench) tenfold(what string, small, large int, contenderFor func(size int) (inputs, contender, error)) error {
	const allowed = 12
	rows := [][]string{{what, "time", "CPU time"}}
	var cpu []float64
	for _, size := range []int{small, large} {
		in, c, err := contenderFor(size)
		if err != nil {
			return err
		}
		race, err := b.race(in, c)
		if err != nil {
			return err
		}
		s := race[c.name]
		cpu = append(cpu, s.cpu)
		rows = append(rows, []string{fmt.Sprint(size), seconds.format(s.seconds), seconds.format(s.cpu)})
	}
	printTable(rows)
	b.atMost(fmt.Sprintf("%s, CPU time for %d against %d", what, large, small), cpu[1]/cpu[0], allowed, times)
	return nil
}

// manyParts writes a part for about every eleven tables, and deletes as it goes.
func (b *bench) manyParts() error {
	const tablesPerPart, partSize = 11, "14k"
	return b.tenfold("parts", b.scaled(182), b.scaled(1819), func(parts int) (inputs, contender, error) {
		tables, err := b.tables("fixed", parts*tablesPerPart, smallRows)
		sweep := b.out("sweep")
		job := b.program(oneCore, 1, sweep, b.binary, "-o", b.out("collect.h5"), "--part-size", partSize, tablePattern)
		counted := contender{name: oneCore, run: func() (sample, error) {
			s, err := job.run()
			written, _ := filepath.Glob(b.out("collect.*.h5"))
			if err == nil && (len(written) < parts/2 || len(written) > 2*parts) {
				err = fmt.Errorf("%d parts were written, not about %d", len(written), parts)
			}
			return s, err
		}}
		return tables, counted.after(func() error { return tables.linkInto(sweep) }).onlyOnce(), err
	})
}

// deepFolders has a table on each level.
func (b *bench) deepFolders() error {
	return b.tenfold("depth of folders", b.scaled(40), b.scaled(400), func(depth int) (inputs, contender, error) {
		tables, err := b.tables("fixed", depth, smallRows)
		nest := func() error {
			for level := range depth {
				if err := tables.share(level, depth).linkInto(b.out(strings.Repeat("d/", level+1))); err != nil {
					return err
				}
			}
			return nil
		}
		return tables, b.collector(oneCore, 1, inputs{b.out(), []string{"d"}}, "-r").after(nest), err
	})
}

// interleavedCubes collects tables again that lie in turn in one cube and in another.
func (b *bench) interleavedCubes() error {
	const what = "files of two interleaved cube parts, collected again"
	return b.tenfold(what, max(b.scaled(200), 2), max(b.scaled(2000), 20), func(files int) (inputs, contender, error) {
		tables, err := b.tables("general", files, usualRows)
		inParts := append([]string{"--part-size", "1G"}, asCube...)
		writeBothParts := func() error {
			for first := range 2 {
				half := inputs{dir: tables.dir}
				for i := first; i < files; i += 2 {
					half.names = append(half.names, tables.names[i])
				}
				if err := execute(half.dir, b.ours().collect(b.out("collect.h5"), half, inParts...)...); err != nil {
					return err
				}
			}
			_, err := os.Stat(b.out("collect.0002.h5"))
			return err
		}
		return tables, b.collector(oneCore, 1, tables, inParts...).after(writeBothParts), err
	})
}

// longHeader gives one layer of a cube a header that all others must leave room for.
func (b *bench) longHeader() error {
	const with, without = "with it", "without it"
	tables, err := b.tables("general", b.files, usualRows)
	if err != nil {
		return err
	}
	if err := emptyFolder(b.kept()); err != nil {
		return err
	}
	long := b.kept("output_6_1.dat")
	header := bytes.Repeat([]byte("# a line of the input deck, which this run has echoed in full\n"), 1<<20/62)
	if err := os.WriteFile(long, append(header, workload.Text("general", 1, usualRows)...), 0o666); err != nil {
		return err
	}

	title := fmt.Sprintf("one header of 1 MB among %d layers", b.files)
	race, err := b.raceAndPrint(title, b.files, tables,
		b.collector(without, 1, tables, asCube...),
		b.collector(with, 1, inputs{tables.dir, append([]string{long}, tables.names[1:]...)}, asCube...))
	if err != nil {
		return err
	}
	b.atMost(title+", CPU time against none", race[with].cpu/race[without].cpu, 2, times)
	return nil
}
