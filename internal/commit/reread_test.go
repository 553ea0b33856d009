package commit

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
)

// noiseFile is longer than a window, and does not end with a page.
func noiseFile(t *testing.T) (path string, content []byte) {
	path, content = filepath.Join(t.TempDir(), "f"), make([]byte, (windowBlocks()+5)*blockSize+12345)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path, content
}

// withWindow makes the ordinary reads through plain, and the others through direct.
func withWindow(t *testing.T, path string, plain, direct fsys.FS) fsys.File {
	f, info, err := fsys.OpenRead(plain, path, 0)
	if err != nil {
		t.Fatal(err)
	}
	r, done := reread(direct, path, f, info)
	t.Cleanup(func() {
		done()
		_ = f.Close()
	})
	if r == f {
		t.Skip("the temporary folder has no direct reads")
	}
	return r
}

func counting(reads *atomic.Int64, failEvery int64) fsystest.Hook {
	return func(op, _ string) error {
		if op == "read" && reads.Add(1)%failEvery == 0 {
			return syscall.EIO
		}
		return nil
	}
}

const never = 1 << 62

func TestRereaderAgreesWithMemory(t *testing.T) {
	path, content := noiseFile(t)
	for seed := range uint64(12) {
		var loads atomic.Int64
		r := withWindow(t, path, fsys.OS{}, counting(&loads, []int64{never, 3, 1}[seed%3]))
		random := rand.New(rand.NewPCG(seed, 0))
		_, _ = r.ReadAt(make([]byte, 2*smallRead), 0) // starts the window
		for at := 0; at < len(content)+blockSize; at += random.IntN(blockSize / 4) {
			p := make([]byte, 1+random.IntN(1<<random.IntN(23)))
			off := max(0, at+(random.IntN(3)-1)*random.IntN(1<<random.IntN(25)))
			n, err := r.ReadAt(p, int64(off))
			rest := content[min(off, len(content)):]
			if !bytes.Equal(p[:n], rest[:min(len(p), len(rest))]) || (n < len(p)) != (err == io.EOF) {
				t.Fatalf("seed %d: reading %d bytes at %d gives %d, %v", seed, len(p), off, n, err)
			}
		}
		if n, most := loads.Load(), int64(len(content)/blockSize+2); n == 0 || n > most { // the last block takes two calls
			t.Errorf("seed %d: %d direct reads, want 1 to %d", seed, n, most)
		}
	}
}

func TestReadingInOrderNeedsNoPageCache(t *testing.T) {
	path, content := noiseFile(t)
	var reads atomic.Int64
	r := withWindow(t, path, counting(&reads, 1), fsys.OS{})
	// The last chunks are read first, as a cube's names are.
	if _, err := r.ReadAt(make([]byte, 2*smallRead), int64(len(content)-blockSize)); err == nil {
		t.Error("a read far ahead moved the window, or lost its error")
	}
	got := make([]byte, len(content))
	for off := 0; off < len(got); off += 44_000 {
		if _, err := r.ReadAt(got[off:min(off+44_000, len(got))], int64(off)); err != nil {
			t.Fatalf("at %d: %v", off, err)
		}
	}
	if !bytes.Equal(got, content) {
		t.Error("the bytes differ")
	}
}

func TestASecondPassHasTheWindowTooButNoThird(t *testing.T) {
	path, content := noiseFile(t)
	var reads atomic.Int64
	r := withWindow(t, path, counting(&reads, never), fsys.OS{})
	for pass := range 3 {
		got := make([]byte, len(content))
		for off := 0; off < len(got); off += 44_000 {
			if _, err := r.ReadAt(got[off:min(off+44_000, len(got))], int64(off)); err != nil {
				t.Fatalf("at %d: %v", off, err)
			}
		}
		if !bytes.Equal(got, content) {
			t.Errorf("the bytes of pass %d differ", pass)
		}
		if n := reads.Load(); (n > 0) != (pass == 2) {
			t.Errorf("%d ordinary reads after pass %d", n, pass)
		}
	}
}

func TestManyReadersShareTheWindow(t *testing.T) {
	path, content := noiseFile(t)
	r := withWindow(t, path, fsys.OS{}, fsys.OS{})
	const step = 300_000
	var next atomic.Int64
	var readers sync.WaitGroup
	for range 6 {
		readers.Go(func() {
			p := make([]byte, step)
			for off := next.Add(step) - step; off < int64(len(content)); off = next.Add(step) - step {
				n, _ := r.ReadAt(p, off)
				if !bytes.Equal(p[:n], content[off:min(int(off)+step, len(content))]) {
					t.Errorf("the bytes at %d differ", off)
				}
			}
		})
	}
	readers.Wait()
}

func TestAnotherFileUnderTheNameIsNotRead(t *testing.T) {
	path, _ := noiseFile(t)
	other, _ := noiseFile(t)
	f, info, err := fsys.OpenRead(fsys.OS{}, path, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close() //nolint:errcheck // only read
	r, done := reread(fsys.OS{}, other, f, info)
	defer done()
	if r != f {
		t.Error("it has a window on the other file")
	}
}
