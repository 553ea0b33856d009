//go:build linux

package main

import (
	"fmt"
)

func (b *bench) manyFiles() error {
	few, some, many := b.scaled(100_000), b.scaled(300_000), b.scaled(1_000_000)
	got := map[int]sample{}
	for _, n := range []int{few, some, many} {
		in, err := b.tables("fixed", n, smallRows)
		if err != nil {
			return err
		}
		race, err := b.raceAndPrint(fmt.Sprintf("%d files of %d rows", n, smallRows), n, in, b.collector(oneCore, 1, in.asGlob()))
		if err != nil {
			return err
		}
		got[n] = race[oneCore]
	}
	b.atMost(fmt.Sprintf("%d small files, time against %d", many, few), got[many].seconds/got[few].seconds, 11, times)
	b.atMost(fmt.Sprintf("%d small files, memory", some), got[some].peak, 200e6, megabytes)
	b.atMost(fmt.Sprintf("%d small files, memory", many), got[many].peak, 300e6, megabytes)
	return nil
}

// bigFiles has files that are just small enough to be parsed whole.
func (b *bench) bigFiles() error {
	const rowsIn4MB = 26_000
	n := b.scaled(100)
	in, err := b.tables("savetxt", n, rowsIn4MB)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%d files of 4 MB", n)
	race, err := b.raceAndPrint(title, n, in, b.collector(oneCore, 1, in), b.collector(twoCores, 2, in).onlyOnce())
	if err != nil {
		return err
	}
	b.atMost(title+", memory on one core", race[oneCore].peak, 150e6, megabytes)
	return nil
}

func (b *bench) largeTable() error {
	size := b.scaled(2e9)
	in, err := b.oneTable(size)
	if err != nil {
		return err
	}
	title := "one table of " + megabytes.format(float64(size))
	race, err := b.raceAndPrint(title, 1, in, b.collector(twoCores, 2, in))
	if err != nil {
		return err
	}
	b.atMost(title+", memory", race[twoCores].peak, 256e6, megabytes)
	return nil
}
