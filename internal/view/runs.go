package view

import (
	"context"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sweep"
)

// Runs are the runs of a collection, which package sweep finds as it does among sources.
type Runs struct {
	tree *sweep.Tree
	// lead has, for each kind, by how many its tables outnumber its other files.
	lead      map[string]int
	hasTables bool
	sweep     *sweep.Sweep // nil until it is needed
}

// Runs reads the names of all entries. What cannot be read is left to the walk that follows.
func (c *Collection) Runs(ctx context.Context) (*Runs, error) {
	return c.findRuns(ctx, func(*schema.Entry) {})
}

// findRuns is Runs, and shows each entry to visit.
func (c *Collection) findRuns(ctx context.Context, visit func(*schema.Entry)) (*Runs, error) {
	r := &Runs{tree: sweep.NewTree(), lead: map[string]int{}}
	return r, c.Walk(ctx, &Selection{}, func(entry Entry, err error) error {
		if err == nil {
			r.add(entry.Entry)
			visit(entry.Entry)
		}
		return nil
	})
}

func (r *Runs) add(e *schema.Entry) {
	path := SourcePath(e)
	if folder, isBundled := source.CutBundleExt(e.Bundle); isBundled {
		r.tree.AddBundle(folder)
	}
	switch {
	case e.IsFolder():
		r.tree.AddFolder(path)
	case e.PieceNumber() > 0, e.IsOriginal():
	case e.Kind == schema.Numbers:
		r.tree.AddFile(path)
		r.lead[sweep.Kind(path)]++
		r.hasTables = true
	default:
		r.tree.AddFile(path)
		r.lead[sweep.Kind(path)]--
	}
}

// HasTables reports whether there is any table. If not, the other files are taken for the results.
func (r *Runs) HasTables() bool { return r.hasTables }

// Of returns the set of the file at a [SourcePath], or nil.
func (r *Runs) Of(path string) *sweep.Set { return r.find().Of(path) }

func (r *Runs) find() *sweep.Sweep {
	if r.sweep == nil {
		r.sweep = r.tree.Sweep(func(kind string) bool { return r.lead[kind] > 0 || !r.hasTables })
	}
	return r.sweep
}

// SourcePath returns the clean path of an entry's source, or its name if it has none.
func SourcePath(e *schema.Entry) string {
	if e.Filename == "" {
		return e.Name
	}
	return e.Path()
}
