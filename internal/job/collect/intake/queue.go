package intake

import "sync"

// limits bound what reading takes up.
type limits struct {
	readers int   // inputs that are open at once
	workers int   // inputs that are being parsed at once
	window  int   // inputs from the consumer's to the last that was started, at most
	weight  int64 // bytes in items that the consumer has not finished
}

// headStart is how many items the reader of the first input may always be ahead.
const headStart = 16

// queue lets many goroutines read inputs at once, and gives their items to one
// consumer in input order. Readers wait when they are too far ahead. The one that
// the consumer needs next never waits for the others, so nothing can jam.
type queue struct {
	limits limits

	mu    sync.Mutex
	ready sync.Cond // the consumer may go on
	room  sync.Cond // the consumer has moved on
	idle  sync.Cond // that, or a worker has come free

	lanes   [][]*Item // a ring over the inputs from head to next
	head    int       // the input that the consumer is at
	next    int       // the first that no reader has
	end     int
	weight  int64
	readers int // that have joined

	busy    int
	workers []*worker // the idle ones
}

func newQueue(inputs int, l limits) *queue {
	q := &queue{limits: l, lanes: make([][]*Item, l.window), end: inputs}
	q.ready.L = &q.mu
	q.room.L = &q.mu
	q.idle.L = &q.mu
	return q
}

func (q *queue) isFull() bool { return q.weight > q.limits.weight }

func (q *queue) lane(input int) *[]*Item { return &q.lanes[input%len(q.lanes)] }

// join counts a new reader.
func (q *queue) join() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.readers++
}

// window is no wider than keeps the readers busy, so that items are still in the processor's cache when their turn comes.
func (q *queue) window() int { return min(8+4*q.readers, len(q.lanes)) }

// claim returns the next input to read, unless there is none.
func (q *queue) claim() (input int, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.head < q.next && q.next < q.end && (q.next-q.head >= q.window() || q.isFull()) {
		q.room.Wait()
	}
	if q.next == q.end {
		return 0, false
	}
	q.next++
	return q.next - 1, true
}

// hire returns a worker for an input.
func (q *queue) hire(input int) *worker {
	q.mu.Lock()
	defer q.mu.Unlock()
	for input > q.head && (q.busy >= q.limits.workers || q.isFull()) {
		q.idle.Wait()
	}
	q.busy++
	last := len(q.workers) - 1
	if last < 0 {
		return new(worker)
	}
	w := q.workers[last]
	q.workers = q.workers[:last]
	return w
}

func (q *queue) release(w *worker) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.busy--
	q.workers = append(q.workers, w)
	q.idle.Signal()
}

// put adds an input's next item. Its last must have an ending.
func (q *queue) put(input int, it *Item) {
	it.Input = input
	it.weight = it.size()
	isLast := it.End != nil

	q.mu.Lock()
	defer q.mu.Unlock()
	lane := q.lane(input)
	*lane = append(*lane, it)
	q.weight += it.weight
	if input == q.head {
		q.ready.Signal()
	}
	for !isLast && q.isFull() && (input > q.head || len(*lane) >= headStart) {
		q.room.Wait()
	}
}

// drain passes all items to consume. If that fails, it calls cancel, which must
// make the readers finish soon, and drops the remaining items.
func (q *queue) drain(consume func(*Item) error, cancel func()) (err error) {
	var batch []*Item
	var freed int64
	for {
		batch = q.take(batch[:0], freed)
		if len(batch) == 0 {
			return err
		}
		freed = 0
		for _, it := range batch {
			if err == nil {
				err = consume(it)
			}
			freed += it.weight
			it.free()
		}
		if err != nil {
			cancel()
			q.close()
		}
	}
}

// take appends to batch the items that are next in turn, waiting for one if it
// must. It appends none at the end. freed is the weight of the last batch.
func (q *queue) take(batch []*Item, freed int64) []*Item {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.weight -= freed
	for q.head < q.end && len(*q.lane(q.head)) == 0 {
		q.wakeReaders()
		q.ready.Wait()
	}
	for q.head < q.end && len(*q.lane(q.head)) > 0 {
		lane := q.lane(q.head)
		batch = append(batch, *lane...)
		*lane = (*lane)[:0]
		if batch[len(batch)-1].End != nil {
			q.head++
		}
	}
	q.wakeReaders()
	return batch
}

func (q *queue) wakeReaders() {
	q.room.Broadcast()
	q.idle.Broadcast()
}

// close lets no further input be started.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.end = q.next
}
