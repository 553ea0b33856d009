// Package verify reads a whole file back, compares each entry with its
// checksums, and has libhdf5 confirm what our own reader found.
package verify

import (
	"cmp"
	"context"
	"fmt"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Result is the outcome of checking one entry.
type Result struct {
	*schema.Entry
	// Err says what is damaged, without naming the file or the entry.
	Err error
	// Warning says what has changed, in a way that a user may have meant, or is "".
	Warning string
	// IsEdited means that this change cannot be damage.
	IsEdited bool
	// Skipped means that the values could not be read here, which is no damage:
	// they are in another file, need a plug-in, or have an exotic type.
	Skipped bool
	// Whole means that the warning is about the file, and that there is no such entry.
	Whole bool
}

// ParamsChanged is the warning for an entry whose [schema.Entry.ParamsChanged].
const ParamsChanged = "a parameter that was stored as text has been changed or removed since; if you did not edit it, it is damaged"

// File decompresses every entry, on up to jobs CPUs, and compares it with its
// checksums; one whose Source is nil has none. libhdf5 must find each, and read
// a sample alike, or all if thorough. File calls report for each, one call at a time, in no fixed
// order, and for the name "/" if the root group or an index of names is
// damaged or changed, and for a damaged dataset that is part of a cube.
func File(ctx context.Context, r *read.Reader, jobs int, thorough bool, report func(Result)) error {
	if r.OptionsChanged {
		report(Result{Entry: &schema.Entry{Name: "/", Kind: schema.Other}, Err: schema.ErrOptionsChanged})
	}
	if err := r.CheckLists(); err != nil {
		report(Result{Entry: &schema.Entry{Name: "/", Kind: schema.Other}, Err: err})
	}
	for _, change := range r.ChangedTexts() {
		warning := fmt.Sprintf("its attribute %q has been changed since it was stored", change.Name)
		if !change.IsEdited {
			warning += "; if you did not edit it, it is damaged"
		}
		report(Result{Entry: &schema.Entry{Name: "/", Kind: schema.Other}, Warning: warning, IsEdited: change.IsEdited, Whole: true})
	}
	if r.Layers != nil {
		r.Layers.Check(func(name string, err error) {
			report(Result{Entry: &schema.Entry{Name: name, Kind: schema.Other}, Err: err})
		})
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	missed := false
	return ReadBack(ctx, r, Pass{
		Jobs:     jobs,
		Thorough: thorough,
		Skip:     func(*schema.Entry) bool { return false },
		Visit: func(b *Reading, objection error) error {
			v := Result{Entry: b.Entry, Err: cmp.Or(b.Err, b.Mismatch, objection), Skipped: b.Skipped}
			if v.Err == nil && b.ParamsChanged() {
				v.Warning = ParamsChanged
			}
			if ctx.Err() == nil {
				report(v)
			}
			return nil
		},
		// The entry has had its verdict, and the fault is in an index.
		Missed: func(name string, err error) error {
			if !missed {
				report(Result{Entry: &schema.Entry{Name: "/", Kind: schema.Other}, Err: fmt.Errorf("%s: %w", name, err)})
			}
			missed = true
			return nil
		},
	})
}
