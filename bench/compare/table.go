//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// meansOverRuns times the way from a collection to means and their standard errors.
func (b *bench) meansOverRuns() error {
	const theirs = "h5py and numpy"
	tables, err := b.tables("fixed", b.files, usualRows)
	if err != nil {
		return err
	}
	collection, err := b.collectWith(tables, b.ours())
	if err != nil {
		return err
	}
	path := b.collectionOf(b.ours())
	loop := []string{b.python, b.peer("means.py"), path, "p1"}
	table := []string{b.binary, "table", path, "--per-run", "--by", "p1"}
	if err := checkMeans(table, loop); err != nil {
		return err
	}

	title := fmt.Sprintf("table --per-run --by on %d runs", b.files)
	race, err := b.raceAndPrint(title, b.files, collection,
		b.program(theirs, 1, "", loop...), b.program(oneCore, 1, "", table...), b.program(twoCores, 2, "", table...))
	if err != nil {
		return err
	}
	b.atLeast(title+", one core, against "+theirs, race[theirs].seconds/race[oneCore].seconds, 10, times)
	b.atLeast(title+", two cores, against "+theirs, race[theirs].seconds/race[twoCores].seconds, 10, times)
	return nil
}

// checkMeans makes sure that both commands give the same numbers. Only the first
// prints a line of names.
func checkMeans(table, loop []string) error {
	ours, err := output("", table...)
	if err != nil {
		return err
	}
	theirs, err := output("", loop...)
	if err != nil {
		return err
	}
	_, ours, _ = strings.Cut(ours, "\n")
	isSeparator := func(c rune) bool { return c == ',' || c == '\n' }
	if !slices.EqualFunc(strings.FieldsFunc(ours, isSeparator), strings.FieldsFunc(theirs, isSeparator), nearlyEqual) {
		return fmt.Errorf("table printed\n%s\nand numpy\n%s", ours, theirs)
	}
	return nil
}

func nearlyEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	bothNaN := math.IsNaN(x) && math.IsNaN(y)
	return errX == nil && errY == nil && (bothNaN || math.Abs(x-y) <= 1e-10*max(math.Abs(y), 1))
}
