package parallel

import (
	"errors"
	"slices"
	"testing"
)

func TestEachDoesEveryPieceOnce(t *testing.T) {
	for _, workers := range []int{0, 1, 7, 200} {
		calls := make([]int, 100)
		err := Each(len(calls), workers, func(i int) error {
			calls[i]++
			return nil
		})
		if err != nil || slices.Min(calls) != 1 || slices.Max(calls) != 1 {
			t.Errorf("%d workers: %v, %v", workers, calls, err)
		}
	}
}

func TestEachStopsAtAnError(t *testing.T) {
	failure := errors.New("failure")
	last := 0
	err := Each(100, 1, func(i int) error {
		last = i
		if i == 3 {
			return failure
		}
		return nil
	})
	if !errors.Is(err, failure) || last != 3 {
		t.Errorf("stopped after %d with %v", last, err)
	}
}
