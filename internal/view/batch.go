package view

import (
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// A batch is long enough to keep all CPUs busy for most of its time.
const (
	itemsPerJob   = 128
	maxBatchBytes = 32 << 20
)

// A Batch works on items with several CPUs, and hands the results on in the items'
// order. It holds only a bounded number at a time.
type Batch[Item, Result any] struct {
	Jobs int
	Work func(Item) (Result, error) // called concurrently
	Done func(Result) error         // called by Add and Flush

	items []Item
	bytes int
}

// Add queues an item that takes so many bytes together with its result. It may
// work off the queue.
func (b *Batch[Item, Result]) Add(item Item, bytes int) error {
	b.items = append(b.items, item)
	b.bytes += bytes
	if len(b.items) < itemsPerJob*b.Jobs && b.bytes < maxBatchBytes {
		return nil
	}
	return b.Flush()
}

// Flush works off the queue. After an error of Work no further item is started, and
// Done still hears of those that succeeded.
func (b *Batch[Item, Result]) Flush() error {
	items := b.items
	b.items = nil
	b.bytes = 0
	results := make([]Result, len(items))
	succeeded := make([]bool, len(items))
	workErr := parallel.Each(len(items), b.Jobs, func(i int) (err error) {
		results[i], err = b.Work(items[i])
		succeeded[i] = err == nil
		return err
	})
	for i, result := range results {
		if !succeeded[i] {
			continue
		}
		if err := b.Done(result); err != nil {
			return err
		}
	}
	return workErr
}
