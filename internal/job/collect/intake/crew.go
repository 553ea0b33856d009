package intake

import (
	"sync"
	"time"
)

// slowFetch is several times what it takes to open and load an input from the page cache.
const slowFetch = 250 * time.Microsecond

// A crew is the readers of one Read. Many of them hide the latency of a network
// file system, but on a fast one they only crowd the processor's cache. So it
// starts small, and grows whenever an input has kept its reader waiting.
type crew struct {
	life    func() // of one reader
	readers sync.WaitGroup

	mu    sync.Mutex
	spare int // how many more may be started
}

// grow starts up to n readers.
func (c *crew) grow(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for range min(n, c.spare) {
		c.spare--
		c.readers.Go(c.life)
	}
}

// noteFetch learns how long the file system took over an input.
func (c *crew) noteFetch(took time.Duration) {
	if took >= slowFetch {
		c.grow(int(took / slowFetch))
	}
}
