package commit

import (
	"sync"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

const (
	blockSize = 1 << 20
	// The window keeps some blocks behind the one being read, since a dataset's header lies before its chunks.
	windowBlocks, blocksAhead = 6, 2
	// Reads up to this size are those of an index, and say nothing about what comes next.
	smallRead = 4 << 10
)

// rereader reads a sealed file that will be gone through once, from start to
// end. A window of blocks moves ahead of the reader, and is filled straight from
// storage, which is several times cheaper than filling the page cache. Whatever
// is not in the window, or failed to get there, is read in the ordinary way.
type rereader struct {
	fsys.File
	direct fsys.File
	size   int64

	mu     sync.Mutex
	window [windowBlocks]block // a ring
	next   int64               // the number of the first block after it
}

type block struct {
	loading sync.WaitGroup
	data    []byte // what has arrived
}

// reread takes over f, the file at path, and gives it a window if it can.
func reread(files fsys.FS, path string, f fsys.File, info fsys.Info) fsys.File {
	if info.Size <= blocksAhead*blockSize {
		return f
	}
	direct := fsys.OpenDirect(files, path, info)
	if direct == nil {
		return f
	}
	r := &rereader{File: f, direct: direct, size: info.Size}
	memory := fsys.DirectBuffer(windowBlocks * blockSize)
	for i := range r.window {
		r.window[i].data = memory[i*blockSize:][:0]
	}
	return r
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
	r.mu.Lock()
	defer r.mu.Unlock()
	for at := off; n < len(p) && at >= 0; at = off + int64(n) {
		number, start := at/blockSize, int(at%blockSize)
		if len(p) > smallRead && number <= r.next {
			r.advance(number + blocksAhead)
		}
		if number >= r.next || number < r.next-windowBlocks {
			break
		}
		data := r.block(number).data
		if start >= len(data) {
			break
		}
		n += copy(p[n:], data[start:])
	}
	return n
}

// advance starts loading the blocks up to last. The window never moves back, so
// whatever the order of reads, no block is loaded twice.
func (r *rereader) advance(last int64) {
	for ; r.next <= last && r.next*blockSize < r.size; r.next++ {
		b, off := r.block(r.next), r.next*blockSize
		b.loading.Go(func() {
			n, _ := r.direct.ReadAt(b.data[:blockSize], off)
			b.data = b.data[:n]
		})
	}
}

// block returns a block's place in the ring, once nothing is being loaded there.
func (r *rereader) block(number int64) *block {
	b := &r.window[number%windowBlocks]
	b.loading.Wait()
	return b
}

func (r *rereader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.window {
		r.window[i].loading.Wait()
	}
	_ = r.direct.Close() // only read
	return r.File.Close()
}
