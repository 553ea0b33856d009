// Package parallel spreads numbered pieces of work over a few goroutines.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// Each calls work(i) for each i below n, in order of starting, with at most
// workers calls under way. After an error no new call starts, and the first
// error is returned.
func Each(n, workers int, work func(i int) error) error {
	var (
		started  atomic.Int64
		firstErr atomic.Pointer[error]
		wg       sync.WaitGroup
	)
	worker := func() {
		if n > 1 && workers > 1 {
			OneOfMany()
		}
		for firstErr.Load() == nil {
			i := int(started.Add(1)) - 1
			if i >= n {
				return
			}
			if err := work(i); err != nil {
				firstErr.CompareAndSwap(nil, new(err))
			}
		}
	}
	for range min(n, max(workers, 1)) {
		wg.Go(worker)
	}
	wg.Wait()
	if err := firstErr.Load(); err != nil {
		return *err
	}
	return nil
}

// Either returns a context that ends as soon as a or b does.
func Either(a, b context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(b)
	unhook := context.AfterFunc(a, cancel)
	return ctx, func() {
		unhook()
		cancel()
	}
}

// Pool keeps values for reuse. It hands out the last one returned, whose
// memory is the likeliest to be in the processor's cache, and unlike a
// sync.Pool it is not emptied by the garbage collector.
type Pool[T any] struct {
	mu   sync.Mutex
	idle []*T
}

// Get returns an idle value, or a new zero one.
func (p *Pool[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return new(T)
	}
	v := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return v
}

// Put makes v idle.
func (p *Pool[T]) Put(v *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, v)
}
