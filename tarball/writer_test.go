package tarball

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/testenv"
)

var noon = time.Date(2020, 2, 29, 12, 0, 0, 0, time.UTC)

var writtenNames = []string{"node.tar", "node.tar.gz", "node.TAR.ZST"}

// write writes items as the bundle's name asks.
func write(t *testing.T, out io.Writer, name string, cpus int, items []item) error {
	w, err := NewWriterFor(name, out, 1, cpus)
	check(t, err)
	for _, it := range items {
		if err == nil {
			err = w.Add(&Member{
				Name: it.Name, Kind: it.Kind, Link: it.Link, Size: int64(len(it.Content)),
				Mode: 0o750, ModTime: noon.Add(900 * time.Millisecond),
			}, strings.NewReader(it.Content))
		}
	}
	return errors.Join(err, w.Close())
}

func TestGNUTarReadsWhatIsWritten(t *testing.T) {
	items := append(tables(30, 1024),
		item{Name: "sub/", Kind: Dir},
		item{Name: "sub/" + strings.Repeat("long", 50), Content: "1\n"},
		item{Name: "größe \xff\n.dat"},
		item{Name: "hard", Kind: HardLink, Link: "output_0.dat"},
		item{Name: "soft", Kind: Symlink, Link: "output_0.dat"},
	)
	for _, name := range writtenNames {
		var bundle, again bytes.Buffer
		check(t, write(t, &bundle, name, 1, items))
		check(t, write(t, &again, name, 3, items))
		if !bytes.Equal(bundle.Bytes(), again.Bytes()) {
			t.Errorf("%s depends on the number of CPUs", name)
		}
		_, named := compression.CutExt(name)
		if got := compression.Detect(bundle.Bytes()); got != named || !CanWrite(name) {
			t.Errorf("%s is compressed with %v", name, got)
		}
		wantItems(t, bundle.Bytes(), items...)

		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "bundle"), bundle.Bytes(), 0o600))
		testenv.Run(t, dir, "tar", "-xpf", "bundle")
		for _, it := range items {
			info, err := os.Stat(filepath.Join(dir, it.Name))
			check(t, err)
			if !info.ModTime().Equal(noon) || info.Mode().Perm() != 0o750 {
				t.Errorf("%q has time %v and mode %v", it.Name, info.ModTime(), info.Mode())
			}
			if it.Link != "" {
				it.Content = items[0].Content
			}
			if got, _ := os.ReadFile(filepath.Join(dir, it.Name)); string(got) != it.Content {
				t.Errorf("%q has other content", it.Name)
			}
		}
	}
}

func TestWriterRefuses(t *testing.T) {
	for _, m := range []Member{{Name: "short", Size: 4}, {Name: "long", Size: 2}, {Name: "pipe", Kind: Other}} {
		if err := NewWriter(io.Discard).Add(&m, strings.NewReader("abc")); err == nil || !strings.Contains(err.Error(), m.Name) {
			t.Errorf("%s: %v", m.Name, err)
		}
	}
	if _, err := NewGzipWriter(io.Discard, 10, 1); err == nil {
		t.Error("level 10 is accepted")
	}
	for _, name := range []string{"node.zip", "node.tar.xz", "node.gz", "out/.tar"} {
		if _, err := NewWriterFor(name, io.Discard, 1, 1); err == nil || CanWrite(name) {
			t.Errorf("%s is accepted", name)
		}
	}
}

// A fullDisk takes so many bytes.
type fullDisk int

func (d *fullDisk) Write(p []byte) (int, error) {
	*d -= fullDisk(len(p))
	if *d < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestWriteErrorsAreReported(t *testing.T) {
	items := tables(30, 1024)
	for _, name := range writtenNames {
		var whole bytes.Buffer
		check(t, write(t, &whole, name, 1, items))
		for _, cpus := range []int{1, 2} {
			for _, room := range []int{0, 100, whole.Len() / 2, whole.Len() - 1} {
				synctest.Test(t, func(t *testing.T) { // which fails if a goroutine stays
					if err := write(t, new(fullDisk(room)), name, cpus, items); !errors.Is(err, syscall.ENOSPC) {
						t.Errorf("%s on %d CPUs, room for %d bytes: %v", name, cpus, room, err)
					}
				})
			}
		}
	}
}
