package libhdf5

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// TreeIndexK sizes the chunk indexes of a tree, whose nodes have room for twice
// this many chunks. Most datasets have one chunk, but at 1 the index would gain
// a level with each further chunk.
const TreeIndexK = 2

// Builder is the [h5.Builder] that writes a tree through libhdf5. It can add to
// any file, and is the plain twin of the native builder.
type Builder struct {
	file   *File
	level  int
	groups *Groups
	buf    []byte
	wasted int64

	// Changes to old datasets wait for Finish, in case they are dropped.
	changes []change
	waiting map[string]int // their places in changes, by name
}

// change is a Replace or an Amend. The zero change is one that was dropped.
type change struct {
	name    string
	standIn string      // the name that a replacement has until Finish
	attrs   []attr.Attr // of an amendment
}

// NewBuilder takes over a file from [Create] or [Edit]. Datasets record the given deflate level.
func NewBuilder(f *File, level int) *Builder {
	return &Builder{file: f, level: level, groups: NewGroups(f.Root()), waiting: map[string]int{}}
}

// Put implements [h5.Builder].
func (b *Builder) Put(name string, c *h5.Contents) error {
	if err := b.groups.MakeAbove(name); err != nil {
		return err
	}
	root := b.file.Root()
	dataset, err := root.CreateDataset(name, Spec{Spec: c.Spec, Level: b.level})
	if err != nil {
		if taken, _ := root.Has(name); taken {
			return cmp.Or(b.groups.release(name), h5.Refusef("the output has a group or link named %q", name))
		}
		return err
	}
	if err := dataset.AddAttrs(c.Attrs); err != nil {
		return err
	}
	if err := b.writeValues(dataset, c); err != nil {
		return err
	}
	return dataset.Close()
}

func (b *Builder) writeValues(dataset Object, c *h5.Contents) error {
	if c.Scalar != nil {
		return dataset.Write(c.Type, nil, nil, c.Scalar)
	}
	for k := range c.ChunkCount() {
		b.buf = slices.Grow(b.buf[:0], 1<<20)
		chunk, err := c.Chunks.Chunk(b.buf, k)
		if err != nil {
			return err
		}
		if err := dataset.WriteChunk(c.ChunkOffset(k), chunk); err != nil {
			return err
		}
	}
	return nil
}

// Replace implements [h5.Builder].
func (b *Builder) Replace(name string, c *h5.Contents) error {
	standIn := ".replacement " + strconv.Itoa(len(b.changes))
	if err := b.Put(standIn, c); err != nil {
		return err
	}
	b.postpone(change{name: name, standIn: standIn})
	return nil
}

// Amend implements [h5.Builder].
func (b *Builder) Amend(name string, attrs []attr.Attr) error {
	b.postpone(change{name: name, attrs: slices.Clone(attrs)})
	return nil
}

func (b *Builder) postpone(c change) {
	b.waiting[c.name] = len(b.changes)
	b.changes = append(b.changes, c)
}

// Drop implements [h5.Builder].
func (b *Builder) Drop(name string) error {
	i, isChange := b.waiting[name]
	if !isChange {
		return b.remove(name)
	}
	standIn := b.changes[i].standIn
	b.changes[i] = change{}
	delete(b.waiting, name)
	if standIn == "" {
		return nil
	}
	return b.remove(standIn)
}

// Wasted returns about the size of what was dropped. The library gives little of that space back.
func (b *Builder) Wasted() int64 { return b.wasted }

func (b *Builder) remove(name string) error {
	dataset, err := b.file.Root().Open(name)
	if err != nil {
		return err
	}
	const usualMetadata = 800
	b.wasted += dataset.StoredSize() + usualMetadata
	if err := dataset.Close(); err != nil {
		return err
	}
	if err := b.file.Root().Delete(name); err != nil {
		return err
	}
	return b.groups.release(name)
}

// Finish implements [h5.Builder].
func (b *Builder) Finish(root []attr.Attr) error {
	for _, c := range b.changes {
		if err := b.apply(c); err != nil {
			return err
		}
	}
	if err := b.file.Root().SetAttrs(root...); err != nil {
		return err
	}
	return b.file.Close()
}

func (b *Builder) apply(c change) error {
	root := b.file.Root()
	switch {
	case c.name == "":
		return nil
	case c.standIn != "":
		if err := root.Delete(c.name); err != nil {
			return err
		}
		return root.Move(c.standIn, c.name)
	}
	dataset, err := root.Open(c.name)
	if err != nil {
		return err
	}
	return errors.Join(dataset.SetAttrs(c.attrs...), dataset.Close())
}

// Close implements [h5.Builder].
func (b *Builder) Close() {
	_ = b.file.Close() // Finish has closed it already, or it is of no interest.
}
