package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A Destination is where [Copied.CopyRest] puts what it copies.
type Destination struct {
	// Open returns the file, which has all its tables. It is called only if there
	// is something to copy. If it is nil, CopyRest only says what it could not copy.
	Open func() (*Output, error)
	// Left hears of each thing that cannot be copied and checked.
	Left func(what string)
}

// CopyRest copies what users have added to the file: attributes of groups, links,
// and the datasets that were not copied as tables.
func (c *Copied) CopyRest(from *read.Reader, to Destination) error {
	rest := &restCopier{Destination: to, Copied: c, from: from}
	return errors.Join(rest.run(), rest.closeOutput())
}

// CopyAllRest is CopyRest that fails with a [CannotKeepError] rather than leave anything.
func (c *Copied) CopyAllRest(from *read.Reader, open func() (*Output, error)) error {
	var lost error
	left := func(what string) { lost = cmp.Or(lost, error(&CannotKeepError{from.Path, what})) }
	err := c.CopyRest(from, Destination{Open: open, Left: left})
	return cmp.Or(err, lost)
}

// restCopier goes through all objects of one file. Users can add anything, so this is work for libhdf5.
type restCopier struct {
	Destination
	*Copied
	from   *read.Reader
	walker libhdf5.Walker
	// copied has the name in the output of each dataset with several names, by its address.
	copied map[uint64]string

	// These are nil until something is to be copied.
	output *libhdf5.File
	groups *libhdf5.Groups
	record *Output
}

func (c *restCopier) leave(name, why string) { c.Left(fmt.Sprintf("%q %s", name, why)) }

func (c *restCopier) isDryRun() bool { return c.Open == nil }

func (c *restCopier) run() error {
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
	c.copied = maps.Clone(c.tables)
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
	if c.takesPlace && !c.isDryRun() {
		return c.rootAttrs(file.Root())
	}
	return nil
}

// link copies a soft or external link, which means the same only in an output that takes the file's place.
func (c *restCopier) link(root libhdf5.Object, name string) error {
	link, copyable, err := root.ReadLink(name)
	if !copyable || !c.takesPlace {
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
	c.record.links[name] = link
	return c.output.Root().CreateLink(name, link)
}

// rootAttrs gives the user's attributes of the root group their exact types back.
func (c *restCopier) rootAttrs(root libhdf5.Object) error {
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

func (c *restCopier) object(root libhdf5.Object, name string) error {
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
func (c *restCopier) group(o libhdf5.Object, name string) error {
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
func (c *restCopier) partOfCube(o libhdf5.Object, name string) error {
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
	if !has || !c.intoCube {
		c.leave(name, "has attributes that have no place in the output")
		return err
	}
	return c.addAttrs(place, o, attrs)
}

// addAttrs adds attributes of from to the output's object called name.
func (c *restCopier) addAttrs(name string, from libhdf5.Object, theirs []attr.Attr) error {
	o, err := c.output.Root().Open(name)
	if err != nil {
		return err
	}
	ours, err := o.Attrs()
	lacks := LackingAttrs(name, ours, theirs, c.Left)
	c.record.digests[name] = schema.AttrsDigest(append(ours, lacks...), false)
	lacks, readErr := from.ExactAttrs(lacks)
	return errors.Join(err, readErr, o.AddAttrs(lacks), o.Close())
}

func (c *restCopier) dataset(root, theirs libhdf5.Object, name string) error {
	described, err := theirs.Describe()
	if err != nil {
		return err
	}
	if first, isFurtherName := c.copied[described.Address]; isFurtherName && !c.isDryRun() {
		if linked, err := c.linkTo(first, theirs, name); linked || err != nil {
			return err
		}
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
	if described.Names > 1 {
		c.copied[described.Address] = name
	}
	return c.copyDataset(root, name, want)
}

// linkTo makes name a hard link to the output's dataset called first, if name is free and that has the values of theirs.
func (c *restCopier) linkTo(first string, theirs libhdf5.Object, name string) (linked bool, err error) {
	if err := c.openOutput(); err != nil {
		return false, err
	}
	output := c.output.Root()
	taken, nameErr := output.Exists(name)
	isThere, firstErr := output.Exists(first)
	if err := errors.Join(nameErr, firstErr); err != nil || taken || !isThere {
		return false, err
	}
	ours, err := output.Open(first)
	if err != nil {
		return false, err
	}
	same, err := haveSameValues(ours, theirs)
	if err := errors.Join(err, ours.Close()); err != nil || !same {
		return false, err
	}
	if placed, err := c.makeGroupsAbove(name); !placed {
		return true, err
	}
	c.record.hardLinks[name] = first
	return true, output.CreateHardLink(name, first)
}

// copyDataset copies the dataset called name, whose digest is want, unless the output has one.
func (c *restCopier) copyDataset(root libhdf5.Object, name string, want schema.Digest) error {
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
	c.record.digests[name] = want
	return nil
}

// isMisaligned reports whether a dataset of this shape has a value for each
// layer that its cube has or once had, and would not line up with those in the output.
func (c *restCopier) isMisaligned(shape []int) (bool, error) {
	theirs := c.from.Layers
	if theirs == nil || theirs.Layer() == nil || len(shape) == 0 {
		return false, nil
	}
	runs := shape[0]
	if runs > theirs.Layers() || runs < theirs.Layers() && !c.from.OnceHeld(runs) {
		return false, nil
	}
	if err := c.openOutput(); err != nil {
		return false, err
	}
	ours, err := cube.NewPlainReader(libhdf5.ReaderOf(c.output))
	if err != nil || ours.Layers() < runs || !c.intoCube {
		return true, nil //nolint:nilerr // An output without a cube has nothing to line up with.
	}
	for layer := 1; layer <= runs; layer++ {
		theirName, theirErr := theirs.NameOf(layer)
		ourName, ourErr := ours.NameOf(layer)
		if err := errors.Join(theirErr, ourErr); err != nil || theirName != ourName {
			return true, err
		}
	}
	return false, nil
}

// makeGroupsAbove reports whether the groups above name are in the output now.
func (c *restCopier) makeGroupsAbove(name string) (placed bool, err error) {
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

// openOutput opens the output for writing.
func (c *restCopier) openOutput() (err error) {
	if c.output != nil {
		return nil
	}
	if c.record, err = c.Open(); err != nil {
		return err
	}
	output, err := libhdf5.Edit(c.record.storage, c.record.storage.Size())
	if err != nil {
		return err
	}
	c.output = output
	c.groups = libhdf5.NewGroups(output.Root())
	return nil
}

func (c *restCopier) closeOutput() error {
	if c.output == nil {
		return nil
	}
	return c.output.Close()
}

// LackingAttrs returns the attributes among theirs that ours lacks, on the
// object called name, and tells left about those that cannot be added.
func LackingAttrs(name string, ours, theirs []attr.Attr, left func(what string)) (lacks []attr.Attr) {
	for _, a := range theirs {
		has := attr.Get(ours, a.Name)
		switch {
		case IsUncopyable(a):
			left(refersToObjects(name, a))
		case has == nil:
			lacks = append(lacks, a)
		case !attr.Equal(has, a.Value):
			left(fmt.Sprintf("%q has another value for the attribute %q than the output (h5py can change or delete either)", name, a.Name))
		}
	}
	return lacks
}

// IsUncopyable reports whether an attribute refers to other objects, and so would mean nothing in another file.
func IsUncopyable(a attr.Attr) bool { return a.Value == any(attr.Opaque{}) }

func refersToObjects(name string, a attr.Attr) string {
	return fmt.Sprintf("%q has an attribute, %q, that refers to other objects", name, a.Name)
}
