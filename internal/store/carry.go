package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// Carry takes over all that another collection holds besides its runs: history,
// attributes of the root and of groups, and datasets that somebody added. It
// returns what it had to leave behind. No table may be added after it.
func (w *Writer) Carry(ctx context.Context, r *Reader, deleting bool) (left []string, err error) {
	c := carrier{ctx: ctx, w: w, v: w.target(), r: r}
	root := &c.v.root
	size := func() int { return len(root.History) + len(root.Merged) + len(root.Attrs) }
	before := size()
	for _, line := range r.History {
		if !slices.Contains(root.History, line) {
			root.History = append(root.History, line)
		}
	}
	if path := PathFrom(w.cfg.Path, r.Path); !slices.Contains(root.Merged, path) {
		root.Merged = append(root.Merged, path)
	}
	root.Attrs = append(root.Attrs, c.lacking("/", root.Attrs, r.Attrs)...)
	// Before a deletion the output changes even if all was there, so that a merge
	// the other way round does not take it for what it read, and delete it too.
	c.v.rootChanged = c.v.rootChanged || deleting || size() > before
	var start [4]byte
	if _, err := r.bytes.ReadAt(start[:], 0); err != nil {
		return nil, r.fail("", err)
	} else if string(start[:]) != "\x89HDF" {
		c.leave("/", "has a user block before it")
	}
	err = libhdf5.Do(func() error {
		walk := treeWalk{root: r.h5.Root(), skipped: func(name string) { c.leave(name, "is a link") }}
		err := walk.enter(walk.root, "")
		for name := walk.next(); name != "" && err == nil; name = walk.next() {
			err = c.object(&walk, name)
		}
		return err
	})
	if isDamage(err) {
		err = fmt.Errorf("cannot copy from %s to %s: %w", r.Path, c.v.path, err)
	}
	return c.left, err
}

type carrier struct {
	ctx  context.Context
	w    *Writer
	v    *volume
	r    *Reader
	left []string
}

func (c *carrier) leave(name, why string) { c.left = append(c.left, fmt.Sprintf("%q %s", name, why)) }

// lacking returns the attributes among theirs that ours lacks, and notes those that cannot be added.
func (c *carrier) lacking(name string, ours, theirs []attr.Attr) (lacks []attr.Attr) {
	for _, a := range theirs {
		switch has := attr.Get(ours, a.Name); {
		case isUncopyable(a):
			c.leave(name, fmt.Sprintf("has an attribute, %q, that refers to other objects", a.Name))
		case has == nil:
			lacks = append(lacks, a)
		case !attr.Equal(has, a.Value):
			c.leave(name, fmt.Sprintf("has another value for the attribute %q than the output (h5py can change or delete either)", a.Name))
		}
	}
	return lacks
}

func (c *carrier) object(walk *treeWalk, name string) error {
	o, err := walk.root.Open(name)
	if err != nil {
		return err
	}
	defer o.Close() //nolint:errcheck // only read
	switch {
	case o.IsGroup():
		if err := walk.enter(o, name); err != nil {
			return err
		}
		attrs, err := o.Attrs()
		if empty := walk.pending[len(walk.pending)-1].members == ""; err != nil || len(attrs) == 0 && !empty {
			return err
		}
		return c.attrs(name, attrs, true)
	case c.r.cube.owns(name):
		attrs, err := o.Attrs()
		if slices.Contains(cubeDims, name) && o.IsWritten() {
			c.leave(name, "has been given coordinates")
			return err
		} else if attrs = usersAttrs(name, attrs); err != nil || len(attrs) == 0 {
			return err
		}
		return c.attrs(name, attrs, false)
	case !o.IsDataset():
		c.leave(name, "is a named type")
		return nil
	}
	described, err := describeDataset(o, name)
	if err != nil || described.IsRun() && (c.r.cube == nil || strings.HasPrefix(name, FilesGroup+"/")) {
		return err
	}
	if misaligned, err := c.isMisaligned(described.Shape); misaligned || err != nil {
		c.leave(name, "seems to have a value for each run, and the runs have other places in the output")
		return err
	}
	return c.dataset(o, name)
}

// isMisaligned reports whether a dataset of this shape would no longer line up with the cube's runs.
func (c *carrier) isMisaligned(shape []int) (bool, error) {
	cube := c.r.cube
	if cube == nil || cube.layer == nil || len(shape) == 0 || shape[0] != cube.runs || c.w.cfg.DryRun { // a dry run places nothing
		return false, nil
	}
	for run := 1; run <= cube.runs; run++ {
		name, err := cube.nameOf(run)
		if ticket, has := c.w.index[name]; err != nil || !has || int(c.w.slots[ticket].run) != run {
			return true, err
		}
	}
	return false, nil
}

