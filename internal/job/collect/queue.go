package collect

import (
	"context"
	"sync"
)

// queue lets many goroutines read inputs at once, and gives their items to one
// consumer in input order. Readers wait when they are too far ahead, except the
// one that the consumer needs next.
type queue struct {
	limit int64 // for the weight of all items not yet done with

	mu     sync.Mutex
	ready  sync.Cond // the consumer may go on
	room   sync.Cond // readers may go on
	lanes  [][]*item // a ring over the inputs from head to next
	head   int       // the input that the consumer is at
	next   int       // the first that no reader has
	end    int
	weight int64
}

type limits struct {
	readers int
	window  int // inputs
	weight  int64
}

// stream calls read for the inputs below n, and consume for their items, in
// order and in batches. The last item that read puts must have an ending. It
// stops early if consume fails, and read must then return soon: its context ends.
func stream(ctx context.Context, n int, l limits, read func(ctx context.Context, i int, put func(*item)), consume func([]*item) error) (err error) {
	q := &queue{limit: l.weight, lanes: make([][]*item, l.window), end: n}
	q.ready.L, q.room.L = &q.mu, &q.mu
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var readers sync.WaitGroup
	for range min(l.readers, n) {
		readers.Go(func() {
			for i, ok := q.claim(); ok; i, ok = q.claim() {
				read(ctx, i, func(it *item) { q.put(i, it) })
			}
		})
	}
	for batch := q.take(nil); len(batch) > 0; batch = q.take(batch) {
		if err == nil {
			if err = consume(batch); err != nil {
				cancel()
				q.close()
			}
		}
	}
	readers.Wait()
	return err
}

func (q *queue) claim() (i int, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.next < q.end && q.next > q.head && (q.next-q.head == len(q.lanes) || q.weight > q.limit) {
		q.room.Wait()
	}
	if q.next == q.end {
		return 0, false
	}
	q.next++
	return q.next - 1, true
}

func (q *queue) put(i int, it *item) {
	it.input, it.weight = i, it.size()
	last := it.end != nil
	q.mu.Lock()
	defer q.mu.Unlock()
	lane := &q.lanes[i%len(q.lanes)]
	*lane = append(*lane, it)
	q.weight += it.weight
	if i == q.head {
		q.ready.Signal()
	}
	for !last && q.weight > q.limit && (i > q.head || len(*lane) >= headStart) {
		q.room.Wait()
	}
}

// headStart is how many items the reader of the first input may always be ahead.
const headStart = 16

// take frees the last batch, and returns the next, which is empty at the end.
func (q *queue) take(batch []*item) []*item {
	var freed int64
	for _, it := range batch {
		freed += it.weight
		it.free()
	}
	batch = batch[:0]
	q.mu.Lock()
	defer q.mu.Unlock()
	q.weight -= freed
	for q.head < q.end {
		lane := &q.lanes[q.head%len(q.lanes)]
		if len(*lane) == 0 && len(batch) > 0 {
			break
		} else if len(*lane) == 0 {
			q.room.Broadcast()
			q.ready.Wait()
			continue
		}
		batch = append(batch, *lane...)
		if *lane = (*lane)[:0]; batch[len(batch)-1].end != nil {
			q.head++
		}
	}
	q.room.Broadcast()
	return batch
}

// close lets no further input be started.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.end = q.next
}
