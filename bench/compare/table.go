//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An average is a query of the command table, and the loop of h5py and numpy that it replaces.
type average struct {
	title, peer string
	flags       []string
	goal        float64
}

// meansOverRuns times the way from a collection to observables and their standard errors.
func (b *bench) meansOverRuns() error {
	tables, err := b.tables("fixed", b.files, usualRows)
	if err != nil {
		return err
	}
	collection, err := b.collectWith(tables, b.ours())
	if err != nil {
		return err
	}
	for _, a := range []average{
		{title: "table --per-run --by", peer: "means.py", goal: 10},
		{title: "the Binder cumulant", peer: "binder.py", goal: 5, flags: []string{"--compute", "U=1-mean(c2^4)/(3*mean(c2^2)^2)"}},
	} {
		if err := b.raceAverage(a, collection); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) raceAverage(a average, collection inputs) error {
	const theirs = "h5py and numpy"
	path := b.collectionOf(b.ours())
	loop := []string{b.python, b.peer(a.peer), path, "p1"}
	table := append([]string{b.binary, "table", path, "--per-run", "--by", "p1"}, a.flags...)
	if err := checkMeans(table, loop); err != nil {
		return err
	}

	title := fmt.Sprintf("%s on %d runs", a.title, b.files)
	race, err := b.raceAndPrint(title, b.files, collection,
		b.program(theirs, 1, "", loop...), b.program(oneCore, 1, "", table...), b.program(twoCores, 2, "", table...))
	if err != nil {
		return err
	}
	b.atLeast(title+", one core, against "+theirs, race[theirs].seconds/race[oneCore].seconds, a.goal, times)
	b.atLeast(title+", two cores, against "+theirs, race[theirs].seconds/race[twoCores].seconds, a.goal, times)
	return nil
}

// checkMeans makes sure that both commands give the same numbers. Only the first prints
// a line of names, and it may have more columns after the parameter.
func checkMeans(table, loop []string) error {
	ours, err := output("", table...)
	if err != nil {
		return err
	}
	theirs, err := output("", loop...)
	if err != nil {
		return err
	}
	agree := func(ourLine, theirLine string) bool {
		got, want := strings.Split(ourLine, ","), strings.Split(theirLine, ",")
		got = slices.Delete(got, 1, 1+max(len(got)-len(want), 0))
		return slices.EqualFunc(got, want, nearlyEqual)
	}
	if !slices.EqualFunc(strings.Fields(ours)[1:], strings.Fields(theirs), agree) {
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
