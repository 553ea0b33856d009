package commit

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

const (
	blockSize = 1 << 20
	// The window is loaded this far ahead of the foremost read, which may also leap as far.
	blocksAhead = 2
	// It keeps this many blocks behind that read, and one more for each CPU, since
	// those who read chunks follow the one who reads headers.
	blocksBehind, mostCPUs = 7, 32
	// Reads up to this size are those of an index, and say nothing about what comes next.
	smallRead = 4 << 10
)

// rereader reads a sealed file that will be gone through once, from start to
// end. A window of blocks moves ahead of the readers, and is filled straight from
// storage, which is several times cheaper than filling the page cache. Whatever
// is not in the window, or failed to get there, is read in the ordinary way.
//
// The window can start over once. Tables and kept files lie among each other, but
// in two groups, so a walk through a collection of both passes the file twice.
type rereader struct {
	fsys.File
	direct fsys.File
	size   int64
	memory *directMemory

	moving sync.RWMutex // is held for reading while a block is copied from
	window []block      // a ring
	next   atomic.Int64 // the number of the first block after it

	hasRewound atomic.Bool
}

type block struct {
	loading sync.WaitGroup
	data    []byte // what has arrived
}

func windowBlocks() int { return blocksAhead + blocksBehind + min(runtime.GOMAXPROCS(0), mostCPUs) }

// reread gives f, the file at path, a window if it can. Calling done ends that, and leaves f open.
func reread(files fsys.FS, path string, f fsys.File, info fsys.Info) (_ fsys.File, done func()) {
	if info.Size <= blocksAhead*blockSize {
		return f, func() {}
	}
	direct := fsys.OpenDirect(files, path, info)
	if direct == nil {
		return f, func() {}
	}
	r := &rereader{File: f, direct: direct, size: info.Size, window: make([]block, windowBlocks()), memory: borrowMemory()}
	for i := range r.window {
		r.window[i].data = r.memory.bytes[i*blockSize:][:0]
	}
	return r, r.closeWindow
}

func (r *rereader) ReadAt(p []byte, off int64) (int, error) {
	n := r.fromWindow(p, off)
	if n == len(p) {
		return n, nil
	}
	rest, err := r.File.ReadAt(p[n:], off+int64(n))
	return n + rest, err
}

// fromWindow fills the start of p, as far as it can.
func (r *rereader) fromWindow(p []byte, off int64) (n int) {
	for n < len(p) && off >= 0 {
		at := off + int64(n)
		if len(p) > smallRead {
			r.rewind(at / blockSize)
			r.follow(at / blockSize)
		}
		copied := r.fromBlock(p[n:], at/blockSize, int(at%blockSize))
		if copied == 0 {
			break
		}
		n += copied
	}
	return n
}

// rewind moves the window back to the start of the file, if it has left that far
// behind and a block there is being read.
func (r *rereader) rewind(number int64) {
	// A reader that merely lags behind the first pass is not this far from the window.
	far := max(int64(len(r.window)), r.size/blockSize*3/4)
	isSecondPass := number <= blocksAhead && r.next.Load()-number > far
	if !isSecondPass || r.hasRewound.Swap(true) {
		return
	}
	r.moving.Lock()
	defer r.moving.Unlock()
	r.next.Store(0)
}

// follow starts loading the blocks after one that is being read, if that is near the front.
func (r *rereader) follow(number int64) {
	last := min(number+blocksAhead, (r.size-1)/blockSize)
	if next := r.next.Load(); last < next || number > next+blocksAhead {
		return
	}
	r.moving.Lock()
	defer r.moving.Unlock()
	for next := r.next.Load(); next <= last; next = r.next.Add(1) {
		b := r.block(next)
		off := next * blockSize
		b.loading.Go(func() {
			parallel.OneOfMany()
			n, _ := r.direct.ReadAt(b.data[:blockSize], off)
			b.data = b.data[:n]
		})
	}
}

// fromBlock copies what a block has from start on, if the block is in the window.
func (r *rereader) fromBlock(p []byte, number int64, start int) int {
	r.moving.RLock()
	defer r.moving.RUnlock()
	if next := r.next.Load(); number >= next || number < next-int64(len(r.window)) {
		return 0
	}
	data := r.block(number).data
	return copy(p, data[min(start, len(data)):])
}

// block returns a block's place in the ring, once nothing is being loaded there.
func (r *rereader) block(number int64) *block {
	b := &r.window[number%int64(len(r.window))]
	b.loading.Wait()
	return b
}

func (r *rereader) closeWindow() {
	r.moving.Lock()
	defer r.moving.Unlock()
	for i := range r.window {
		r.window[i].loading.Wait()
	}
	_ = r.direct.Close() // It was only read.
	r.memory.giveBack()
}
