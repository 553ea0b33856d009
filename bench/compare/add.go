//go:build linux

package main

import "path/filepath"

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
