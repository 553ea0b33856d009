//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/collecth5/collect-h5/bench/workload"
)

// addOne holds adding against what it cannot avoid: a copy that is synced and compared.
func (b *bench) addOne() error {
	const theirs = "cp, sync and cmp"
	tables, err := b.tables("general", b.files, usualRows)
	if err != nil {
		return err
	}
	large, size, err := b.largeCollection(tables)
	if err != nil {
		return err
	}

	target := b.out("collect.h5")
	copyLarge := func() error { return execute("", "cp", large, target) }
	copySyncCompare := b.program(theirs, 1, "", "sh", "-c", `cp "$1" "$2" && sync "$2" && cmp "$1" "$2"`, "sh", large, target)
	contenders := []contender{copySyncCompare}
	for _, c := range b.collectors(inputs{tables.dir, tables.names[:1]}) {
		c.once = c.name == released
		contenders = append(contenders, c.after(copyLarge))
	}

	title := "adding one table to " + megabytes.format(size)
	race, err := b.raceAndPrint(title, 1, inputs{b.kept(), []string{filepath.Base(large)}}, contenders...)
	if err != nil {
		return err
	}
	b.atLeast(title+", against "+theirs, race[theirs].seconds/race[oneCore].seconds, 0.5, times)
	return nil
}

// largeCollection collects the tables ten times over, from as many folders.
func (b *bench) largeCollection(tables inputs) (path string, size float64, err error) {
	if err := emptyFolder(b.kept()); err != nil {
		return "", 0, err
	}
	folders := inputs{dir: b.kept()}
	for _, letter := range "abcdefghij" {
		if err := tables.linkInto(b.kept(string(letter))); err != nil {
			return "", 0, err
		}
		folders.names = append(folders.names, string(letter))
	}
	path = b.kept("large.h5")
	if err := execute(folders.dir, b.ours().collect(path, folders, "-r")...); err != nil {
		return "", 0, err
	}
	size, err = sizeOf(path)
	return path, size, err
}

// addMany holds adding many small tables to a collection of one against collecting them anew.
func (b *bench) addMany() error {
	const fresh, added = "a new collection", "added to a collection of one"
	n := b.scaled(30_000)
	tables, err := b.tables("fixed", n, smallRows)
	if err != nil {
		return err
	}
	first, err := b.cached("one-table", "first.dat", func(dir string) error {
		return os.WriteFile(filepath.Join(dir, "first.dat"), workload.Text("fixed", 2, smallRows), 0o666)
	})
	if err != nil {
		return err
	}
	collectFirst := func() error { return execute(first.dir, b.ours().collect(b.out("collect.h5"), first)...) }
	title := fmt.Sprintf("%d files of %d rows", n, smallRows)
	race, err := b.raceAndPrint(title, n, tables,
		b.collector(fresh, 1, tables.asGlob()), b.collector(added, 1, tables.asGlob()).after(collectFirst))
	if err != nil {
		return err
	}
	b.atMost(title+" "+added+", time against a new one", race[added].seconds/race[fresh].seconds, 1.4, times)
	return nil
}
