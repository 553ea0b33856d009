package intake

import (
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
)

func TestACrewGrowsWithTheWaitUpToItsLimit(t *testing.T) {
	var started atomic.Int64
	c := &crew{life: func() { started.Add(1) }, spare: 10}
	for _, step := range []struct {
		took time.Duration
		want int64
	}{{slowFetch - 1, 0}, {slowFetch, 1}, {3 * slowFetch, 4}, {time.Hour, 10}, {time.Hour, 10}} {
		c.noteFetch(step.took)
		c.readers.Wait()
		if got := started.Load(); got != step.want {
			t.Errorf("after %v there are %d readers, want %d", step.took, got, step.want)
		}
	}
}

func TestASlowFileSystemGetsAllReaders(t *testing.T) {
	const inFlight = 32
	var inputs []source.Input
	for i := range 10 * inFlight {
		inputs = append(inputs, source.Input{Path: fmt.Sprint(i)})
	}
	var open atomic.Int64
	allAreOpen := make(chan struct{})
	noteAll := sync.OnceFunc(func() { close(allAreOpen) })
	slow := fsystest.Hook(func(string, string) error {
		defer open.Add(-1)
		switch n := open.Add(1); {
		case n > inFlight:
			t.Errorf("%d calls are under way, want at most %d", n, inFlight)
		case n == inFlight:
			noteAll()
		}
		select {
		case <-allAreOpen:
		case <-time.After(100 * time.Millisecond):
		}
		return fs.ErrNotExist
	})
	cfg := Config{FS: slow, Jobs: 1, Query: source.Query{InFlight: inFlight}}
	if err := Read(t.Context(), cfg, inputs, func(*Item) error { return nil }); err != nil {
		t.Fatal(err)
	}
	select {
	case <-allAreOpen:
	default:
		t.Errorf("there were never %d calls under way", inFlight)
	}
}
