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

func markBusy() {
	steps++
	activity.Store(steps)
}

func markIdle() { activity.Store(0) }

// Guard makes the process print message and exit with code if libhdf5 crashes
// or loops for ever, as it can on a damaged file: the strings in one have no
// checksum. It is for a main package to call, once.
func Guard(message string, code int) {
	C.shim_guard(C.CString(message), C.int(code))
	go func() {
		waitForHang()
		_, _ = os.Stderr.WriteString(message)
		os.Exit(code)
	}()
}

// waitForHang returns once the library has been in the same step for 20 seconds.
func waitForHang() {
	// Ticks are counted, not time, since the process may be suspended.
	const patience = 20
	var last uint64
	for ticks := 0; ticks < patience; ticks++ {
		time.Sleep(time.Second)
		now := activity.Load()
		if now == 0 || now != last {
			ticks = 0
		}
		last = now
	}
}
