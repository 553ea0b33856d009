// Package rewrite is the one way in which entries get from one file into another:
// for a merge, an edit, or to be rid of dead space.
//
// The tables go first, with their chunks as they are. [Copier.All] takes them
// for a file that is to take the place of theirs, and [Copier.Sources] for
// another collection. Once the output is finished, [Copied.CopyRest] adds what
// users have put beside them.
package rewrite

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// A Copier readies the entries of one file for another. It is for one goroutine, and must be closed.
type Copier struct {
	from   *read.Reader
	packer *encode.Packer
	table  encode.Table
	copied *Copied

	// linked has the entries of each dataset with several names, by address. It is nil until one is met.
	linked map[uint64][]*schema.Entry
	// usualForms are those of the datasets whose attributes all have the types in which they are shown.
	usualForms map[uint64]bool
	library    *libhdf5.File // nil until it is needed
}

// Copied says which datasets of a file a [Copier] has dealt with.
type Copied struct {
	done map[string]bool
	// tables has the new name of each table with several names, by its old address.
	tables map[uint64]string

	intoCube bool
	// takesPlace means that the output takes the file's place, so that links mean the same in it.
	takesPlace bool
	renamed    params.Renaming // the variables of its cube
}

// NewCopier returns a copier into the collection that packer works for.
func NewCopier(from *read.Reader, packer *encode.Packer) *Copier {
	copied := &Copied{done: map[string]bool{}, tables: map[uint64]string{}, intoCube: packer.Options.IsCube()}
	return &Copier{from: from, packer: packer, copied: copied, usualForms: map[uint64]bool{}}
}

// Close leaves the file open.
func (c *Copier) Close() {
	c.table.Reset()
	if c.library != nil {
		_ = c.library.Close() // It was only read.
	}
}

// Table readies an entry for the output, whose cube has the given layers, if it
// has one yet. The table is valid until the next call.
func (c *Copier) Table(e *schema.Entry, layers *schema.Cube) (*encode.Table, error) {
	t, err := c.convert(e, layers)
	if err == nil {
		c.keepAttrTypes(t, e.Dataset)
	}
	return t, err
}

func (c *Copier) convert(e *schema.Entry, layers *schema.Cube) (*encode.Table, error) {
	switch {
	case slices.ContainsFunc(e.Params, IsUncopyable):
		return nil, h5.Refusef("it has an attribute that refers to other objects")
	case !e.Dataset.Readable || e.Rows*e.Cols == 0 && e.Kind != schema.Bytes:
		return nil, h5.Refusef("it is empty, or its values are in another file or need a plug-in")
	}
	t := &c.table
	t.Reset()
	t.Entry = *e
	t.Dataset = nil
	t.Type = c.typeFor(e, layers)
	t.Filename = cmp.Or(e.Filename, e.Name)
	t.SetSource(*cmp.Or(e.Source, &schema.Source{}))
	t.Source.Rounded = c.from.IsRounded(e)
	if e.InCube() {
		t.Shape = nil
	}

	filtersFit := !e.Dataset.Unshuffled || !c.copied.intoCube
	if e.HasOurChunks() && filtersFit && t.Type.Equal(e.Type) {
		t.TakeChunks(e.Dataset, c.packer.Options)
		return t, nil
	}
	c.packer.Start(t)
	if err := c.readAs(e, t.Type, c.packer); err != nil {
		return nil, err
	}
	return t, c.packer.Finish()
}

// typeFor returns the type that an entry is to have in the output.
func (c *Copier) typeFor(e *schema.Entry, layers *schema.Cube) element.Type {
	if layers != nil && e.Kind == schema.Numbers && e.Type.IsNumber() {
		return layers.Type
	}
	// A shard may have happened to see only whole numbers.
	widens := c.packer.Options.Integers == "float64" && c.from.Options != nil && c.from.Options.Integers == "int64"
	if widens && e.Type.Equal(element.Int64) && c.readAs(e, element.Float64, io.Discard) == nil {
		return element.Float64
	}
	return e.Type
}

// readAs writes the values of e to w as another type, and refuses to change any.
func (c *Copier) readAs(e *schema.Entry, as element.Type, w io.Writer) error {
	var converted []byte
	return c.from.Read(e, func(rows []byte) error {
		if !as.Equal(e.Type) {
			var exact bool
			converted, exact = cast.Exact(converted[:0], as, e.Type, rows)
			if !exact {
				return encode.RefuseForCube("the cube's type, %v, would change its values", as)
			}
			rows = converted
		}
		_, err := w.Write(rows)
		return err
	})
}

// keepAttrTypes keeps an attribute that a user has stored as a float32, say, from
// becoming the float64 as which it is shown. Only libhdf5 tells the types, but
// it need not be asked twice about datasets of one form.
func (c *Copier) keepAttrTypes(t *encode.Table, d *h5.Dataset) {
	if t.IsLayer() || d.Layer > 0 || c.from.Searched || c.usualForms[d.Form] {
		return
	}
	exact, err := c.exactAttrs(d)
	isUsual := true
	for i := 0; i < len(exact) && err == nil; i++ { // In a file that libhdf5 cannot read, the values have to do.
		if schema.ValueSum(exact[i].Value, 0) != schema.ValueSum(d.Attrs[i].Value, 0) {
			t.WriteAs(d.Attrs[i], exact[i])
			isUsual = false
		}
	}
	c.usualForms[d.Form] = isUsual && d.Form != 0
}

func (c *Copier) exactAttrs(d *h5.Dataset) ([]attr.Attr, error) {
	if c.library == nil {
		library, err := libhdf5.Open(c.from.File, c.from.Size)
		if err != nil {
			return nil, err
		}
		c.library = library
	}
	dataset, err := c.library.Root().Open(d.Name)
	if err != nil {
		return nil, err
	}
	exact, err := dataset.ExactAttrs(d.Attrs)
	return exact, errors.Join(err, dataset.Close())
}

// namesOf returns an entry for each name that the dataset of e has. The one that we gave it comes first.
func (c *Copier) namesOf(e *schema.Entry) []*schema.Entry {
	if e.Dataset == nil || e.Dataset.Names < 2 {
		return nil
	}
	if c.linked == nil {
		c.findLinked()
	}
	return c.linked[e.Dataset.Address]
}

func (c *Copier) findLinked() {
	c.linked = map[uint64][]*schema.Entry{}
	// The walk that has led here reports any damage.
	_ = c.from.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
		if err != nil || e.Dataset.Names < 2 {
			return nil //nolint:nilerr // See above.
		}
		names := c.linked[e.Dataset.Address]
		place := len(names)
		if place > 0 && e.HasOwnName() && !names[0].HasOwnName() {
			place = 0
		}
		c.linked[e.Dataset.Address] = slices.Insert(names, place, e)
		return nil
	})
}
