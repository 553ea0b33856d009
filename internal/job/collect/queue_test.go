package collect

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
)

func TestStreamIsOrderedAndBounded(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		counts := make([]int, 60)
		for i := range counts {
			counts[i] = 1 + random.IntN(1<<random.IntN(9))
		}
		weight := newItem("").size()
		l := limits{readers: 1 + random.IntN(8), window: 1 + random.IntN(20), weight: weight * int64(random.IntN(30))}
		// Each reader may overshoot by one, and the first has its start, in the queue and in the batch.
		most := l.weight/weight + int64(2*l.readers+2*headStart)
		failAt, errFail := random.IntN(2*len(counts)), errors.New("fail")

		var live atomic.Int64
		input, next := 0, 0
		err := stream(t.Context(), len(counts), l, func(_ context.Context, i int, put func(*item)) {
			out := lane{put: put}
			for k := range counts[i] {
				live.Add(1)
				out.add(newItem(strconv.Itoa(k)))
				runtime.Gosched()
			}
			out.finish(ending{})
		}, func(batch []*item) error {
			if n := live.Load(); n > most {
				t.Errorf("seed %d: %d items at once under %+v", seed, n, l)
			}
			for _, it := range batch {
				if it.input != input || it.member != strconv.Itoa(next) {
					t.Errorf("seed %d: got %d/%s, want %d/%d", seed, it.input, it.member, input, next)
				}
				live.Add(-1)
				if next++; it.end != nil {
					input, next = input+1, 0
				}
				if input == failAt {
					return errFail
				}
			}
			return nil
		})
		if failAt > 0 && failAt <= len(counts) && !errors.Is(err, errFail) || failAt > len(counts) && (err != nil || input != len(counts)) {
			t.Errorf("seed %d: ended at input %d with %v", seed, input, err)
		}
	}
}
