package collect

import (
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// This file keeps a job that replaces from costing a table when it is run again.

// newRivals counts all inputs as rivals, until they have been read and named.
func newRivals(o schema.Options, inputs []source.Input, problems []source.Problem) *verdict.Rivals {
	rivals := verdict.NewRivals(o.Flat, len(o.GroupBy) > 0)
	for _, in := range inputs {
		countRival(rivals, in, 1)
	}
	for _, p := range problems {
		if !p.Special { // It may be a folder that could not be read.
			rivals.CountFolder(source.Clean(p.Path), 1)
		}
	}
	return rivals
}

func countRival(rivals *verdict.Rivals, in source.Input, n int) {
	if in.Form != source.Bundle {
		rivals.CountFile(in.Name, n)
		return
	}
	folder, _ := source.CutBundleExt(in.Name)
	rivals.CountFolder(folder, n)
}

// resolveRival notes that an input has been read and named, but for the files at the refused paths.
func (c *collector) resolveRival(in source.Input, refused []string) {
	if c.rivals == nil {
		return
	}
	countRival(c.rivals, in, -1)
	for _, name := range refused {
		if name == "" { // The rest of a cut bundle may hold anything.
			countRival(c.rivals, in, 1)
		} else {
			c.rivals.CountFile(name, 1)
		}
	}
}

// protector returns the test for [store.Plan.Protects]. A rival that did not even
// exist when a source was deleted cannot be waited for. So a stored table is
// never replaced from another source if the command would take its own too.
func protector(scope *source.Scope) func(stored, table *schema.Entry) bool {
	return func(stored, table *schema.Entry) bool {
		switch {
		case stored.Bundle != "":
			return stored.Bundle != table.Bundle && scope.CoversName(stored.Bundle)
		case stored.Filename == "" || table.Bundle != "":
			return false
		}
		return !scope.IsSame(stored.Filename, table.Filename) && scope.Covers(stored.Filename)
	}
}
