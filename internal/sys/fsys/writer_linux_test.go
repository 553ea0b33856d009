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
	if !leasesTell(f, info.Dev) {
		t.Skip("the temporary folder is on a network file system")
	}
	return path, f, info
}

func TestHasWriter(t *testing.T) {
	path, f, info := openNew(t)
	if HasWriter(f, info) {
		t.Error("a closed file has a writer")
	}
	// With O_NONBLOCK this fails if the lease was not given back.
	writer, err := OS{}.Open(path, os.O_WRONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	if !HasWriter(f, info) {
		t.Error("the writer was not seen")
	}

	network := Info{ID: ID{Dev: ^uint64(0)}}
	isLocalDevice.Store(network.Dev, false)
	if HasWriter(f, network) {
		t.Error("a denied lease was believed on a network file system")
	}

	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	if HasWriter(f, info) {
		t.Error("the writer is seen after it has gone")
	}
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
		leaseIsDenied(f.Fd())
	}
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func BenchmarkHasWriter(b *testing.B) {
	_, f, info := openNew(b)
	for b.Loop() {
		HasWriter(f, info)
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
