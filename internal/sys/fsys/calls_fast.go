//go:build linux && (amd64 || arm64) && !purego

package fsys

import (
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A goroutine in a system call keeps its CPU until the runtime notices, which
// takes up to 20 ms. With one CPU and a slow file system, calls would hardly
// overlap. So a kind of call that has been slow lately gives the CPU up at once.
type callKind struct {
	number      uintptr
	alwaysWaits bool         // for storage
	score       atomic.Int32 // up for each slow call and down for each fast one, from 0 to twice isSlow
}

const (
	// slowCall is several times what giving up the CPU costs.
	slowCall = 250 * time.Microsecond
	// A single slow call says little: its thread may have been interrupted.
	isSlow = 4
)

var (
	opens   = callKind{number: unix.SYS_OPENAT}
	stats   = callKind{number: unix.SYS_FSTAT}
	reads   = callKind{number: unix.SYS_PREAD64}
	closes  = callKind{number: unix.SYS_CLOSE}
	unlinks = callKind{number: unix.SYS_UNLINKAT}

	directReads  = callKind{number: unix.SYS_PREAD64, alwaysWaits: true}
	directWrites = callKind{number: unix.SYS_PWRITE64, alwaysWaits: true}
	syncs        = callKind{number: unix.SYS_FSYNC, alwaysWaits: true}

	workingDir = unix.AT_FDCWD
)

//go:uintptrescapes
func (k *callKind) call(a, b, c, d uintptr) (int, error) {
	var n uintptr
	var errno syscall.Errno
	var took int64
	if k.alwaysWaits || k.score.Load() >= isSlow {
		n, errno, took = callAside(k.number, a, b, c, d)
	} else {
		start := nanotime()
		n, _, errno = syscall.Syscall6(k.number, a, b, c, d, 0, 0)
		took = nanotime() - start
	}
	k.remember(time.Duration(took))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func (k *callKind) remember(took time.Duration) {
	score := k.score.Load()
	if took > slowCall {
		k.score.Store(min(score+1, 2*isSlow))
	} else if score > 0 {
		k.score.Store(score - 1)
	}
}

// callAside lets other goroutines have the CPU meanwhile. Its time leaves out the wait to get that back.
//
//go:nosplit
//go:norace
func callAside(number, a, b, c, d uintptr) (n uintptr, errno syscall.Errno, took int64) {
	entersyscallblock()
	start := nanotime()
	n, _, errno = syscall.RawSyscall6(number, a, b, c, d, 0, 0)
	took = nanotime() - start
	exitsyscall()
	return n, errno, took
}

// The runtime keeps these three for packages outside it: go.dev/issue/67401.

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

//go:linkname nanotime runtime.nanotime
func nanotime() int64

func sysOpen(path string, flag int, perm uint32) (int, error) {
	name, err := unix.BytePtrFromString(path)
	if err != nil {
		return 0, err
	}
	return opens.call(uintptr(workingDir), uintptr(unsafe.Pointer(name)), uintptr(flag), uintptr(perm))
}

func sysUnlink(path string) error {
	name, err := unix.BytePtrFromString(path)
	if err == nil {
		_, err = unlinks.call(uintptr(workingDir), uintptr(unsafe.Pointer(name)), 0, 0)
	}
	return err
}

func sysStat(fd int, st *unix.Stat_t) error {
	_, err := stats.call(uintptr(fd), uintptr(unsafe.Pointer(st)), 0, 0)
	return err
}

func sysRead(fd int, p []byte, off int64) (int, error) {
	return reads.call(uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), uintptr(off))
}

func sysDirectRead(fd int, p []byte, off int64) (int, error) {
	return directReads.call(uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), uintptr(off))
}

func sysDirectWrite(fd int, p []byte, off int64) (int, error) {
	return directWrites.call(uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), uintptr(off))
}

func sysSync(fd int) error {
	_, err := syncs.call(uintptr(fd), 0, 0, 0)
	return err
}

func sysClose(fd int) error {
	_, err := closes.call(uintptr(fd), 0, 0, 0)
	return err
}
