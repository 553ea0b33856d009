package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Carry takes over what users have added to another collection: attributes of
// groups, and datasets that [Writer.TakesAsTable] does not take. It calls left
// for each thing that it cannot copy and check.
func (d *Drafts) Carry(ctx context.Context, r *read.Reader, left func(what string)) error {
	c := &carrier{ctx: ctx, drafts: d, from: r, left: left}
	var err error
	if c.done, err = c.tableNames(); err != nil {
		return err
	}
	return c.carry()
}

func (c *carrier) carry() error {
	err := errors.Join(c.run(), c.closeOutput())
	if h5.IsDamage(err) {
		return fmt.Errorf("cannot copy from %s to %s: %w", c.from.Path, c.drafts.w.target().path, err)
	}
	return err
}

// carrier goes through all objects of one file. Users can add anything, so this is work for libhdf5.
type carrier struct {
	ctx    context.Context
	drafts *Drafts
	from   *read.Reader
	left   func(what string)
	done   map[string]bool // the names that are not its business
	walker libhdf5.Walker

	// isRebuild means that the output takes the file's place, so that links mean the same in it.
	isRebuild bool
	renamed   params.Renaming // the variables of its cube

	output *libhdf5.File // the finished draft; nil until something is to be copied
	groups *libhdf5.Groups
	draft  *draft
}

func (c *carrier) leave(name, why string) { c.left(fmt.Sprintf("%q %s", name, why)) }

func (c *carrier) isDryRun() bool { return c.drafts.w.cfg.DryRun }

func (c *carrier) run() error {
	var start [4]byte
	if _, err := c.from.File.ReadAt(start[:], 0); err != nil {
		return c.from.Fail("", err)
	}
	if string(start[:]) != "\x89HDF" {
		c.leave("/", "has a user block before it")
	}
	file, err := libhdf5.Open(c.from.File, c.from.Size)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	var links []string
	c.walker.Skipped = func(name string) { links = append(links, name) }
	if _, err := c.walker.Enter(file.Root(), ""); err != nil {
		return err
	}
	for name := c.walker.Next(); name != ""; name = c.walker.Next() {
		if c.done[name] {
			continue
		}
		if err := c.object(file.Root(), name); err != nil {
			return err
		}
	}
	for _, name := range links {
		if err := c.link(file.Root(), name); err != nil {
			return err
		}
	}
	if c.isRebuild && !c.isDryRun() {
		return c.rootAttrs(file.Root())
	}
	return nil
}

// link copies a soft or external link, in a rebuild.
func (c *carrier) link(root libhdf5.Object, name string) error {
	link, copyable, err := root.ReadLink(name)
	if !copyable || !c.isRebuild {
		c.leave(name, "is a link")
		return err
	}
	if c.isDryRun() {
		return nil
	}
	if placed, err := c.makeGroupsAbove(name); !placed {
		return err
	}
	if taken, err := c.output.Root().Has(name); taken || err != nil {
		c.leave(name, "is a link whose name is taken in the output")
		return err
	}
	c.draft.links[name] = link
	return c.output.Root().CreateLink(name, link)
}

// rootAttrs gives the user's attributes of the root group their exact types back.
func (c *carrier) rootAttrs(root libhdf5.Object) error {
	exact, err := root.ExactAttrs(c.from.Attrs)
	exact = slices.DeleteFunc(exact, func(a attr.Attr) bool {
		return schema.ValueSum(a.Value, 0) == schema.ValueSum(attr.Get(c.from.Attrs, a.Name), 0)
	})
	if err != nil || len(exact) == 0 {
		return err
	}
	if err := c.openOutput(); err != nil {
		return err
	}
	return c.output.Root().SetAttrs(exact...)
}

// tableNames returns the datasets that have been offered to [Writer.Copy].
func (c *carrier) tableNames() (map[string]bool, error) {
	names := map[string]bool{}
	err := c.from.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
		if err == nil && !e.InCube() && c.drafts.w.TakesAsTable(c.from, e) {
			names[e.Name] = true
		}
		return err
	})
	return names, err
}

func (c *carrier) object(root libhdf5.Object, name string) error {
	o, err := root.Open(name)
	if err != nil {
		return err
	}
	defer o.Close() //nolint:errcheck // It is only read.
	switch {
	case o.IsGroup():
		return c.group(o, name)
	case c.from.Layers != nil && c.from.Layers.Owns(name):
		return c.partOfCube(o, name)
	case o.IsDataset():
		return c.dataset(root, o, name)
	}
	c.leave(name, "is a named type")
	return nil
}

// group copies a group that has attributes or is empty. Any other comes about with its members.
func (c *carrier) group(o libhdf5.Object, name string) error {
	members, err := c.walker.Enter(o, name)
	if err != nil {
		return err
	}
	attrs, err := o.Attrs()
	if err != nil || len(attrs) == 0 && members > 0 || c.isDryRun() {
		return err
	}
	if placed, err := c.makeGroupsAbove(name + "/"); !placed {
		return err
	}
	return c.addAttrs(name, o, attrs)
}

