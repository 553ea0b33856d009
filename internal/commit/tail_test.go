package commit

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

func TestTailWriterAgreesWithMemory(t *testing.T) {
	for seed := range uint64(10) {
		random, noise := rand.New(rand.NewPCG(seed, 0)), rand.NewChaCha8([32]byte{})
		path := filepath.Join(t.TempDir(), "f")
		f, err := fsys.OS{}.Open(path, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		w, want := &tailWriter{file: f}, []byte(nil)
		for range 100 {
			p := make([]byte, 1+random.IntN(1<<random.IntN(21)))
			off := max(0, len(want)+(random.IntN(3)-1)*random.IntN(1<<random.IntN(21)))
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
