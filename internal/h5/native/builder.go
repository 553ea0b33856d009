package native

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// chunkTreeK gives a node of a chunk index room for four chunks. Most datasets
// have one, but at 1 the index would gain a level with each further chunk.
const chunkTreeK = 2

// Builder is the [h5.Builder] for a new tree.
//
// It only appends, except that Drop truncates, and Finish spoils what was dropped and
// fills in the superblock. Chunks are written at once. The strings, chunk indexes and
// headers of a batch of datasets follow their chunks, and the groups come last.
// The file depends on nothing but the order of the calls.
type Builder struct {
	out     output
	names   names
	batch   batch
	earlier []batchStart // of the batches that are in the file
	dropped []uint64     // the headers in those batches that no name leads to
	objects objectWriter
	types   typeChecker

	extension uint64   // the address of the superblock's extension
	chunk     []byte   // memory that is lent to [h5.Chunks]
	pieces    []extent // of the dataset that is being put
}

// NewBuilder starts a file in empty storage. Datasets record the given deflate level.
func NewBuilder(s h5.Storage, level int) *Builder {
	b := &Builder{out: output{storage: s}, names: newNames()}
	b.objects = objectWriter{out: &b.out, level: uint32(level)}
	if level < 0 || level > format.MaxDeflateLevel {
		b.out.fail(fmt.Errorf("%d is no level of deflate", level))
	}

	// Until Finish, the file has zeros in place of a superblock, and so does not open.
	b.out.add(func(dst []byte) []byte { return append(dst, make([]byte, format.SuperblockSize)...) })
	sizes := format.DefaultTreeK
	sizes.Chunks = chunkTreeK
	var extension format.Header
	extension.Messages.Add(format.TreeKMessage, sizes.Append)
	b.extension = b.out.add(extension.Append)

	b.batch.reset(batchStart{firstName: b.names.count(), address: b.out.end()})
	return b
}

// Put implements [h5.Builder].
func (b *Builder) Put(name string, c *h5.Contents) error {
	if b.out.err != nil {
		return b.out.err
	}
	place, err := b.names.placeFor(name)
	if err != nil {
		return err
	}
	if err := b.types.check(c.Type); err != nil {
		return err
	}
	if err := checkGeometry(c); err != nil {
		return err
	}
	if err := checkAttrs(c.Attrs); err != nil {
		return err
	}

	start := b.out.end()
	if err := b.writeValues(c); err != nil {
		b.out.truncate(start)
		return cmp.Or(b.out.err, err)
	}
	b.batch.add(b.names.add(place), c.Spec, c.Attrs, b.pieces)
	if b.batch.isFull() {
		b.writeBatch(nil)
	}
	return b.out.err
}

// writeValues writes the chunks or the scalar, and notes in b.pieces where they are.
func (b *Builder) writeValues(c *h5.Contents) error {
	b.pieces = b.pieces[:0]
	if c.Scalar != nil {
		b.pieces = append(b.pieces, b.out.write(c.Scalar))
	}
	for k := range c.ChunkCount() {
		chunk, err := c.Chunks.Chunk(b.chunk, k)
		if err != nil {
			return err
		}
		if len(chunk) == 0 || len(chunk) > format.MaxChunkSize {
			return h5.Refusef("it has a chunk of %d bytes, which HDF5 cannot store", len(chunk))
		}
		b.pieces = append(b.pieces, b.out.write(chunk))
		if b.out.err != nil {
			return b.out.err
		}
		// The chunk's memory may not be ours to lend next time, but its size is a good guess.
		b.chunk = slices.Grow(b.chunk, len(chunk))
	}
	return nil
}

// writeBatch writes the metadata of the datasets that wait for it, and starts
// the next batch. The strings of rootAttrs go with theirs, to share a block of
// the heap, and the next object to be written must be the root group.
func (b *Builder) writeBatch(rootAttrs []attr.Attr) {
	live := func(yield func(*pending) bool) {
		for i := range b.batch.datasets {
			d := &b.batch.datasets[i]
			if !b.names.isDropped(d.name) && !yield(d) {
				return
			}
		}
	}
	for d := range live {
		b.objects.strings.queue(d.attrs)
	}
	b.objects.strings.queue(rootAttrs)
	b.objects.strings.write(&b.out)
	for d := range live {
		b.names.setAddress(d.name, b.objects.writeDataset(d))
	}
	b.out.flush()

	b.earlier = append(b.earlier, b.batch.batchStart)
	b.batch.reset(batchStart{firstName: b.names.count(), address: b.out.end()})
}

// Finish implements [h5.Builder].
func (b *Builder) Finish(root []attr.Attr) error {
	root = setInTurn(root)
	if err := cmp.Or(b.out.err, checkAttrs(root)); err != nil {
		return err
	}
	b.writeBatch(root)
	for group, members := range b.names.groupsBottomUp() {
		var attrs []attr.Attr
		if group == rootName {
			attrs = root
		}
		b.names.setAddress(group, b.objects.writeGroup(len(members), func(i int) format.Link {
			return b.names.link(members[i], i)
		}, attrs))
	}

	b.spoilDropped()
	superblock := format.Superblock{Extension: b.extension, EndOfFile: b.out.end(), Root: b.names.address(rootName)}
	b.out.overwrite(0, superblock.Append(nil))
	err := b.out.err
	b.Close()
	return err
}

// setInTurn returns what is left after setting the attributes one by one: a
// later one replaces an earlier of its name, and a nil value removes it.
func setInTurn(attrs []attr.Attr) []attr.Attr {
	last := make(map[string]int, len(attrs))
	for i, a := range attrs {
		last[a.Name] = i
	}
	var left []attr.Attr
	for i, a := range attrs {
		if last[a.Name] == i && a.Value != nil {
			left = append(left, a)
		}
	}
	return left
}

var errClosed = errors.New("the file is finished or closed")

// Close implements [h5.Builder].
func (b *Builder) Close() { *b = Builder{out: output{err: errClosed}} }
