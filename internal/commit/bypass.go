package commit

import (
	"cmp"
	"errors"
	"sync"
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

const (
	// Most of the cost of a direct write is the same whatever its size.
	bypassBlock = 2 << 20
	// This many blocks are being filled or written.
	bypassDepth = 3
	// Going back to a page that was written past the cache waits for the disk. A
	// bypass pays if that happens a few times at first, and then once for each block.
	freeReturns = 8
)

// A bypass writes whole blocks past the page cache, in the background. That
// takes an eighth of the CPU time, and a draft must be read back from storage anyway.
type bypass struct {
	direct, plain fsys.File

	ring    [bypassDepth]outgoing
	started int // how many blocks
	returns int
	err     error // the first
}

type outgoing struct {
	writing sync.WaitGroup
	data    []byte
	err     error
}

// newBypass takes over direct, which is the same file as plain.
func newBypass(direct, plain fsys.File) *bypass {
	b := &bypass{direct: direct, plain: plain}
	memory := fsys.DirectBuffer(bypassDepth * bypassBlock)
	for i := range b.ring {
		b.ring[i].data = memory[i*bypassBlock:][:bypassBlock:bypassBlock]
	}
	return b
}

// emptyBlock returns the memory of the next block, once that is free.
func (b *bypass) emptyBlock() ([]byte, error) {
	block := &b.ring[b.started%bypassDepth]
	b.waitFor(block)
	return block.data[:0], b.err
}

// start starts to write the block that emptyBlock returned, which is full.
func (b *bypass) start(off int64) {
	block := &b.ring[b.started%bypassDepth]
	b.started++
	block.writing.Go(func() {
		_, block.err = b.direct.WriteAt(block.data, off)
		// This is the answer if a limit cuts the write short of a page. The plain way names the limit.
		if errors.Is(block.err, syscall.EINVAL) {
			_, block.err = b.plain.WriteAt(block.data, off)
		}
	})
}

func (b *bypass) waitFor(block *outgoing) {
	block.writing.Wait()
	b.err = cmp.Or(b.err, block.err)
}

// wait returns once all blocks are in the file. b may be nil.
func (b *bypass) wait() error {
	if b == nil {
		return nil
	}
	for i := range b.ring {
		b.waitFor(&b.ring[i])
	}
	return b.err
}

// paysAfterReturn counts one return to the earlier bytes of the file, and reports whether to go on.
func (b *bypass) paysAfterReturn() bool {
	b.returns++
	return b.returns <= freeReturns+b.started
}

func (b *bypass) close() error { return cmp.Or(b.wait(), b.direct.Close()) }
