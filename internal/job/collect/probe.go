package collect

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
)

// This file finds the kinds of files that are not worth trying as tables. To refuse
// a log, the parser has to try every way of reading it, which is slower than storing it.

const (
	// probedOfKind is how many files are tried. If most of a kind are tables,
	// the chance of meeting none of those is below one in a million.
	probedOfKind = 20
	// manyOfKind is how many files a kind must have for that to pay.
	manyOfKind = 5 * probedOfKind
)

// findPlainKinds returns the kinds with many files of which a sample has no table.
// What is named like a table is always tried, and so is a kind that has a table stored.
func (s *study) findPlainKinds(reading intake.Config, inputs []source.Input) map[string]bool {
	if s == nil {
		return nil
	}
	byKind := map[string][]source.Input{}
	for _, in := range inputs {
		if in.Form == source.Plain && reading.Query.MayBeTable(in.Name) && !reading.Query.Filter.Takes(in.Name) {
			kind := params.Kind(in.Name)
			byKind[kind] = append(byKind[kind], in)
		}
	}
	plain := map[string]bool{}
	for kind, files := range byKind {
		if len(files) >= manyOfKind && s.kinds[kind].tables == 0 && s.showsNoTable(reading, probeOf(files)) {
			plain[kind] = true
		}
	}
	return plain
}

// probeOf chooses by the names alone, in a way that no regular pattern of a sweep can follow.
func probeOf(files []source.Input) []source.Input {
	slices.SortFunc(files, func(a, b source.Input) int { return cmp.Compare(xxh3.HashString(a.Name), xxh3.HashString(b.Name)) })
	return files[:probedOfKind]
}

// showsNoTable reports whether all of the files have content, and none reads as a table.
func (s *study) showsNoTable(reading intake.Config, files []source.Input) bool {
	err := intake.Survey(s.job.Stop, lenient(reading), files, true, func(it *intake.Item) error {
		if it.HasTable || it.End != nil && (it.End.Err != nil || it.End.Stamp.Size == 0) {
			return errEnough
		}
		return nil
	})
	return err == nil
}

// lenient returns reading for a look at files whose runs may be at work.
func lenient(reading intake.Config) intake.Config {
	reading.MinAge = 0
	reading.IgnoresWriters = true
	reading.Parse.AcceptShort = true
	return reading
}
