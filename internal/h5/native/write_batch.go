package native

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

const (
	// A batch is full when its strings fill a block of the global heap, which
	// libhdf5 reads whole to get at any one of them.
	batchStrings = 32 << 10
	// After this many bytes of values, that block is padded if need be, which adds a fifth
	// of a percent at most. With headers close to their chunks, the file can be read back
	// in one sweep, and a cut costs little of what lies before it.
	batchValues = 2 << 20
	// These bound the memory of a batch that has few strings.
	batchDatasets = 1024
	batchOther    = 1 << 20
)

// batch holds the latest datasets, whose values are in the file and whose metadata is not.
type batch struct {
	batchStart
	datasets []pending
}

// batchStart is where a batch starts, among the names and in the file.
type batchStart struct {
	firstName nameID
	address   uint64
}

// pending is a dataset in a batch. It has its own copy of everything but the values of attributes.
type pending struct {
	name        nameID
	datatype    []byte // encoded
	elementSize int
	shape       []int
	chunk       []int // empty if it has no chunks
	unshuffled  bool
	attrs       []attr.Attr
	pieces      []extent // its chunks, or its scalar

	// These sum up the batch as far as this dataset: the bytes of its strings,
	// and roughly those of its other metadata.
	strings, other int
}

func (b *batch) reset(start batchStart) {
	b.batchStart = start
	b.keep(0)
}

// keep forgets all but the first datasets. Later ones reuse their memory.
func (b *batch) keep(count int) {
	for _, d := range b.datasets[count:] {
		clear(d.attrs)
	}
	b.datasets = b.datasets[:count]
}

func (b *batch) add(name nameID, spec h5.Spec, attrs []attr.Attr, pieces []extent) {
	count := len(b.datasets)
	b.datasets = slices.Grow(b.datasets, 1)[:count+1]
	d := &b.datasets[count]
	*d = pending{
		name:        name,
		datatype:    format.AppendElementType(d.datatype[:0], spec.Type),
		elementSize: spec.Type.Size,
		shape:       append(d.shape[:0], spec.Shape...),
		chunk:       append(d.chunk[:0], spec.Chunk...),
		unshuffled:  spec.Unshuffled,
		attrs:       append(d.attrs[:0], attrs...),
		pieces:      append(d.pieces[:0], pieces...),
	}
	if count > 0 {
		d.strings = b.datasets[count-1].strings
		d.other = b.datasets[count-1].other
	}
	d.weigh()
}

func (d *pending) weigh() {
	const attributeOverhead = 32
	d.other += len(d.datatype)
	for _, a := range d.attrs {
		d.other += attributeOverhead + len(a.Name)
		if v, is := a.Value.(attr.Opaque); is {
			d.other += len(v.Type) + len(v.Data)
		}
	}
	for s := range stringsOf(d.attrs) {
		d.strings += format.GlobalObjectSize(len(s))
	}
}

func (b *batch) isFull() bool {
	last := &b.datasets[len(b.datasets)-1]
	if b.valuesEnd()-b.address >= batchValues {
		return true
	}
	return last.strings >= batchStrings || last.other >= batchOther || len(b.datasets) >= batchDatasets
}

// valuesEnd returns the address after the last values of the batch.
func (b *batch) valuesEnd() uint64 {
	for i := len(b.datasets) - 1; i >= 0; i-- {
		if pieces := b.datasets[i].pieces; len(pieces) > 0 {
			last := pieces[len(pieces)-1]
			return last.address + uint64(last.size)
		}
	}
	return b.address
}
