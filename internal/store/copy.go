package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// A Copy is what became of one table of another collection.
type Copy struct {
	Entry   *schema.Entry
	Ticket  Ticket
	Outcome Outcome
}

// A Merge hears how the tables of another collection's file are added.
type Merge struct {
	// IsEdited reports whether the parameters of a source's tables may be more than a reading of that.
	// Then they count where the same bytes are stored with others.
	IsEdited func([]*schema.Entry) bool
	// Takes chooses the tables, and may change their parameters.
	Takes func(*schema.Entry) bool
	// Added gets all tables of a source that was accepted.
	Added func([]Copy)
	// Refused gets the table for which a source was refused, with the [h5.Refusal].
	Refused func(e *schema.Entry, refusal error)
}

// CopyTables is Add for the tables of another collection's file. Their chunks are
// copied as they are, unless this one needs others. The result is for [Drafts.CopyRest].
func (w *Writer) CopyTables(ctx context.Context, r *read.Reader, m Merge) (*rewrite.Copied, error) {
	w.packer.Packing = w.Packing()
	copier := rewrite.NewCopier(r, &w.packer)
	defer copier.Close()
	return copier.Sources(rewrite.Choice{Takes: m.Takes, IsTaken: w.Has}, func(entries []*schema.Entry) error {
		from := origin{isCopy: true, isPartial: !schema.AreWhole(entries)}
		if from.isPartial || m.IsEdited(entries) {
			from.edited = entries
		}
		copies := make([]Copy, len(entries))
		for i, e := range entries {
			t, err := copier.Table(e, w.collection.cube)
			if err == nil {
				t.More = i < len(entries)-1
				copies[i].Ticket, copies[i].Outcome, err = w.add(ctx, t, from)
			}
			if h5.IsRefusal(err) {
				m.Refused(e, err)
				return w.abandon()
			}
			if err := cmp.Or(err, context.Cause(ctx)); err != nil {
				return err
			}
			e.Params = t.Params
			copies[i].Entry = e
		}
		m.Added(copies)
		return nil
	})
}

// CopyRest takes over what users have added to a file whose tables have been
// copied. It calls left for each thing that it cannot copy and check.
func (d *Drafts) CopyRest(ctx context.Context, r *read.Reader, tables *rewrite.Copied, left func(what string)) error {
	to := rewrite.Destination{Left: left}
	if !d.w.cfg.DryRun {
		to.Open = func() (*rewrite.Output, error) { return d.output(ctx) }
	}
	err := tables.CopyRest(r, to)
	if h5.IsDamage(err) {
		return fmt.Errorf("cannot copy from %s to %s: %w", r.Path, d.w.target().path, err)
	}
	return err
}

// output returns the finished draft for new objects, after making one if no table needed it.
func (d *Drafts) output(ctx context.Context) (*rewrite.Output, error) {
	f := d.w.target()
	if f.draft == nil {
		if _, err := d.w.edit(ctx, f); err != nil {
			return nil, err
		}
		if err := d.finish(ctx, f); err != nil {
			return nil, err
		}
	}
	return f.draft.output()
}
