//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/collecth5/collect-h5/bench/workload"
)

// A variant is the table of the workload "fixed", saved or read in another way.
type variant struct {
	about, style string
	goal         float64 // the most time, as a multiple of that for "fixed"; 0 if none is set
	flags        []string
	portable     bool
}

var variants = []variant{
	{about: "%.6f", style: "fixed"},
	{about: "shortest digits", style: "shortest", goal: 1.8},
	{about: "the same after round(x, 6)", style: "rounded", goal: 1.5},
	{about: "CSV with a column of text", style: "records", goal: 2},
	{about: "complex pairs", style: "complex", goal: 2},
	{about: "16 frames", style: "frames", goal: 3},
	{about: "inside a log", style: "log", goal: 1.5},
	{about: "uneven blanks", style: "uneven", goal: 3},
	{about: "%.6f without assembly", style: "fixed", goal: 2, portable: true},
	{about: "lines that end in CR", style: "cr"},
	{about: "fixed widths", style: "widths", flags: []string{"--widths", strconv.Itoa(workload.FieldWidth)}},
	{about: "a comment on each row", style: "comments"},
}

// otherWaysToSave times each variant in turn with the first.
func (b *bench) otherWaysToSave() error {
	portable, err := b.portableBuild()
	if err != nil {
		return err
	}
	var contenders []contender
	for _, v := range variants {
		in, err := b.tables(v.style, b.files, usualRows)
		if err != nil {
			return err
		}
		program := b.ours()
		if v.portable {
			program = portable
		}
		argv := program.collect(b.out("collect.h5"), in, v.flags...)
		contenders = append(contenders, b.program(v.about, 1, in.dir, argv...).after(in.read))
	}
	race, err := b.race(inputs{}, contenders...)
	if err != nil {
		return err
	}
	plain := variants[0].about
	rows := [][]string{{fmt.Sprintf("the same table, %d files", b.files), "µs per file", "time against " + plain}}
	for _, v := range variants {
		ratio := race[v.about].seconds / race[plain].seconds
		rows = append(rows, []string{v.about, perFile(race[v.about], b.files), times.format(ratio)})
		if v.goal > 0 {
			b.atMost(v.about+", time against "+plain, ratio, v.goal, times)
		}
	}
	printTable(rows)
	return nil
}

// portableBuild builds the command as processors without our assembly get it.
func (b *bench) portableBuild() (build, error) {
	path := filepath.Join(b.scratch, "collect-h5-portable")
	return build{"portable", path}, execute("", "go", "build", "-tags", "purego", "-o", path, "./cmd/collect-h5")
}
