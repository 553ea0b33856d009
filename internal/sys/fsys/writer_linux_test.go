package fsys

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// openNew makes a file and opens it for reading.
func openNew(t testing.TB) (path string, f File, info Info) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "out.dat")
	if err := os.WriteFile(path, []byte("1 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f, info, err := OpenRead(OS{}, path, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	if reachOf(f, info.Dev) != thisHost {
		t.Skip("the temporary folder is not on a local file system")
	}
	return path, f, info
}

func TestWritersOf(t *testing.T) {
	path, f, info := openNew(t)
	onNFS, onFUSE := Info{ID: ID{Dev: 1 << 60}}, Info{ID: ID{Dev: 1 << 61}}
	reachOfDevice.Store(onNFS.Dev, reachOfType(unix.NFS_SUPER_MAGIC))
	reachOfDevice.Store(onFUSE.Dev, reachOfType(unix.FUSE_SUPER_MAGIC))
	expect := func(when string, want [3]Writers) {
		t.Helper()
		if got := [3]Writers{WritersOf(f, info), WritersOf(f, onNFS), WritersOf(f, onFUSE)}; got != want {
			t.Errorf("%s: %v on a disk, NFS and FUSE, want %v", when, got, want)
		}
	}

	expect("before the writer", [3]Writers{NoWriters, UnknownWriters, UnknownWriters})
	// With O_NONBLOCK this fails if the lease was not given back.
	writer, err := OS{}.Open(path, os.O_WRONLY|unix.O_NONBLOCK, 0)
	check(t, err)
	expect("with the writer", [3]Writers{SomeWriter, UnknownWriters, SomeWriter})
	check(t, writer.Close())
	expect("after the writer", [3]Writers{NoWriters, UnknownWriters, UnknownWriters})
}

func TestWritersAreUnknownWithoutALease(t *testing.T) {
	_, _, info := openNew(t)
	device, _, err := OpenRead(OS{}, os.DevNull, 0) // The kernel gives no lease on it.
	check(t, err)
	if got := WritersOf(device, info); got != UnknownWriters {
		t.Errorf("got %v", got)
	}
	check(t, device.Close())
}

func TestWritersThatBreakTheLeaseHarmNobody(t *testing.T) {
	path, f, _ := openNew(t)
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 2000 && err == nil; i++ {
			err = os.WriteFile(path, nil, 0o600)
		}
		done <- err
	}()
	for len(done) == 0 {
		tryLease(f.Fd())
	}
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func BenchmarkWritersOf(b *testing.B) {
	_, f, info := openNew(b)
	for b.Loop() {
		WritersOf(f, info)
	}
}

// leaseHolder gives its lease up once an open has run into it.
type leaseHolder struct {
	OS
	leased  File
	refused int
}

func (h *leaseHolder) Open(path string, flag int, perm fs.FileMode) (File, error) {
	f, err := h.OS.Open(path, flag, perm)
	if errors.Is(err, unix.EAGAIN) {
		h.refused++
		_, _ = unix.FcntlInt(uintptr(h.leased.Fd()), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return f, err
}

func TestOpenReadWaitsForALease(t *testing.T) {
	path, f, _ := openNew(t)
	_, err := unix.FcntlInt(uintptr(f.Fd()), unix.F_SETLEASE, unix.F_WRLCK)
	check(t, err)
	holder := &leaseHolder{leased: f}
	if _, err := Fresh(holder, path); err != nil || holder.refused != 1 {
		t.Errorf("after %d refusals: %v", holder.refused, err)
	}
}
