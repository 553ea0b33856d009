//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// smallFiles times the jobs whose cost is all per table.
func (b *bench) smallFiles() error {
	const goal = 4 // times as fast as released
	n := b.scaled(30_000)
	tables, err := b.tables("fixed", n, smallRows)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%d files of %d rows", n, smallRows)
	race, err := b.raceAndPrint(title, n, tables, b.collectors(tables.asGlob())...)
	if err != nil {
		return err
	}
	b.againstReleased(title, race, goal)

	collections, err := b.collectWith(tables, b.builds()...)
	if err != nil {
		return err
	}
	if err := b.checkQuery(tables); err != nil {
		return err
	}
	for _, args := range [][]string{{"verify"}, {"ls", "--where", "p1=8"}} {
		var contenders []contender
		for _, p := range b.builds() {
			contenders = append(contenders, b.program(p.name, 1, "", slices.Concat([]string{p.path}, args, []string{b.collectionOf(p)})...))
		}
		title := fmt.Sprintf("%s on %d datasets", strings.Join(args, " "), n)
		race, err := b.raceAndPrint(title, n, collections, contenders...)
		if err != nil {
			return err
		}
		b.againstReleased(title, race, goal)
	}
	return nil
}

// query times one question to a collection of many small tables.
func (b *bench) query() error {
	const theirs = "h5py"
	n := b.scaled(100_000)
	tables, err := b.tables("fixed", n, smallRows)
	if err != nil {
		return err
	}
	collection, err := b.collectWith(tables, b.ours())
	if err != nil {
		return err
	}
	if err := b.checkQuery(tables); err != nil {
		return err
	}

	path := b.collectionOf(b.ours())
	title := fmt.Sprintf("ls --where on %d datasets", n)
	race, err := b.raceAndPrint(title, n, collection,
		b.program(theirs, 1, "", b.python, b.peer("query.py"), path, "p1", "8"),
		b.program(oneCore, 1, "", b.binary, "ls", path, "--where", "p1=8"))
	if err != nil {
		return err
	}
	b.atLeast(title+", against h5py", race[theirs].seconds/race[oneCore].seconds, 3, times)
	return nil
}

// checkQuery makes sure that the question which is timed gets the right answer.
func (b *bench) checkQuery(tables inputs) error {
	listing, err := output("", b.binary, "ls", b.collectionOf(b.ours()), "--where", "p1=8")
	if err != nil {
		return err
	}
	got := strings.Count(listing, "output_")
	want := strings.Count(strings.Join(tables.names, " "), "output_8_")
	if got != want {
		return fmt.Errorf("ls --where listed %d tables, not %d", got, want)
	}
	return nil
}

// collectionOf returns where [bench.collectWith] puts a build's collection.
func (b *bench) collectionOf(p build) string { return b.kept(p.name + ".h5") }

// collectWith lets each build make a collection of the tables, and returns those files.
func (b *bench) collectWith(tables inputs, builds ...build) (inputs, error) {
	if err := emptyFolder(b.kept()); err != nil {
		return inputs{}, err
	}
	collections := inputs{dir: b.kept()}
	for _, p := range builds {
		path := b.collectionOf(p)
		if err := execute(tables.dir, p.collect(path, tables.asGlob())...); err != nil {
			return inputs{}, err
		}
		collections.names = append(collections.names, filepath.Base(path))
	}
	return collections, nil
}
