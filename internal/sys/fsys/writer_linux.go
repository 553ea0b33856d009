package fsys

import (
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// HasWriter reports whether a process on this host is seen to have f open for
// writing. f must be open only for reading, and info must describe it.
//
// It asks for a read lease, which the kernel denies while there is a writer. So
// it sees none on a network file system, and none of a file that belongs to
// another user, since only the owner and root may ask.
func HasWriter(f File, info Info) bool {
	return leasesTell(f, info.Dev) && leaseIsDenied(f.Fd()) && writerStays(f.Fd())
}

// leaseIsDenied gives a lease back at once, because a program that opens the
// file for writing meanwhile has to wait. The calls are raw so that the runtime
// does not park the goroutine between them. Such a program also makes the
// kernel send SIGIO, which Go ignores.
func leaseIsDenied(fd int) bool {
	_, _, errno := unix.RawSyscall(unix.SYS_FCNTL, uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	if errno == 0 {
		_, _, _ = unix.RawSyscall(unix.SYS_FCNTL, uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return errno == unix.EAGAIN
}

// lastStayed is when a writer was last waited for in vain.
var lastStayed atomic.Pointer[time.Time]

// writerStays gives a writer a moment to go, since a process that has just
// forked holds its parent's files until it starts its program. Once one writer
// has stayed, the next are believed at once: a running sweep may have thousands.
func writerStays(fd int) bool {
	const (
		tries    = 20
		pause    = 10 * time.Millisecond
		believed = time.Second
	)
	if last := lastStayed.Load(); last != nil && time.Since(*last) < believed {
		return true
	}
	for range tries {
		time.Sleep(pause)
		if !leaseIsDenied(fd) {
			return false
		}
	}
	lastStayed.Store(new(time.Now()))
	return true
}

// isLocalDevice holds a bool for each device number that has been seen.
var isLocalDevice sync.Map

// leasesTell reports whether a denied lease means a writer. NFS and SMB also
// deny one whenever the server has not delegated the file.
func leasesTell(f File, device uint64) bool {
	if local, known := isLocalDevice.Load(device); known {
		return local.(bool)
	}
	var st unix.Statfs_t
	if unix.Fstatfs(f.Fd(), &st) != nil {
		return false
	}
	local := !isNetwork(uint32(st.Type))
	isLocalDevice.Store(device, local)
	return local
}

// isNetwork tells by the type that statfs(2) gives.
func isNetwork(magic uint32) bool {
	const (
		lustre   = 0x0bd00bd0
		gpfs     = 0x47504653
		beegfs   = 0x19830326
		panfs    = 0xaad7aaea
		orangefs = 0x20030528
		weka     = 0x18031977
		gfs2     = 0x01161970
	)
	switch magic {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.CODA_SUPER_MAGIC,
		unix.V9FS_MAGIC, unix.OCFS2_SUPER_MAGIC,
		lustre, gpfs, beegfs, panfs, orangefs, weka, gfs2:
		return true
	}
	return false
}
