package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// An Action is what [Copier.All] does with an entry.
type Action uint8

// The actions.
const (
	Keep   Action = iota // it stays as it was, whatever has been done to the Entry
	Change               // it gets the Name and Params that the Entry has been given
	Omit
)

// A Revision says how the entries of a file are to change. The zero Revision changes nothing.
type Revision struct {
	// Revise decides about each entry, and may be asked twice. It is told if that could not be read.
	Revise func(e *schema.Entry, err error) (Action, error)
	// Renamed tells where the attributes of a cube's variables go.
	Renamed params.Renaming
}

// A CannotKeepError says that a file holds something which would be lost if it were written anew.
type CannotKeepError struct{ Path, What string }

func (e *CannotKeepError) Error() string {
	return fmt.Sprintf("%s cannot be written anew without loss: %s", e.Path, e.What)
}

// All passes put each table, as revised, together with the entry that it comes
// from. They are for an empty file that is to take the place of theirs.
func (c *Copier) All(rev Revision, put func(t *encode.Table, old *schema.Entry) error) (*Copied, error) {
	c.copied.takesPlace = true
	c.copied.renamed = rev.Renamed
	if i := slices.IndexFunc(c.from.Attrs, IsUncopyable); i >= 0 {
		return nil, &CannotKeepError{c.from.Path, refersToObjects("/", c.from.Attrs[i])}
	}
	return c.copied, c.from.Walk(read.Filter{}, func(e *schema.Entry, unreadable error) error {
		if unreadable == nil {
			unreadable = c.from.Fail(e.Name, e.CheckNothingLost())
		}
		err := c.entry(rev, e, unreadable, put)
		if refusal, is := errors.AsType[*h5.Refusal](err); is {
			return &CannotKeepError{c.from.Path, fmt.Sprintf("%q: %s", e.Name, refusal.Reason)}
		}
		return err
	})
}

func (c *Copier) entry(rev Revision, e *schema.Entry, unreadable error, put func(*encode.Table, *schema.Entry) error) error {
	next, action, err := rev.apply(e, unreadable)
	switch {
	case err != nil:
		return err
	case action == Omit:
		c.copied.done[e.Name] = true
		return nil
	case unreadable != nil:
		return unreadable
	}
	if names := c.namesOf(e); len(names) > 0 {
		if next, action, err = rev.applyToLinked(names); err != nil || next == nil {
			return err
		}
		if next.Dataset.Name != e.Name {
			return nil // It becomes a link again.
		}
		c.copied.tables[e.Dataset.Address] = next.Name
	}
	if action == Keep && !e.InCube() && (e.Source == nil || !e.HasSource()) {
		return nil // It is not ours, and so is copied just as it is with the rest.
	}
	c.copied.done[e.Name] = true
	t, err := c.revisedTable(next, action)
	if err != nil {
		return err
	}
	return put(t, e)
}

// revisedTable gives a table the checksums that it had. If somebody has edited
// it, or it is damaged, verify must go on saying so.
func (c *Copier) revisedTable(e *schema.Entry, action Action) (*encode.Table, error) {
	t, err := c.convert(e, c.from.Cube)
	switch {
	case err != nil:
		return nil, err
	case e.Source == nil:
	case action == Keep:
		t.KeepAttrs(e.Dataset.Attrs)
	case e.Source.Garbled:
		return nil, c.from.Fail(e.Name, schema.ErrInfo)
	case t.Source.Text != e.Source.Text:
		t.KeepTextSum(e.Source.Text)
	}
	c.keepAttrTypes(t, e.Dataset)
	return t, t.Refusal()
}

// apply returns what is to take the place of e.
func (rev Revision) apply(e *schema.Entry, unreadable error) (*schema.Entry, Action, error) {
	if rev.Revise == nil {
		return e, Keep, nil
	}
	next := *e
	next.Params = slices.Clone(e.Params)
	action, err := rev.Revise(&next, unreadable)
	if action != Change {
		next = *e
		next.Params = slices.Clone(e.Params)
	}
	if action == Change {
		forgetParamSums(&next)
	}
	if rev.restoreNumbers(&next, e.WidenedNumbers()) && action == Keep {
		action = Change
	}
	return &next, action, err
}

// forgetParamSums has the checksums of an entry's parameters taken anew.
func forgetParamSums(e *schema.Entry) {
	if e.Source != nil {
		e.Source = new(*e.Source)
		e.Source.ParamSums = nil
	}
}

// restoreNumbers undoes the widening of parameters to text in a cube, and reports
// whether there was any. The run that caused it may be gone. If it is not, they are widened again.
func (rev Revision) restoreNumbers(e *schema.Entry, numbers []attr.Attr) bool {
	for _, number := range numbers {
		for i, a := range e.Params {
			hasName := a.Name == number.Name || a.Name == rev.Renamed[number.Name]
			if hasName && a.Value == any(schema.CubeText(number.Value)) {
				e.Params[i].Value = number.Value
			}
		}
	}
	return len(numbers) > 0
}

// applyToLinked is apply for a dataset with several names. It returns the entry
// of the first name that stays, with the parameters that any of them is given.
func (rev Revision) applyToLinked(names []*schema.Entry) (first *schema.Entry, action Action, err error) {
	for _, e := range names {
		next, chosen, err := rev.apply(e, nil)
		switch {
		case err != nil:
			return nil, Keep, err
		case chosen == Omit:
		case first == nil:
			first = next
			action = chosen
		case chosen == Change && action == Keep:
			first.Params = next.Params
			forgetParamSums(first)
			action = Change
		}
	}
	return first, action, nil
}
