package native

import (
	"fmt"
	"slices"
	"sort"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// Drop implements [h5.Builder]. Dropping the latest dataset truncates the file
// to the end of the values before it. Any other stays in the file, without a name.
func (b *Builder) Drop(name string) error {
	if b.out.err != nil {
		return b.out.err
	}
	header, err := b.names.drop(name)
	if err != nil {
		return err
	}
	if header != 0 && header < b.batch.address {
		b.dropped = append(b.dropped, header)
	}
	next := b.names.count()
	if next < b.batch.firstName {
		if err := b.reopenBatch(); err != nil {
			b.out.fail(fmt.Errorf("cannot read back the tables before %q: %w", name, err))
		}
	}
	waiting := b.batch.datasets
	b.batch.keep(sort.Search(len(waiting), func(i int) bool { return waiting[i].name >= next }))
	b.out.truncate(b.batch.valuesEnd())
	return b.out.err
}

// reopenBatch makes the batch of the latest dataset the current one again. Its
// metadata lies after values that are to be cut off, and so must be written
// anew. Reading it back spares keeping every batch in memory.
func (b *Builder) reopenBatch() error {
	for b.names.count() < b.batch.firstName {
		last := len(b.earlier) - 1
		b.batch.reset(b.earlier[last])
		b.earlier = b.earlier[:last]
	}
	b.dropped = slices.DeleteFunc(b.dropped, func(header uint64) bool { return header >= b.batch.address })
	s := newScanner(&file{source: b.out.storage, end: b.out.end(), chunkTreeK: chunkTreeK})
	s.verbatim = true
	for id := b.batch.firstName; id < b.names.count(); id++ {
		if b.names.isDropped(id) || b.names.isGroup(id) {
			continue
		}
		d, err := s.datasetAt(b.names.address(id))
		if err != nil {
			return err
		}
		pieces, err := d.values.pieces(s)
		if err != nil {
			return err
		}
		b.batch.add(id, d.Spec, d.Attrs, pieces)
	}
	return nil
}

// spoilDropped wipes the start of each header that has lost its name, so that a
// search through a damaged file does not bring its dataset back.
func (b *Builder) spoilDropped() {
	for _, header := range b.dropped {
		b.out.overwrite(header, make([]byte, len(format.HeaderStart)))
	}
}
