//go:build linux

package main

import (
	"fmt"
	"path/filepath"
)

// extract times the way back to text files.
func (b *bench) extract() error {
	const theirs = "tar xzf"
	tables, err := b.tables("general", b.files, usualRows)
	if err != nil {
		return err
	}
	bundle, err := b.bundles(tables, 1)
	if err != nil {
		return err
	}
	collections, err := b.collectWith(tables, b.builds()...)
	if err != nil {
		return err
	}

	contenders := []contender{b.program(theirs, 1, b.out(), "tar", "xzf", filepath.Join(bundle.dir, bundle.names[0])).after(bundle.read)}
	for _, p := range b.builds() {
		c := b.program(p.name, 1, b.out(), p.path, "extract", b.collectionOf(p))
		c.once = p.name == released
		contenders = append(contenders, c)
	}
	race, err := b.raceAndPrint(fmt.Sprintf("extract of %d general files", b.files), b.files, collections, contenders...)
	if err != nil {
		return err
	}
	if got, want := race[oneCore].size, race[theirs].size; got != want {
		return fmt.Errorf("extract wrote %.0f bytes, and tar %.0f", got, want)
	}
	b.atLeast("extract of general files, one core, against "+theirs, race[theirs].seconds/race[oneCore].seconds, 1, times)
	return nil
}