// owns reports whether name is one of the datasets that make up the cube.
func (c *cubeReader) owns(name string) bool {
	return c != nil && c.layer != nil && (name == cubeData || name == varName || slices.Contains(cubeDims, name) ||
		slices.ContainsFunc(c.variables, func(v *variable) bool { return v.name == name }))
}

// destination returns the root of the output, with its tables in their final places.
func (c *carrier) destination() (libhdf5.Object, error) {
	if err := c.w.edit(c.ctx, c.v); err != nil {
		return libhdf5.Object{}, err
	}
	if c.v.carried == nil {
		c.v.carried = map[string]uint64{}
	}
	return c.v.h5.Root(), c.w.complete(c.v)
}

// makeGroups reports whether the groups above name are there now.
func (c *carrier) makeGroups(name string) (bool, error) {
	err := c.v.tree.makeGroups(name)
	if _, refused := errors.AsType[*Refusal](err); refused {
		c.leave(name, "has no place in the output")
		return false, nil
	}
	return err == nil, err
}

// attrs adds attributes to the output's object of the same name.
func (c *carrier) attrs(name string, theirs []attr.Attr, group bool) error {
	if c.w.cfg.DryRun {
		return nil
	}
	root, err := c.destination()
	if err != nil {
		return err
	}
	if group {
		if ok, err := c.makeGroups(name + "/"); !ok {
			return err
		}
	} else if has, err := root.Has(name); !has || c.w.options.Layout != Stack {
		c.leave(name, "has attributes that have no place in the output")
		return err
	}
	o, err := root.Open(name)
	if err != nil {
		return err
	}
	ours, err := o.Attrs()
	lacks := c.lacking(name, ours, theirs)
	c.v.carried[name] = digest(element.Type{}, nil, append(ours, lacks...), false)
	return errors.Join(err, o.AddAttrs(lacks), o.Close())
}

func (c *carrier) dataset(theirs libhdf5.Object, name string) error {
	want, ok, err := objectDigest(theirs, true)
	if !ok && err == nil {
		c.leave(name, "refers to other objects or needs a plug-in")
	}
	if !ok || c.w.cfg.DryRun {
		return err
	}
	root, err := c.destination()
	if err != nil {
		return err
	}
	if ok, err := c.makeGroups(name); !ok {
		return err
	}
	if has, err := root.Has(name); err != nil {
		return err
	} else if !has {
		if err = root.CopyFrom(c.r.h5.Root(), name); isDamage(err) {
			c.leave(name, fmt.Sprintf("does not go into the 1.8 format (%v)", err))
			return nil
		}
		c.v.carried[name] = want
		return err
	}
	if got, err := digestAt(root, name, true); err != nil {
		return err
	} else if got != want {
		c.leave(name, "differs from the object of that name in the output")
	} else {
		c.v.carried[name] = want
	}
	return nil
}

// objectDigest stands for an object's attributes, and with values for a
// dataset's contents too. It reports false if those mean nothing in another file.
func objectDigest(o libhdf5.Object, values bool) (sum uint64, ok bool, err error) {
	attrs, err := o.Attrs()
	if err != nil || !values || !o.IsDataset() {
		return digest(element.Type{}, nil, attrs, false), err == nil, err
	}
	contents, err := o.Contents()
	if err != nil {
		return 0, false, err
	}
	layout, err := o.Layout()
	if err != nil || !layout.Readable || slices.ContainsFunc(attrs, isUncopyable) {
		return 0, false, err
	}
	var hash xxh3.Hasher
	ok, err = o.Dump(func(data []byte) { _, _ = hash.Write(data) })
	return digest(contents.Type, contents.Shape, attrs, false) + hash.Sum64(), ok && err == nil, err
}

func digestAt(root libhdf5.Object, name string, values bool) (uint64, error) {
	o, err := root.Open(name)
	if err != nil {
		return 0, err
	}
	sum, _, err := objectDigest(o, values)
	return sum, errors.Join(err, o.Close())
}

func (v *volume) checkCarried(r *Reader) error {
	for name, want := range v.carried {
		got, err := digestAt(r.h5.Root(), name, !r.cube.owns(name))
		if err == nil && got != want {
			err = &damage{errors.New("it is not what was copied")}
		}
		if err != nil {
			return fmt.Errorf("verification failed: %w", r.fail(name, err))
		}
	}
	return nil
}
