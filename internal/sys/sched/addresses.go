package sched

import (
	"fmt"
	"strings"
)

// addressesForACPU is about what the buffers of one more CPU take.
const addressesForACPU = 64 << 20

// addressRoom returns how much more this process may map under a limit on its address space, as from ulimit -v.
func (h host) addressRoom() (bytes int64, known bool) {
	limit, isLimited := numberAfter(h.read("proc/self/limits"), "Max address space") // without a limit, a word follows
	if !isLimited {
		return 0, false
	}
	usedKiB, _ := numberAfter(h.read("proc/self/status"), "VmSize:")
	return max(limit-usedKiB<<10, 1), true
}

func numberAfter(text, label string) (n int64, found bool) {
	_, rest, _ := strings.Cut(text, label)
	_, err := fmt.Sscan(rest, &n)
	return n, err == nil
}
