package native

import (
	"errors"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Walk implements [h5.Reader]. It checks all that it passes: the indexes of
// each group, and the attributes and the index of each dataset that it visits.
// A fault in a group may be reported after some of its members.
func (r *reader) Walk(top string, f h5.Filter, visit func(*h5.Dataset, error) error) error {
	w := &walk{reader: r, scanner: r.borrow(), filter: f, unasked: f, visit: visit, path: []byte(top), entered: map[uint64]struct{}{}}
	defer r.giveBack(w.scanner)
	w.get = w.attrForFilter

	if top == "" {
		return w.step(r.file.root)
	}
	address, err := w.scanner.resolve(top)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return w.giveUp(err)
	}
	return w.step(address)
}

// deepestWalk keeps the recursion of a walk far from the limit of its stack.
const deepestWalk = 50_000

// walk is the state of one call of Walk. Its methods return only errors of visit.
type walk struct {
	reader  *reader
	scanner *scanner
	filter  h5.Filter
	visit   func(*h5.Dataset, error) error

	path    []byte              // of the current object
	depth   int                 // how many groups are above it
	unasked h5.Filter           // the functions of the filter that have not seen it yet
	entered map[uint64]struct{} // the groups, by address

	// get is attrForFilter, bound once.
	get    func(name string) any
	getErr error
}

// step visits the object at an address, and all below it.
func (w *walk) step(address uint64) error {
	w.unasked = w.filter
	o, err := w.scanner.readObject(address)
	if err != nil {
		return w.giveUp(err)
	}
	if o.isGroup() {
		return w.enter(o)
	}
	d, err := w.describe(o)
	switch {
	case err != nil:
		return w.giveUp(err)
	case d == nil:
		return nil
	}
	return w.visit(d, nil)
}

// giveUp deals with the current object, which could not be read. It hands it to
// the fallback if it was declined, and else reports it.
func (w *walk) giveUp(err error) error {
	name := string(w.path)
	if isUnknown(err) {
		var other h5.Reader
		other, err = w.reader.fallback(err)
		if err == nil {
			return other.Walk(name, w.unasked, w.visit)
		}
	}
	return w.report(err)
}

func (w *walk) report(err error) error {
	name := string(w.path)
	if name == "" {
		name = "/"
	}
	return w.visit(&h5.Dataset{Name: name}, err)
}

func (w *walk) enter(o *object) error {
	if _, isEntered := w.entered[o.address]; isEntered {
		if o.names < 2 {
			return w.report(h5.Damagef("a group has more names than it knows of"))
		}
		return nil
	}
	if w.depth == deepestWalk {
		return w.giveUp(format.Unknown("groups that are nested this deep"))
	}
	w.depth++
	defer func() { w.depth-- }()
	g, err := w.scanner.openGroup(o)
	w.entered[o.address] = struct{}{}
	if err != nil {
		return w.giveUp(err)
	}

	length := len(w.path)
	started := false
	var stop error
	err = w.scanner.eachLink(g, func(link format.Link) error {
		started = true
		if link.Address == format.Undefined {
			return nil
		}
		if length > 0 {
			w.path = append(w.path, '/')
		}
		w.path = append(w.path, link.Name...)
		stop = w.step(link.Address)
		w.path = w.path[:length]
		return stop
	})
	switch {
	case stop != nil || err == nil:
		return stop
	case started:
		return w.report(err)
	}
	return w.giveUp(err)
}

// describe returns nil for a dataset that the filter passes over.
func (w *walk) describe(o *object) (*h5.Dataset, error) {
	name := string(w.path)
	if !w.filter.TakesName(name) {
		return nil, nil
	}
	w.unasked.Name = nil
	if err := w.scanner.gatherAttrs(o); err != nil {
		return nil, err
	}
	w.unasked.Attrs = nil
	w.getErr = nil
	if w.filter.Attrs != nil {
		takes := w.filter.Attrs(name, w.get)
		if !takes || w.getErr != nil {
			return nil, w.getErr
		}
	}
	d, err := w.scanner.describe(o)
	if err != nil {
		return nil, err
	}
	if err := d.values.readIndex(w.scanner); err != nil {
		return nil, err
	}
	return d.handOut(w.reader, name), nil
}

// attrForFilter returns an attribute of the current dataset.
func (w *walk) attrForFilter(name string) any {
	value, err := w.scanner.attrValue(&w.scanner.object, name)
	if isUnknown(err) {
		var d *h5.Dataset
		d, err = w.reader.lookupElsewhere(string(w.path), err)
		if err == nil {
			value = attr.Get(d.Attrs, name)
		}
	}
	if err != nil {
		w.getErr = err
		return nil
	}
	return value
}
