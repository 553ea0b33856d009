package test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/view/verify"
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
	t     *testing.T
	file  *os.File
	sound []byte
	bits  []byte
	left  int
}

func (f *flipper) write(from, to int, flipped bool) {
	part := append([]byte(nil), f.sound[from:to]...)
	for i := range part {
		if flipped {
			part[i] ^= f.bits[from+i]
		}
	}
	_, err := f.file.WriteAt(part, int64(from))
	Check(f.t, err)
}

// try flips a stretch of bytes at once, and reports whether verify let that pass.
func (f *flipper) try(from, to int) bool {
	f.write(from, to, true)
	health, err := (&verify.Verifier{FS: fsys.OS{}, Jobs: 1}).File(f.t.Context(), f.file.Name())
	if err != nil || len(health.Damaged)+len(health.Changed)+len(health.Skipped) > 0 {
		f.write(from, to, false)
		return false
	}
	f.left += to - from
	return true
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

		file, err := os.OpenFile(filepath.Join(dir, "collect.h5"), os.O_RDWR, 0)
		Check(t, err)
		defer func() { Check(t, file.Close()) }()
		f := flipper{t: t, file: file, sound: []byte(ContentOf(t, dir, "collect.h5"))}
		random := rand.New(rand.NewPCG(25, 0))
		for range f.sound {
			f.bits = append(f.bits, 1<<random.IntN(8))
		}
		for at := 0; at < len(f.sound); at++ {
			const stretch = 64
			if strings.HasPrefix(string(f.sound[at:min(at+stretch, len(f.sound))]), strings.Repeat("\x00", stretch)) && f.try(at, at+stretch) {
				at += stretch - 1
			} else {
				f.try(at, at+1)
			}
		}
		if f.left == 0 || f.left > len(f.sound)-1000 {
			t.Fatalf("verify passed %d flips in %d bytes", f.left, len(f.sound))
		}
		ExpectText(t, shownOf(t, dir), want)
	})
}
