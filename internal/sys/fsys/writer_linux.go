package fsys

import (
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// WritersOf tells whether a program has f open for writing. f must be open only
// for reading, and info must describe it.
//
// It asks for a read lease, which the kernel denies while there is a writer on
// this host. So the writers are unknown on a file system that other hosts may
// share, on one without leases, and for another user's file, since only the
// owner and root may ask.
func WritersOf(f File, info Info) Writers {
	reach := reachOf(f, info.Dev)
	if reach == network { // NFS and SMB deny a lease whenever the server has not delegated the file.
		return UnknownWriters
	}
	errno := tryLease(f.Fd())
	if errno == unix.EAGAIN && writerStays(f.Fd()) {
		return SomeWriter
	}
	hasLeases := errno == 0 || errno == unix.EAGAIN
	if hasLeases && reach == thisHost {
		return NoWriters
	}
	return UnknownWriters
}

// tryLease gives a lease back at once, because a program that opens the
// file for writing meanwhile has to wait. The calls are raw so that the runtime
// does not park the goroutine between them. Such a program also makes the
// kernel send SIGIO, which Go ignores.
func tryLease(fd int) unix.Errno {
	_, _, errno := unix.RawSyscall(unix.SYS_FCNTL, uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	if errno == 0 {
		_, _, _ = unix.RawSyscall(unix.SYS_FCNTL, uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return errno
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
		if tryLease(fd) != unix.EAGAIN {
			return false
		}
	}
	lastStayed.Store(new(time.Now()))
	return true
}

// reach says from where the files of a file system can be written.
type reach uint8

const (
	unknownReach reach = iota // FUSE, and any type that is not listed below
	thisHost
	network
)

// reachOfDevice holds a reach for each device number that has been seen.
var reachOfDevice sync.Map

// reachOf asks the kernel once for each device.
func reachOf(f File, device uint64) reach {
	if r, known := reachOfDevice.Load(device); known {
		return r.(reach)
	}
	var st unix.Statfs_t
	if unix.Fstatfs(f.Fd(), &st) != nil {
		return network
	}
	r := reachOfType(uint32(st.Type))
	reachOfDevice.Store(device, r)
	return r
}

// reachOfType tells by the type that statfs(2) gives.
func reachOfType(magic uint32) reach {
	const (
		zfs      = 0x2fc12fc1
		lustre   = 0x0bd00bd0
		gpfs     = 0x47504653
		beegfs   = 0x19830326
		panfs    = 0xaad7aaea
		orangefs = 0x20030528
		weka     = 0x18031977
		gfs2     = 0x01161970
	)
	switch magic {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.RAMFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
		unix.MSDOS_SUPER_MAGIC, unix.EXFAT_SUPER_MAGIC, zfs:
		return thisHost
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.CODA_SUPER_MAGIC,
		unix.V9FS_MAGIC, unix.OCFS2_SUPER_MAGIC,
		lustre, gpfs, beegfs, panfs, orangefs, weka, gfs2:
		return network
	}
	return unknownReach
}
