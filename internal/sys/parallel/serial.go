package parallel

import (
	"context"
	"runtime/pprof"
)

// Serially does work, and marks it in a CPU profile as work that only one
// goroutine can do. Its share there limits what further CPUs can bring.
// Goroutines that work starts inherit the mark.
func Serially(work func() error) (err error) {
	pprof.Do(context.Background(), pprof.Labels("stage", "serial"), func(context.Context) { err = work() })
	return err
}

// NotSerial takes that mark off the calling goroutine, which is one of many.
func NotSerial() { pprof.SetGoroutineLabels(context.Background()) }
