package commit

import (
	"cmp"
	"errors"
	"slices"
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

const (
	// Most of the cost of a direct write is the same whatever its size.
	bypassBlock = 2 << 20
	// Up to this many blocks are being filled or written. They tide over a sync, during which a disk may take none.
	bypassDepth = 8
	// Going back to a page that was written past the cache waits for the disk. A
	// bypass pays if that happens a few times at first, and then once for each block.
	freeReturns = 8
)

// A bypass writes whole blocks past the page cache, in the background. That
// takes an eighth of the CPU time, and a draft must be read back from storage anyway.
type bypass struct {
	direct, plain fsys.File
	memory        *directMemory

	idle     [][]byte     // the last has been used most lately
	filling  []byte       // what emptyBlock returned
	underWay int          // how many blocks
	written  chan outcome // of those

	started int // how many blocks in all
	returns int
	err     error // the first
}

type outcome struct {
	block []byte
	err   error
}

// bypasses holds a token for each that is open. A job may have drafts of a
// hundred parts at once, and most of those must do without that much memory.
var bypasses = make(chan struct{}, 2)

// openBypass returns nil if too many are open, or if openDirect does. Otherwise
// that must open the same file as plain. A bypass touches only as many blocks as it needs.
func openBypass(openDirect func() fsys.File, plain fsys.File) *bypass {
	select {
	case bypasses <- struct{}{}:
	default:
		return nil
	}
	direct := openDirect()
	if direct == nil {
		<-bypasses
		return nil
	}
	b := &bypass{direct: direct, plain: plain, memory: borrowMemory(), written: make(chan outcome, bypassDepth)}
	b.idle = slices.Collect(slices.Chunk(b.memory.bytes[:bypassDepth*bypassBlock], bypassBlock))
	slices.Reverse(b.idle)
	return b
}

// emptyBlock returns the memory of the next block, once some is free.
func (b *bypass) emptyBlock() ([]byte, error) {
	for len(b.written) > 0 || len(b.idle) == 0 {
		b.waitForOne()
	}
	last := len(b.idle) - 1
	b.filling = b.idle[last]
	b.idle = b.idle[:last]
	return b.filling[:0], b.err
}

// start starts to write the block that emptyBlock returned, which is full.
func (b *bypass) start(off int64) {
	block := b.filling
	b.started++
	b.underWay++
	go func() {
		_, err := b.direct.WriteAt(block, off)
		// This is the answer if a limit cuts the write short of a page. The plain way names the limit.
		if errors.Is(err, syscall.EINVAL) {
			_, err = b.plain.WriteAt(block, off)
		}
		b.written <- outcome{block, err}
	}()
}

func (b *bypass) waitForOne() {
	done := <-b.written
	b.underWay--
	b.idle = append(b.idle, done.block)
	b.err = cmp.Or(b.err, done.err)
}

// wait returns once all blocks are in the file. b may be nil.
func (b *bypass) wait() error {
	if b == nil {
		return nil
	}
	for b.underWay > 0 {
		b.waitForOne()
	}
	return b.err
}

// paysAfterReturn counts one return to the earlier bytes of the file, and reports whether to go on.
func (b *bypass) paysAfterReturn() bool {
	b.returns++
	return b.returns <= freeReturns+b.started
}

func (b *bypass) close() error {
	err := b.wait()
	b.memory.giveBack()
	<-bypasses
	return cmp.Or(err, b.direct.Close())
}
