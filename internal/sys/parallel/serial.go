package parallel

import (
	"context"
	"runtime/pprof"
)

// Serially does work, and marks it in a CPU profile as work that only one
// goroutine can do. Its share there limits what further CPUs can bring.
// Goroutines that work starts have the mark too, unless they call [OneOfMany].
func Serially(work func() error) (err error) {
	pprof.Do(context.Background(), pprof.Labels("stage", "serial"), func(context.Context) { err = work() })
	return err
}

// OneOfMany takes that mark off the calling goroutine, which shares its work with others.
func OneOfMany() { pprof.SetGoroutineLabels(context.Background()) }
