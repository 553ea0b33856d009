package edit

import (
	"cmp"
	"fmt"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job/parameters"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
)

// A reviser decides about the entries of one file. It gives the same answers each time.
type reviser struct {
	file      store.File
	selection *view.Selection
	remove    bool
	orders    orders

	old  schema.Options
	next schema.Options // what the file is to record
	// before is how the runs were named. after is nil unless they are named anew.
	before, after *params.Rules
	byHand        params.ByHand
	// anew gives the runs every value that the rules do, and settles leaves alone what is not wholly this program's.
	anew, settles bool
}

// A entryPlan is what becomes of one entry.
type entryPlan struct {
	action rewrite.Action
	change string // for the user
	// caution is something that the user should know, or "".
	caution string
}

// selects reports whether the edit is about e. One that another program stored
// gets the parameters that its name gives, as in a listing.
func (r *reviser) selects(e *schema.Entry) bool {
	if e.Source == nil {
		e.Params = r.before.Complete(e.Name, e.Params)
	}
	switch {
	case r.settles:
		_, isOurs := parameters.StoredOf(e)
		return isOurs && !e.ParamsChanged()
	case !r.selection.Takes(e):
		return false
	case r.file.IsRun(e):
		return true
	case e.Kind == schema.Bytes && !r.remove: // The files of a run's folder have its parameters.
		return len(e.Params) > 0 || r.anew && e.HasSource() || r.selection.AsksFor(e)
	}
	// What the user has added does not go with its group, or for its size.
	return r.remove && (e.HasSource() || r.selection.AsksFor(e))
}

// revise is [store.Revision.Revise].
func (r *reviser) revise(e *schema.Entry, unreadable error) (rewrite.Action, error) {
	v, err := r.plan(e, unreadable)
	return v.action, err
}

// plan gives e its new name and parameters, if it has any.
func (r *reviser) plan(e *schema.Entry, unreadable error) (entryPlan, error) {
	selected := r.selects(e)
	switch {
	case selected && r.remove && (unreadable == nil || r.selection.AsksFor(e)):
		return entryPlan{action: rewrite.Omit, change: "is removed"}, nil
	case unreadable != nil:
		return entryPlan{}, fmt.Errorf("%w; edit %v takes it out by its name", unreadable, flagname.Remove)
	case !selected:
		return entryPlan{}, nil
	}
	name := e.Name
	v, err := r.change(e)
	if err != nil {
		return v, fmt.Errorf("%s: %s: %w", r.file.Path, name, err)
	}
	return v, nil
}

func (r *reviser) change(e *schema.Entry) (v entryPlan, err error) {
	stored := e.TreeParams()
	next := stored
	if r.after != nil {
		if next, v.caution, err = r.nameAnew(e, stored); err != nil {
			return v, err
		}
	}
	if next, err = r.orders.apply(next); err != nil {
		return v, err
	}
	name, err := regroup(e.Name, grouping{stored, r.old.GroupBy}, grouping{next, r.next.GroupBy})
	if err != nil {
		return v, err
	}

	v.change = difference(e, stored, next)
	if name != e.Name {
		v.change += ", and moves to " + name
	}
	if e.ParamsChanged() {
		v.caution = "a parameter has been changed by another program, or is damaged; it is taken as it stands"
		v.change = cmp.Or(v.change, "gets new checksums")
	}
	if v.change != "" {
		v.action = rewrite.Change
	}
	e.Name = name
	e.Params = next
	return v, nil
}

// nameAnew first follows the change of the rules, and then mends what was read otherwise than they do today.
func (r *reviser) nameAnew(e *schema.Entry, stored []attr.Attr) (next []attr.Attr, caution string, err error) {
	s, _ := parameters.StoredOf(e)
	switch {
	case r.settles:
		s.Params = stored
	case e.Kind == schema.Bytes:
		s.Params = rederive(stored, r.before.ForOther(s.Path), r.after.ForOther(s.Path))
	case r.before.IsListed(s.Path, s.Header) && !r.after.IsListed(s.Path, s.Header):
		return stored, "fits no row of the parameter list any more, and keeps its parameters", nil
	default:
		after, warnings, err := r.after.For(s.Path, s.Header)
		if err != nil {
			return nil, "", fmt.Errorf("%w; name the runs that the edit is meant for", err)
		}
		if len(warnings) > 0 {
			caution = warnings[0]
		}
		before, _, _ := r.before.For(s.Path, s.Header) // If it was stored under other rules, all its parameters stay.
		s.Params = rederive(stored, before, after)
	}
	return r.after.Reread(s, r.byHand, r.anew), caution, nil
}
