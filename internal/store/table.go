package store

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// Table is an entry with its values compressed, ready for [Writer.Add]. The
// caller describes it, all but Shape and the checksums of Source, and a
// [Packer] fills it.
type Table struct {
	Entry
	source Source
	from   chunkSource // a dataset in another collection, or nil for those below

	ends  []int64 // of each chunk
	data  []byte  // the chunks, or those not yet in spool
	spool fsys.File
}

// A table's chunks move to a scratch file beyond this size.
const spoolAbove = 4 << 20

// Reset empties the table, and keeps its memory for the next.
func (t *Table) Reset() {
	if t.spool != nil {
		_ = t.spool.Close() // scratch
	}
	if cap(t.data) > 256<<10 {
		t.data = nil
	}
	*t = Table{ends: t.ends[:0], data: t.data[:0]}
}

// SetSource sets the table's bookkeeping.
func (t *Table) SetSource(s Source) { t.source, t.Source = s, &t.source }

// Size returns about how many bytes the table will take in a collection.
func (t *Table) Size() int64 {
	const overhead = 800
	size := int64(overhead + t.textSize())
	if n := len(t.ends); n > 0 {
		size += t.ends[n-1]
	}
	return size
}

// Weight returns about how many bytes the table takes up while it waits, in memory and in its scratch file.
func (t *Table) Weight() int64 { return max(t.Size(), int64(cap(t.data)+t.textSize())) }

func (t *Table) chunk(buf []byte, k int) ([]byte, error) {
	if t.from != nil {
		return t.from.chunk(buf, k)
	}
	var start int64
	if k > 0 {
		start = t.ends[k-1]
	}
	if t.spool == nil {
		return t.data[start:t.ends[k]], nil
	}
	buf = resized(buf, int(t.ends[k]-start))
	_, err := t.spool.ReadAt(buf, start)
	return buf, err
}

// setShape gives the table the shape that numpy.loadtxt would.
func (t *Table) setShape(ndmin int) {
	switch {
	case t.Kind == Bytes || t.Type.Class == element.Record:
		t.Shape = []int{t.Rows}
	case ndmin == 2 || t.Rows > 1 && t.Cols > 1:
		t.Shape = []int{t.Rows, t.Cols}
	case ndmin == 1 || t.Rows > 1 || t.Cols > 1:
		t.Shape = []int{t.Rows * t.Cols}
	default:
		t.Shape = []int{}
	}
}

// Packer compresses tables, one at a time. The zero value needs only a Level.
type Packer struct {
	codec.Encoder
	// Scratch opens a file for the chunks of a large table. If it is nil the
	// chunks are only measured, which is enough for a dry run.
	Scratch func() (fsys.File, error)

	table   *Table
	hash    xxh3.Hasher
	partial []byte // the start of a chunk
	size    int64
}

// Start begins a table whose Type, Rows, Cols and Source are set.
func (p *Packer) Start(t *Table) {
	p.table, p.partial, p.size = t, p.partial[:0], 0
	p.hash.Reset()
}

// Write takes the next values.
func (p *Packer) Write(values []byte) (int, error) {
	n, _ := p.hash.Write(values)
	for size := p.table.chunkRows() * p.table.RowSize(); len(values) > 0; {
		take := min(size-len(p.partial), len(values))
		chunk := values[:take]
		values = values[take:]
		if take < size {
			if p.partial = append(p.partial, chunk...); len(p.partial) < size {
				break
			}
			chunk, p.partial = p.partial, p.partial[:0]
		}
		if err := p.pack(chunk); err != nil {
			return 0, err
		}
	}
	return n, nil
}

// Finish completes the table, once all its values have been written.
func (p *Packer) Finish() error {
	t := p.table
	t.Source.Values = p.hash.Sum64()
	if n := len(p.partial); n > 0 { // HDF5 stores the last chunk at full size
		size := t.chunkRows() * t.RowSize()
		p.partial = slices.Grow(p.partial, size-n)[:size]
		clear(p.partial[n:])
		if err := p.pack(p.partial); err != nil {
			return err
		}
	}
	if t.spool != nil {
		return p.spill()
	}
	return nil
}

func (p *Packer) pack(chunk []byte) error {
	t := p.table
	before := len(t.data)
	t.data = p.Encode(slices.Grow(t.data, len(chunk)+64), chunk, t.Type.Size)
	p.size += int64(len(t.data) - before)
	t.ends = append(t.ends, p.size)
	if len(t.data) > spoolAbove {
		return p.spill()
	}
	return nil
}

func (p *Packer) spill() (err error) {
	t, data := p.table, p.table.data
	t.data = t.data[:0]
	if p.Scratch == nil {
		return nil
	}
	if t.spool == nil {
		if t.spool, err = p.Scratch(); err != nil {
			return err
		}
	}
	_, err = t.spool.WriteAt(data, p.size-int64(len(data)))
	return err
}
