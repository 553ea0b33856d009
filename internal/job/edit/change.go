package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file says what an edit makes of the parameters and the name of one run. All of it is pure.

// rederive returns the stored parameters of a run whose path, header and list
// used to give before, and give after. Whatever those two agree on stays as it
// is stored, so what the user has set or unset is not undone.
func rederive(stored, before, after []attr.Attr) (next []attr.Attr) {
	for _, p := range after {
		if attr.Get(before, p.Name) == p.Value {
			p.Value = attr.Get(stored, p.Name)
		}
		if p.Value != nil {
			next = append(next, p)
		}
	}
	for _, p := range stored {
		if attr.Get(after, p.Name) == nil && !areAlike(attr.Get(before, p.Name), p.Value) {
			next = append(next, p)
		}
	}
	return next
}

// areAlike allows for a number that a cube has widened to text.
func areAlike(derived, stored any) bool {
	if text, isText := stored.(string); isText && params.IsNumber(derived) {
		stored = params.Parse(text)
	}
	return attr.Equal(derived, stored)
}

// apply carries out the orders. It fails rather than let one value take the place of another.
func (o orders) apply(stored []attr.Attr) ([]attr.Attr, error) {
	for _, p := range stored {
		name := o.renaming.Of(p.Name)
		if other := attr.Get(stored, name); name != p.Name && other != nil && !attr.Equal(other, p.Value) {
			return nil, fmt.Errorf("it has both %s=%s and %s=%s; %v one of them first",
				p.Name, attr.Format(p.Value), name, attr.Format(other), flagname.Unset)
		}
	}
	next := slices.Clone(o.renaming.Apply(stored))
	for _, p := range o.set {
		if i := slices.IndexFunc(next, func(q attr.Attr) bool { return q.Name == p.Name }); i >= 0 {
			next[i] = p
		} else {
			next = append(next, p)
		}
	}
	return next, nil
}

// A grouping is the parameters of a run, and those of their names that make its groups.
type grouping struct {
	params []attr.Attr
	keys   []string
}

// regroup moves a name that --group-by gave to where the same source would go after the edit.
func regroup(name string, before, after grouping) (string, error) {
	old, _ := params.Group(before.params, before.keys) // A run without those parameters is in no group.
	rest, isGrouped := strings.CutPrefix(name, old+"/")
	if old == "" || !isGrouped {
		return name, nil
	}
	for _, key := range after.keys {
		if params.Lookup(after.params, key) == nil {
			return "", fmt.Errorf("it would lose %s, by which the collection is grouped; %v on all runs gives that another name", key, flagname.Rename)
		}
	}
	next, err := params.Group(after.params, after.keys)
	return next + "/" + rest, err
}

// difference describes how two sets of parameters of e differ, or returns "".
func difference(e *schema.Entry, before, after []attr.Attr) string {
	lacking := func(from, in []attr.Attr) (words []string) {
		for _, p := range from {
			if !e.IsSameValue(p.Value, attr.Get(in, p.Name)) {
				words = append(words, p.Name+"="+attr.Format(p.Value))
			}
		}
		return words
	}
	lost, gained := strings.Join(lacking(before, after), " "), strings.Join(lacking(after, before), " ")
	switch {
	case lost == "" && gained == "":
		return ""
	case lost == "":
		return "gets " + gained
	case gained == "":
		return "loses " + lost
	}
	return lost + " → " + gained
}
