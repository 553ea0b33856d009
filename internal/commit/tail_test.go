package commit

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
)

func openTailWriter(t *testing.T, files fsys.FS) (w *tailWriter, path string) {
	path = filepath.Join(t.TempDir(), "f")
	f, err := fsys.OS{}.Open(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	return newTailWriter(files, path, f), path
}

// withBypass returns a writer that has just opened its bypass through files, and what it has written.
func withBypass(t *testing.T, files fsys.FS) (w *tailWriter, path string, written []byte) {
	w, path = openTailWriter(t, files)
	written = bytes.Repeat([]byte{1}, bypassBlock)
	if err := w.writeAt(written, 0); err != nil {
		t.Fatal(err)
	}
	if w.bypass == nil {
		w.abandon()
		if len(bypasses) > 0 {
			t.Fatal("an earlier bypass was never closed")
		}
		t.Skip("the temporary folder has no direct writes")
	}
	return w, path, written
}

func TestAFailedDirectWriteFailsTheFile(t *testing.T) {
	const blocks = bypassDepth + 2
	for failing := range int64(blocks + 1) {
		var calls atomic.Int64
		w, _, _ := withBypass(t, fsystest.Hook(func(op, _ string) error {
			if (op == "write" || op == "close") && calls.Add(1) == failing+1 {
				return syscall.EDQUOT
			}
			return nil
		}))
		_ = w.writeAt(make([]byte, blocks*bypassBlock), w.size())
		if err := w.finish(); !errors.Is(err, syscall.EDQUOT) {
			t.Errorf("call %d failed, and the file ends with %v", failing, err)
		}
	}
}

// A disk may hold direct writes in its own cache, and the last sync would have to wait for them all.
func TestDirectWritesAreSyncedOnTheWay(t *testing.T) {
	w, path, _ := withBypass(t, fsys.OS{})
	var syncs atomic.Int64
	plain, err := fsystest.Hook(func(op, _ string) error {
		if op == "sync" && syncs.Add(1) == 1 {
			return syscall.EIO
		}
		return nil
	}).Open(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer w.file.Close() //nolint:errcheck // Nothing more is written through it.
	w.file = plain

	err = errors.Join(w.writeAt(make([]byte, syncStep), w.size()), w.drain())
	if !errors.Is(err, syscall.EIO) {
		t.Errorf("after %d syncs, of which the first failed, the outcome is %v", syncs.Load(), err)
	}
	w.abandon()
}

func TestOnlyFewDraftsHaveABypassAtOnce(t *testing.T) {
	first, _, content := withBypass(t, fsys.OS{})
	writers := []*tailWriter{first}
	open := 1
	for range 5 {
		w, _ := openTailWriter(t, fsys.OS{})
		if err := w.writeAt(content, 0); err != nil {
			t.Fatal(err)
		}
		writers = append(writers, w)
		if w.bypass != nil {
			open++
		}
	}
	for _, w := range writers {
		if err := w.finish(); err != nil {
			t.Error(err)
		}
	}
	if open != 2 || len(bypasses) != 0 {
		t.Errorf("%d of %d writers had a bypass, want 2, and %d were never closed", open, len(writers), len(bypasses))
	}
}

func TestWhatCannotBeWrittenDirectlyGoesThePlainWay(t *testing.T) {
	w, path, want := withBypass(t, fsystest.Hook(func(op, _ string) error {
		if op == "write" {
			return syscall.EINVAL
		}
		return nil
	}))
	more := bytes.Repeat([]byte{2}, 2*bypassBlock+5)
	if err := errors.Join(w.writeAt(more, w.size()), w.finish()); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); !bytes.Equal(got, append(want, more...)) {
		t.Error("the file differs")
	}
}

func TestAWriterThatKeepsGoingBackGivesUpItsBypass(t *testing.T) {
	w, _, _ := withBypass(t, fsys.OS{})
	defer w.abandon()
	for i := range freeReturns + 1 {
		if w.bypass == nil {
			t.Fatalf("it gave up after %d returns", i)
		}
		if err := w.writeAt([]byte{2}, 0); err != nil {
			t.Fatal(err)
		}
	}
	if w.bypass != nil {
		t.Error("it still has its bypass")
	}
}

func TestTailWriterAgreesWithMemory(t *testing.T) {
	for seed := range uint64(10) {
		random, noise := rand.New(rand.NewPCG(seed, 0)), rand.NewChaCha8([32]byte{})
		w, path := openTailWriter(t, fsys.OS{})
		var want []byte
		var err error
		for range 100 {
			p := make([]byte, 1+random.IntN(1<<random.IntN(21)))
			off := max(0, len(want)+(random.IntN(3)-1)*random.IntN(1<<random.IntN(21)))
			if random.IntN(10) < int(seed) { // The more it only appends, the longer it keeps its bypass.
				off = len(want)
			}
			switch random.IntN(8) {
			case 0:
				err, want = w.truncate(int64(off)), append(want, make([]byte, max(0, off-len(want)))...)[:off]
			case 1, 2:
				n, err := w.readAt(p, int64(off))
				rest := want[min(off, len(want)):]
				if !bytes.Equal(p[:n], rest[:min(len(p), len(rest))]) || (n < len(p)) != (err == io.EOF) {
					t.Fatalf("seed %d: reading %d bytes at %d of %d gives %d, %v", seed, len(p), off, len(want), n, err)
				}
			default:
				_, _ = noise.Read(p)
				want = append(want, make([]byte, max(0, off+len(p)-len(want)))...)
				copy(want[off:], p)
				err = w.writeAt(p, int64(off))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if w.finish() != nil {
			t.Fatal("cannot finish the file")
		}
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			t.Fatalf("seed %d: the file differs", seed)
		}
	}
}
