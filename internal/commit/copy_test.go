package commit

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// inMemory is a file that can only be read.
type inMemory struct {
	fsys.File
	content []byte
}

func (f inMemory) ReadAt(p []byte, off int64) (int, error) {
	return bytes.NewReader(f.content).ReadAt(p, off)
}

func TestACopyDiffersExactlyIfAnUntouchedByteDoes(t *testing.T) {
	old := make([]byte, 4*blockSize+123)
	_, _ = rand.NewChaCha8([32]byte{}).Read(old)
	size := int64(len(old))
	differing := 0
	const seeds = 200
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		var touched []span
		places := []int64{0, size - 1, random.Int64N(size)}
		for range random.IntN(5) {
			start := random.Int64N(size)
			end := min(start+1+random.Int64N(1<<random.IntN(21)), size)
			touched = append(touched, span{start, end})
			places = append(places, max(start-1, 0), start, end-1, min(end, size-1))
		}
		place := places[random.IntN(len(places))]
		wantsError := !slices.ContainsFunc(touched, func(s span) bool { return s.start <= place && place < s.end })
		draft := append(bytes.Clone(old), "what was added"...)
		draft[place] ^= 1

		c := &copyCheck{File: inMemory{content: draft}, old: bytes.NewReader(old), left: untouched(size, touched)}
		for range random.IntN(20) {
			_, _ = c.ReadAt(make([]byte, 1<<random.IntN(20)), random.Int64N(size))
		}
		if err := c.finish(); (err != nil) != wantsError {
			t.Errorf("seed %d: byte %d differs, %v are touched, and the outcome is %v", seed, place, touched, err)
		}
		if wantsError {
			differing++
		}
	}
	if differing == 0 || differing == seeds {
		t.Errorf("%d of %d copies differ, want both kinds", differing, seeds)
	}
}

func TestComparingSharesTheReadersWindow(t *testing.T) {
	path, content := noiseFile(t)
	var reads atomic.Int64
	sealed := withWindow(t, path, counting(&reads, 1), fsys.OS{}) // Every ordinary read fails.
	c := &copyCheck{File: sealed, old: bytes.NewReader(content), left: untouched(int64(len(content)), nil)}
	chunk := make([]byte, 44_000)
	for off := 0; off+len(chunk) < len(content); off += len(chunk) {
		if _, err := c.ReadAt(chunk, int64(off)); err != nil {
			t.Fatalf("at %d: %v", off, err)
		}
	}
	if err := c.finish(); err != nil {
		t.Error(err)
	}
}

// blind is a verifier that looks at nothing.
type blind struct{}

func (blind) Verify(context.Context, *Draft, fsys.File, int64) error { return nil }
func (blind) Found(Key) bool                                         { return false }

func TestALargeCopyIsPublishedOnlyIfItIsTrue(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, spoils := range []bool{false, true} {
		path, content := noiseFile(t)
		lock, err := Acquire(t.Context(), fsys.OS{}, path, nil)
		must(err)
		old, err := Open(fsys.OS{}, path)
		must(err)
		d, err := lock.NewDraft(old)
		must(err)
		want := slices.Concat(content, content[:3*bypassBlock])
		copy(want[bypassBlock:], "written over")
		_, err = d.Write(want[len(content):])
		must(err)
		_, err = d.WriteAt([]byte("written over"), bypassBlock)
		must(err)
		if spoils {
			_, err = d.out.file.WriteAt([]byte{^content[3*bypassBlock]}, 3*bypassBlock)
			must(err)
			want = content
		}

		_, err = Publication{Lock: lock, Drafts: []*Draft{d}}.Publish(t.Context(), blind{})
		got, _ := os.ReadFile(path)
		if (err != nil) != spoils || !bytes.Equal(got, want) {
			t.Errorf("spoiled: %v; the outcome is %v, and the file is as it should be: %v", spoils, err, bytes.Equal(got, want))
		}
		d.Close()
		_ = old.Close()
		lock.Release()
	}
}
