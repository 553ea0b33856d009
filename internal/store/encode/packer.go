package encode

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

const (
	// A table's chunks move to a scratch file beyond this size.
	scratchAbove = 4 << 20
	// From this level on, a table is compressed without the shuffle if that is smaller.
	tryUnshuffledFrom = 4
	// So much of its first chunk decides.
	trialBytes = 64 << 10
)

// Packing is how the tables of one collection are to be packed.
type Packing struct {
	Options schema.Options
	Level   int
	// Scratch opens a file for the chunks of a large table. In a dry run it is
	// nil, and such chunks are only measured.
	Scratch func() (fsys.File, error)
}

// Packer compresses tables, one at a time. Any number may work for one collection, on any goroutines.
type Packer struct {
	Packing

	encoder codec.Encoder
	table   *Table
	hash    xxh3.Hasher
	partial []byte // the start of a chunk
	trial   []byte
}

// Start begins a table whose Type, Rows, Cols and Source are set.
func (p *Packer) Start(t *Table) {
	p.encoder.Level = p.Level
	p.table = t
	p.partial = p.partial[:0]
	p.hash.Reset()
}

func (p *Packer) chunkSize() int { return p.table.ChunkRows() * p.table.RowSize() }

// Write takes the next values.
func (p *Packer) Write(values []byte) (int, error) {
	n, _ := p.hash.Write(values)
	size := p.chunkSize()
	for len(values) > 0 {
		take := min(size-len(p.partial), len(values))
		chunk := values[:take]
		values = values[take:]
		if take < size {
			p.partial = append(p.partial, chunk...)
			if len(p.partial) < size {
				break
			}
			chunk = p.partial
			p.partial = p.partial[:0]
		}
		if err := p.pack(chunk); err != nil {
			return 0, err
		}
	}
	return n, nil
}

// Finish completes the table, once all its values have been written and it is described in full.
func (p *Packer) Finish() error {
	t := p.table
	if n := len(p.partial); n > 0 { // HDF5 stores the last chunk at full size.
		p.partial = append(p.partial, make([]byte, p.chunkSize()-n)...)
		if err := p.pack(p.partial); err != nil {
			return err
		}
	}
	if t.Kind == schema.Bytes && t.Source.Inode != 0 { // Its other names will share its attributes, and may lie in other runs.
		t.Params = nil
	}
	t.Source.Values = p.hash.Sum64()
	t.contents.Chunks = &t.own
	t.Complete(p.Options)
	if t.own.scratch != nil {
		return p.moveToScratch()
	}
	return nil
}

func (p *Packer) pack(chunk []byte) error {
	t := p.table
	if len(t.own.ends) == 0 {
		t.contents.Unshuffled = p.isSmallerUnshuffled(chunk)
	}
	before := len(t.own.data)
	t.own.data = slices.Grow(t.own.data, len(chunk)+64)
	t.own.data = p.encoder.Encode(t.own.data, chunk, schema.ShuffleSize(t.Type, t.contents.Unshuffled))
	t.own.ends = append(t.own.ends, t.own.size()+int64(len(t.own.data)-before))
	if len(t.own.data) > scratchAbove {
		return p.moveToScratch()
	}
	return nil
}

// isSmallerUnshuffled tries both ways on the start of a table. Where few values
// recur, as in a spin model, deflate finds them better while they are whole.
// The layers of a cube share their filters, so they are always shuffled.
func (p *Packer) isSmallerUnshuffled(chunk []byte) bool {
	size := p.table.Type.Size
	if p.Level < tryUnshuffledFrom || p.Options.IsCube() || size == 1 {
		return false
	}
	sample := chunk[:min(len(chunk), max(1, trialBytes/size)*size)]
	return p.CompressedSize(sample, 1) < p.CompressedSize(sample, size)
}

// CompressedSize returns the size of the chunk that values, of elemSize bytes each, would make.
func (p *Packer) CompressedSize(values []byte, elemSize int) int {
	p.trial = p.encoder.Encode(p.trial[:0], values, elemSize)
	return len(p.trial)
}

func (p *Packer) moveToScratch() (err error) {
	own := &p.table.own
	data := own.data
	own.data = own.data[:0]
	if p.Scratch == nil {
		own.discarded = true
		return nil
	}
	if own.scratch == nil {
		if own.scratch, err = p.Scratch(); err != nil {
			return err
		}
	}
	_, err = own.scratch.WriteAt(data, own.size()-int64(len(data)))
	return err
}
