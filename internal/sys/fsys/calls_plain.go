//go:build !linux || !(amd64 || arm64) || purego

package fsys

import "golang.org/x/sys/unix"

// The plain twins of the calls in calls_fast.go.
var (
	sysOpen        = unix.Open
	sysUnlink      = unix.Unlink
	sysStat        = unix.Fstat
	sysRead        = unix.Pread
	sysDirectRead  = unix.Pread
	sysDirectWrite = unix.Pwrite
	sysSync        = unix.Fsync
	sysClose       = unix.Close
)
