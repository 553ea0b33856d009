package commit

import (
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// directMemory serves a bypass, or the window of a rereader. They take turns
// with it, because the kernel has to clear each page that is fresh.
type directMemory struct{ bytes []byte }

var idleMemory parallel.Pool[directMemory]

func borrowMemory() *directMemory {
	m := idleMemory.Get()
	if size := max(bypassDepth*bypassBlock, windowBlocks()*blockSize); len(m.bytes) < size {
		m.bytes = fsys.DirectBuffer(size)
	}
	return m
}

// giveBack must wait until no call is using the memory.
func (m *directMemory) giveBack() { idleMemory.Put(m) }