// partOfCube copies the attributes that a user gave one of the cube's own datasets.
func (c *carrier) partOfCube(o libhdf5.Object, name string) error {
	if cube.IsDimension(name) && o.StoredSize() > 0 {
		c.leave(name, "has been given coordinates")
		return nil
	}
	attrs, err := o.Attrs()
	attrs = cube.UsersAttrs(name, attrs)
	if err != nil || len(attrs) == 0 || c.isDryRun() {
		return err
	}
	if err := c.openOutput(); err != nil {
		return err
	}
	place := name
	has, err := c.output.Root().Has(place)
	if !has && err == nil && c.renamed[name] != "" {
		place = c.renamed[name]
		has, err = c.output.Root().Has(place)
	}
	if !has || c.drafts.w.plan.Options.Layout != schema.Stack {
		c.leave(name, "has attributes that have no place in the output")
		return err
	}
	return c.addAttrs(place, o, attrs)
}

// addAttrs adds attributes of from to the output's object called name.
func (c *carrier) addAttrs(name string, from libhdf5.Object, theirs []attr.Attr) error {
	o, err := c.output.Root().Open(name)
	if err != nil {
		return err
	}
	ours, err := o.Attrs()
	lacks := lackingAttrs(name, ours, theirs, c.left)
	c.draft.carried[name] = schema.AttrsDigest(append(ours, lacks...), false)
	lacks, readErr := from.ExactAttrs(lacks)
	return errors.Join(err, readErr, o.AddAttrs(lacks), o.Close())
}

func (c *carrier) dataset(root, theirs libhdf5.Object, name string) error {
	described, err := theirs.Describe()
	if err != nil {
		return err
	}
	want, copyable, err := datasetDigest(theirs, described)
	if err == nil && !copyable {
		c.leave(name, "refers to other objects or needs a plug-in")
	}
	if !copyable || c.isDryRun() {
		return err
	}
	if misaligned, err := c.isMisaligned(described.Shape); misaligned || err != nil {
		c.leave(name, "seems to have a value for each run, and the runs have other places in the output")
		return err
	}
	if placed, err := c.makeGroupsAbove(name); !placed {
		return err
	}
	return c.copyDataset(root, name, want)
}

// copyDataset copies the dataset called name, whose digest is want, unless the output has one.
func (c *carrier) copyDataset(root libhdf5.Object, name string, want schema.Digest) error {
	output := c.output.Root()
	taken, err := output.Has(name)
	if err != nil {
		return err
	}
	if taken {
		got, err := digestAt(output, name, true)
		if err != nil || got != want {
			c.leave(name, "differs from the object of that name in the output")
			return err
		}
	} else if err := output.CopyFrom(root, name); h5.IsDamage(err) {
		c.leave(name, fmt.Sprintf("does not go into the 1.8 format (%v)", err))
		return nil
	} else if err != nil {
		return err
	}
	c.draft.carried[name] = want
	return nil
}

// isMisaligned reports whether a dataset of this shape has a value for each
// layer of its cube, and would not line up with those in the output.
func (c *carrier) isMisaligned(shape []int) (bool, error) {
	theirs := c.from.Layers
	if theirs == nil || theirs.Layer() == nil || len(shape) == 0 || shape[0] != theirs.Layers() {
		return false, nil
	}
	if err := c.openOutput(); err != nil {
		return false, err
	}
	ours, err := cube.NewPlainReader(libhdf5.ReaderOf(c.output))
	if err != nil || ours.Layers() < theirs.Layers() || c.drafts.w.plan.Options.Layout != schema.Stack {
		return true, nil //nolint:nilerr // An output without a cube has nothing to line up with.
	}
	for layer := 1; layer <= theirs.Layers(); layer++ {
		theirName, theirErr := theirs.NameOf(layer)
		ourName, ourErr := ours.NameOf(layer)
		if err := errors.Join(theirErr, ourErr); err != nil || theirName != ourName {
			return true, err
		}
	}
	return false, nil
}

// makeGroupsAbove reports whether the groups above name are in the output now.
func (c *carrier) makeGroupsAbove(name string) (placed bool, err error) {
	if err := c.openOutput(); err != nil {
		return false, err
	}
	err = c.groups.MakeAbove(name)
	if h5.IsRefusal(err) {
		c.leave(name, "has no place in the output")
		return false, nil
	}
	return err == nil, err
}

// openOutput opens the finished draft for writing again, after making one if no table needed it.
func (c *carrier) openOutput() error {
	if c.output != nil {
		return nil
	}
	w := c.drafts.w
	f := w.target()
	if f.draft == nil {
		if _, err := w.edit(c.ctx, f); err != nil {
			return err
		}
		if err := c.drafts.finish(c.ctx, f); err != nil {
			return err
		}
	}
	output, err := libhdf5.Edit(f.draft.storage, f.draft.storage.Size())
	if err != nil {
		return err
	}
	c.output = output
	c.groups = libhdf5.NewGroups(output.Root())
	c.draft = f.draft
	if c.draft.carried == nil {
		c.draft.carried = map[string]schema.Digest{}
		c.draft.links = map[string]libhdf5.Link{}
	}
	return nil
}

func (c *carrier) closeOutput() error {
	if c.output == nil {
		return nil
	}
	return c.output.Close()
}
