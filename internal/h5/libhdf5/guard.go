package libhdf5

// #include "shim.h"
import "C"

import (
	"os"
	"sync/atomic"
	"time"
)

// activity is 0 unless the library is computing, and changes with each call and each read or write.
var (
	activity atomic.Uint64
	steps    uint64
)

func busy() {
	steps++
	activity.Store(steps)
}

func idle() { activity.Store(0) }

// Guard makes the process print message and exit with code if libhdf5 crashes
// or loops for ever, as it can on a damaged file: the strings in one have no
// checksum. It is for a main package to call, once.
func Guard(message string, code int) {
	C.shim_guard(C.CString(message), C.int(code))
	go func() {
		// Ticks are counted, not time, since the process may be suspended.
		const patience = 20
		for last, still := uint64(0), 0; still < patience; time.Sleep(time.Second) {
			now := activity.Load()
			if still++; now == 0 || now != last {
				last, still = now, 0
			}
		}
		_, _ = os.Stderr.WriteString(message)
		os.Exit(code)
	}()
}
