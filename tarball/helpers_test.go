package tarball

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/deflate"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// inflaters holds the two ways to read gzip, by whether the CPU counts as accelerated.
var inflaters = map[string]bool{"own": true, "pgzip": false}

// openWith starts a Reader in one of those ways.
func openWith(in io.Reader, accelerated bool) (*Reader, error) {
	defer func(was bool) { deflate.Accelerated = was }(deflate.Accelerated)
	deflate.Accelerated = accelerated
	return NewReader(in)
}

// An item is a member that was read to its end.
type item struct {
	Name          string
	Kind          Kind
	Link, Content string
}

func readWith(in io.Reader, accelerated bool) ([]item, error) {
	return readItems(openWith(in, accelerated))
}

// readItems returns the complete members, and nil for a clean end.
func readItems(r *Reader, openErr error) (items []item, err error) {
	if openErr != nil {
		return nil, openErr
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for {
		m, err := r.Next()
		if err == io.EOF {
			return items, nil
		}
		if err != nil {
			return items, err
		}
		content, err := io.ReadAll(io.LimitReader(r, 1<<24))
		if err != nil {
			return items, err
		}
		items = append(items, item{m.Name, m.Kind, m.Link, string(content)})
	}
}

func verdict(err error) string {
	return fmt.Sprint("failed ", err != nil, ", cut ", errors.Is(err, ErrTruncated), ", corrupt ", errors.Is(err, ErrCorrupt))
}

// read reads a bundle by both paths, which must agree. Only about the members
// before damage they may differ, as nobody may use those.
func read(t testing.TB, bundle []byte) ([]item, error) {
	t.Helper()
	items, err := readWith(bytes.NewReader(bundle), inflaters["own"])
	twin, twinErr := readWith(bytes.NewReader(bundle), inflaters["pgzip"])
	if verdict(err) != verdict(twinErr) || !errors.Is(err, ErrCorrupt) && !slices.Equal(items, twin) {
		t.Fatalf("%d members and %v, but pgzip gives %d and %v", len(items), err, len(twin), twinErr)
	}
	return items, err
}

func wantItems(t *testing.T, bundle []byte, want ...item) {
	t.Helper()
	got, err := read(t, bundle)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v; members (-want +got):\n%s", err, diff)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// gnuTar returns what GNU tar makes of items.
func gnuTar(t testing.TB, items []item, flags ...string) []byte {
	t.Helper()
	dir, names := create(t, items)
	return []byte(testenv.Run(t, dir, "tar", slices.Concat([]string{"-cf", "-", "--no-recursion"}, flags, names)...))
}

// create makes items in a new folder.
func create(t testing.TB, items []item) (dir string, names []string) {
	t.Helper()
	dir = t.TempDir()
	for _, it := range items {
		path := filepath.Join(dir, it.Name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		switch it.Kind {
		case File:
			check(t, os.WriteFile(path, []byte(it.Content), 0o600))
		case Dir:
			check(t, os.MkdirAll(path, 0o700))
		case HardLink:
			check(t, os.Link(filepath.Join(dir, it.Link), path))
		case Symlink:
			check(t, os.Symlink(it.Link, path))
		case Other:
			testenv.Run(t, dir, "mkfifo", it.Name)
		}
		names = append(names, it.Name)
	}
	return dir, names
}

func gzipped(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	z.Header = gzip.Header{Name: "node.tar", Comment: "a comment", Extra: []byte("xy\x00\x00")}
	_, err := z.Write(data)
	check(t, errors.Join(err, z.Close()))
	return out.Bytes()
}

func tables(n, rows int) (items []item) {
	for i := range n {
		text := workload.Text(workload.Styles[i%len(workload.Styles)], uint64(i), rows)
		items = append(items, item{Name: fmt.Sprintf("output_%d.dat", i), Content: string(text)})
	}
	return items
}
