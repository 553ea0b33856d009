package rescue

import (
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// datasets is the [h5.Reader] of the entries that were chosen.
type datasets struct {
	remains *native.Remains
	cube    *cube.Remains // nil for a tree
	owned   io.Closer     // nil if the caller closes the file

	entries      []entry
	byName       map[string]*entry
	wholeSources map[string]bool // of pieces, by the name of their group
}

var (
	errLost      = h5.Damagef("it is lost, since its header is destroyed or cut off")
	errNoSums    = h5.Damagef("it is lost, since its checksums are")
	errMayBeLost = h5.Damagef("it may be among what is lost")
)

func (d *datasets) hasAny() bool {
	return slices.ContainsFunc(d.entries, func(e entry) bool { return e.derived != "" || e.layer > 0 })
}

func (d *datasets) indexNames() {
	d.byName = make(map[string]*entry, len(d.entries))
	for i, e := range d.entries {
		d.byName[e.Name] = &d.entries[i]
	}
}

// Root implements [h5.Reader].
func (d *datasets) Root() ([]attr.Attr, error) { return d.remains.Root, nil }

// Close implements [h5.Reader].
func (d *datasets) Close() error {
	if d.owned == nil {
		return nil
	}
	owned := d.owned
	d.owned = nil
	return owned.Close()
}

// Walk implements [h5.Reader].
func (d *datasets) Walk(top string, f h5.Filter, visit func(*h5.Dataset, error) error) error {
	for i, e := range d.entries {
		if top != "" && !strings.HasPrefix(e.Name+"/", top+"/") || !f.TakesName(e.Name) {
			continue
		}
		dataset, err := d.describe(&d.entries[i])
		if err == nil && f.Attrs != nil && !f.Attrs(e.Name, func(name string) any { return attr.Get(dataset.Attrs, name) }) {
			continue
		}
		if err == nil {
			err = check(dataset)
		}
		if err != nil {
			dataset = &h5.Dataset{Name: e.Name}
		}
		if err := visit(dataset, err); err != nil {
			return err
		}
	}
	return nil
}

// Lookup implements [h5.Reader]. It says that a name does not exist only if that is certain.
func (d *datasets) Lookup(name string) (*h5.Dataset, error) {
	if e := d.byName[name]; e != nil {
		return d.describe(e)
	}
	if folder := folderOf(name); d.remains.Groups[folder] || d.wholeSources[folder] {
		return nil, fs.ErrNotExist
	}
	return nil, errMayBeLost
}

func (d *datasets) describe(e *entry) (*h5.Dataset, error) {
	if e.layer > 0 {
		layer, _, err := d.cube.At(e.layer)
		if err == nil {
			layer.Name = e.Name
		}
		return layer, err
	}
	if e.Lost {
		return nil, errLost
	}
	dataset, err := d.remains.Dataset(e.Address, e.Name)
	if err != nil {
		return nil, err
	}
	if attr.Get(dataset.Attrs, schema.AttrInfo) == nil {
		return nil, errNoSums
	}
	dataset.Names = 1 // Its other names may be lost, so each that is left stands for itself.
	dataset.Values, err = d.remains.GuessChunks(dataset)
	return dataset, err
}

// check reads all of a dataset. A layer of a cube that has lost its checksums still
// has those of zlib in its chunks, and is given new ones.
func check(d *h5.Dataset) error {
	e, err := schema.NewEntry(d)
	if err != nil {
		return err
	}
	hasSums := e.Source != nil
	if !hasSums {
		e.Source = &schema.Source{Text: e.TextSum()}
		e.Difference = ""
	}
	if (d.Chunk != nil || !hasSums) && !e.HasOurChunks() {
		return native.ErrForeign
	}
	sum, err := read.Values(e, func([]byte) error { return nil })
	switch {
	case err != nil:
		return err
	case !hasSums:
		e.Source.Values = sum
		if !slices.Contains(d.Lost, schema.AttrInfo) {
			d.Lost = append(d.Lost, schema.AttrInfo)
		}
		d.Attrs = schema.SetAttrs(d.Attrs, attr.Attr{Name: schema.AttrDifference}, attr.Attr{Name: schema.AttrInfo, Value: e.FormatInfo()})
	case sum != e.Source.Values:
		return schema.ErrValues
	}
	return e.CheckText()
}

// Divert makes the walk give only entries. It calls failed in place of giving an error
// for damage, and lost for each attribute that an entry which it gives has lost.
func (f *File) Divert(failed func(name string, err error), lost func(attribute string)) {
	f.Datasets = diverted{f.datasets, failed, lost}
}

type diverted struct {
	h5.Reader
	failed func(name string, err error)
	lost   func(attribute string)
}

func (r diverted) Walk(top string, f h5.Filter, visit func(*h5.Dataset, error) error) error {
	return r.Reader.Walk(top, f, func(d *h5.Dataset, err error) error {
		if h5.IsDamage(err) {
			r.failed(d.Name, err)
			return nil
		}
		for _, attribute := range d.Lost {
			r.lost(attribute)
		}
		return visit(d, err)
	})
}
