//go:build linux

package main

import (
	"fmt"
)

func (b *bench) oneBundle() error {
	return b.raceBundles("a savetxt bundle, one core", 1, 1, 10)
}

func (b *bench) eightBundles() error {
	return b.raceBundles("eight savetxt bundles, two cores", 8, 2, 4.5)
}

func (b *bench) raceBundles(title string, n, cores int, bound float64) error {
	const theirs = "tar xzf and the recipe"
	const script = `set -e; cd "$1"; python=$2 recipe=$3 from=$4; shift 4
		mkdir members; cd members
		for bundle; do tar xzf "$from/$bundle"; done
		"$python" "$recipe" ../recipe.h5 *.dat`
	tables, err := b.tables("savetxt", b.files, usualRows)
	if err != nil {
		return err
	}
	in, err := b.bundles(tables, n)
	if err != nil {
		return err
	}
	unpackAndCollect := append([]string{"sh", "-c", script, "sh", b.out(), b.python, b.peer("recipe.py"), in.dir}, in.names...)
	contenders := []contender{b.program(theirs, cores, "", unpackAndCollect...)}
	for _, p := range b.builds() {
		contenders = append(contenders, b.program(p.name, cores, in.dir, p.collect(b.out("collect.h5"), in, "--from-tars")...))
	}
	race, err := b.raceAndPrint(title, b.files, in, contenders...)
	if err != nil {
		return err
	}
	b.atLeast(title+", against "+theirs, race[theirs].seconds/race[oneCore].seconds, bound, times)
	return nil
}

func (b *bench) manyBundles() error {
	const membersEach, openFiles = 10, 128
	n := b.scaled(1000)
	tables, err := b.tables("savetxt", n*membersEach, usualRows)
	if err != nil {
		return err
	}
	in, err := b.bundles(tables, n)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%d bundles, %d open files allowed", n, openFiles)
	limited := append([]string{"prlimit", fmt.Sprint("--nofile=", openFiles)}, b.ours().collect(b.out("collect.h5"), in, "--from-tars")...)
	race, err := b.raceAndPrint(title, len(tables.names), in, b.program(twoCores, 2, in.dir, limited...))
	if err != nil {
		return err
	}
	b.atMost(title+", memory", race[twoCores].peak, 256e6, megabytes)
	return nil
}
