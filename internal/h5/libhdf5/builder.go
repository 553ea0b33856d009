package libhdf5

import (
	"cmp"
	"slices"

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
}

// NewBuilder takes over a file from [Create] or [Edit]. Datasets record the given deflate level.
func NewBuilder(f *File, level int) *Builder {
	return &Builder{file: f, level: level, groups: NewGroups(f.Root())}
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

// Drop implements [h5.Builder]. The library gives little of the space back.
func (b *Builder) Drop(name string) error {
	if err := b.file.Root().Delete(name); err != nil {
		return err
	}
	return b.groups.release(name)
}

// Finish implements [h5.Builder].
func (b *Builder) Finish(root []attr.Attr) error {
	if err := b.file.Root().SetAttrs(root...); err != nil {
		return err
	}
	return b.file.Close()
}

// Close implements [h5.Builder].
func (b *Builder) Close() {
	_ = b.file.Close() // Finish has closed it already, or it is of no interest.
}
