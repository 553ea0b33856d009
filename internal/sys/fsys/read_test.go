package fsys

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestReadWhole(t *testing.T) {
	// wrapped hides the file's type, so that it is read the plain way.
	type wrapped struct{ File }
	path := filepath.Join(t.TempDir(), "out.dat")
	for _, c := range []struct {
		content   string
		knownSize int64
		err       error
	}{
		{"1 2\n", 4, nil},
		{"", 0, nil},
		{"1 2\n", 9, nil},
		{"1 2\n", 3, ErrLonger},
		{"1 2\n", 0, ErrLonger},
	} {
		check(t, os.WriteFile(path, []byte(c.content), 0o600))
		f, _, err := OpenRead(OS{}, path, 0)
		check(t, err)
		for _, way := range []File{f, wrapped{f}} {
			got, err := ReadWhole(way, Info{Size: c.knownSize}, []byte("old"))
			if !errors.Is(err, c.err) || err == nil && string(got) != c.content {
				t.Errorf("%T with %q, said to be %d bytes: got %q, %v", way, c.content, c.knownSize, got, err)
			}
		}
		check(t, f.Close())
	}
}

func TestOpenReadDoesNotWaitForAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	check(t, unix.Mkfifo(path, 0o600))
	info, err := Fresh(OS{}, path)
	if err != nil || info.IsRegular() {
		t.Errorf("got %+v, %v", info, err)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
