package test

import (
	"bytes"
	"context"
	"crypto/subtle"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// shownOf returns all that readers show of the collection in dir.
func shownOf(t *testing.T, dir string) string {
	t.Helper()
	shown := testenv.Run(t, dir, "h5dump", "collect.h5") + Run(t, dir, "ls", "collect.h5").Expect(t, 0).Stdout
	out := t.TempDir()
	Run(t, dir, "extract", "collect.h5", "-C", out).Expect(t, 0)
	for _, name := range FilesIn(t, out) {
		info, err := os.Stat(filepath.Join(out, name))
		Check(t, err)
		shown += name + info.ModTime().String() + ContentOf(t, out, name)
	}
	return shown
}

// flipper flips one bit in each byte of a file, and leaves the flips to which verify does not object.
type flipper struct {
	t    *testing.T
	file []byte
	bits []byte
	left int
}

// try flips a stretch of bytes at once, and reports whether verify let that pass.
func (f *flipper) try(from, to int) bool {
	flip := func() { subtle.XORBytes(f.file[from:to], f.file[from:to], f.bits[from:to]) }
	flip()
	if f.isObjectedTo() {
		flip()
		return false
	}
	f.left += to - from
	return true
}

func (f *flipper) isObjectedTo() bool {
	r, err := read.NewReader(bytes.NewReader(f.file), int64(len(f.file)), "collect.h5")
	if err != nil {
		return true
	}
	defer func() { Check(f.t, r.Close()) }()
	ctx, object := context.WithCancel(f.t.Context())
	defer object()
	err = verify.File(ctx, r, 1, false, func(result verify.Result) {
		if result.Err != nil || result.Warning != "" || result.Skipped {
			object()
		}
	})
	return err != nil || ctx.Err() != nil
}

// Most of a small file is unused room, which is tried in stretches to save time.
// The flips that pass stay in the file, where the readers meet them all at once.
func TestVerifyObjectsToEveryFlipThatAReaderWouldSee(t *testing.T) {
	if testing.Short() {
		t.Skip("this verifies a file thousands of times")
	}
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), map[string]string{
			"n.tar": GnuBundle(t, map[string]string{
				"a_L8.dat":  "# model = xy\n# kind = xy\n# t e\n1 2.50\n# note\n2  3.25\n# end\n",
				"a_L16.dat": "# model = ising\n# t e\n1 0.50\n2 0.75\n",
			}),
			"list": "L\n8\n16\n",
		})
		Run(t, dir, layout, "--from-tars", "--attr=note=first try", "--params=list", "n.tar").Expect(t, 0)
		want := shownOf(t, dir)

		f := flipper{t: t, file: []byte(ContentOf(t, dir, "collect.h5"))}
		random := rand.New(rand.NewPCG(25, 0))
		for range f.file {
			f.bits = append(f.bits, 1<<random.IntN(8))
		}
		const stretch = 64
		for from := 0; from < len(f.file); from += stretch {
			to := min(from+stretch, len(f.file))
			if bytes.Count(f.file[from:to], []byte{0}) == to-from && f.try(from, to) {
				continue
			}
			for at := from; at < to; at++ {
				f.try(at, at+1)
			}
		}
		if f.left == 0 || f.left > len(f.file)-1000 {
			t.Fatalf("verify passed %d flips in %d bytes", f.left, len(f.file))
		}
		ExpectText(t, shownOf(t, WriteFiles(t, dir, map[string]string{"collect.h5": string(f.file)})), want)
	})
}
