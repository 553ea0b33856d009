package intake

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/collecth5/collect-h5/internal/source"
)

func TestQueueIsOrderedAndBounded(t *testing.T) {
	t.Parallel()
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		counts := make([]int, 60)
		for i := range counts {
			counts[i] = 1 + random.IntN(1<<random.IntN(9))
		}
		weight := new(Item).size()
		l := limits{readers: 1 + random.IntN(8), workers: 1 + random.IntN(3), window: 1 + random.IntN(20), weight: weight * int64(random.IntN(30))}
		// Each reader may overshoot by one, and the first has its start, in the queue and in the batch.
		most := l.weight/weight + int64(2*l.readers+2*headStart)
		failAt, errFail := random.IntN(2*len(counts)), errors.New("fail")

		q := newQueue(len(counts), l)
		var live, working atomic.Int64
		var readers sync.WaitGroup
		for range l.readers {
			readers.Go(func() {
				for i, ok := q.claim(); ok; i, ok = q.claim() {
					w := q.hire(i)
					if n := working.Add(1); n > int64(l.workers+1) {
						t.Errorf("seed %d: %d workers at once under %+v", seed, n, l)
					}
					out := lane{queue: q, input: i}
					for k := range counts[i] {
						live.Add(1)
						out.add(newItem(origin{path: strconv.Itoa(k)}))
						runtime.Gosched()
					}
					working.Add(-1)
					q.release(w)
					out.finish(Ending{})
				}
			})
		}

		input, next := 0, 0
		err := q.drain(func(it *Item) error {
			if n := live.Load(); n > most {
				t.Errorf("seed %d: %d items at once under %+v", seed, n, l)
			}
			if it.Input != input || it.Path != strconv.Itoa(next) {
				t.Errorf("seed %d: got %d/%s, want %d/%d", seed, it.Input, it.Path, input, next)
			}
			live.Add(-1)
			next++
			if it.End != nil {
				input, next = input+1, 0
			}
			if input == failAt {
				return errFail
			}
			return nil
		}, func() {})
		readers.Wait()
		if failAt > 0 && failAt <= len(counts) && !errors.Is(err, errFail) || failAt > len(counts) && (err != nil || input != len(counts)) {
			t.Errorf("seed %d: ended at input %d with %v", seed, input, err)
		}
	}
}

func TestReadingTakesAtMostHalfOfAMemoryLimit(t *testing.T) {
	t.Parallel()
	in := intake{Config: Config{Jobs: 256, Query: source.Query{InFlight: 1000}}}
	for memory := int64(256 << 20); memory < 1<<40; memory *= 2 {
		l := in.limits(memory, true)
		if most := int64(l.workers+1)*workerMemory + int64(l.readers)*smallFile + l.weight; most > memory/2 {
			t.Errorf("under a limit of %d bytes, %+v may take %d", memory, l, most)
		}
	}
}
