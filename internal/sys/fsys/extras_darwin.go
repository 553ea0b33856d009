package fsys

import "golang.org/x/sys/unix"

// DropCache asks that the next reads of a synced file come from storage.
func DropCache(f File) { _, _ = unix.FcntlInt(uintptr(f.Fd()), unix.F_NOCACHE, 1) }

// ReadAhead is left to the system.
func ReadAhead(File) {}

// Clone reports that open files cannot share blocks here.
func Clone(_, _ File) bool { return false }

// DirectBuffer returns ordinary memory, since [OpenDirect] opens nothing here.
func DirectBuffer(size int) []byte { return make([]byte, size) }

// WritersOf cannot tell, since there are no leases here.
func WritersOf(File, Info) Writers { return UnknownWriters }

const directFlag = 0

// fsync alone leaves the data in the drive's cache.
func fullSync(fd int) error {
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0); err == nil {
		return nil
	}
	return sysSync(fd)
}

func fastCopy(_, _ int, _ int64) int64            { return 0 }
func extendedAttrs(int, string) map[string][]byte { return nil }
func accessListAt(string) []byte                  { return nil }
func dropAccessList(int) error                    { return nil }

// CreateStriped creates nothing, since there is no Lustre here.
func CreateStriped(string, File) bool { return false }

// IsOnLocalDisk matters only for direct writes, which macOS does not have.
func IsOnLocalDisk(File) bool { return false }
