package native_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

const level = 3

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// memory is an [h5.Storage]. It notes the writes that neither append nor spoil a header.
type memory struct {
	data       []byte
	overwrites []int64
}

func (m *memory) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(m.data).ReadAt(p, offset)
}

func (m *memory) WriteAt(p []byte, offset int64) (int, error) {
	isSpoiling := offset < int64(len(m.data)) && bytes.HasPrefix(m.data[offset:], []byte("OHDR"))
	if offset != int64(len(m.data)) && !isSpoiling {
		m.overwrites = append(m.overwrites, offset)
	}
	m.growTo(int(offset) + len(p))
	return copy(m.data[offset:], p), nil
}

func (m *memory) Truncate(size int64) error {
	m.growTo(int(size))
	m.data = m.data[:size]
	return nil
}

func (m *memory) growTo(size int) {
	m.data = append(m.data, make([]byte, max(0, size-len(m.data)))...)
}

// A call is a Put, or without contents a Drop.
type call struct {
	name     string
	contents *h5.Contents
}

func play(t testing.TB, b h5.Builder, calls []call, root []attr.Attr) {
	t.Helper()
	defer b.Close()
	for _, c := range calls {
		if c.contents == nil {
			check(t, b.Drop(c.name))
		} else {
			check(t, b.Put(c.name, c.contents))
		}
	}
	check(t, b.Finish(root))
}

func buildNative(t testing.TB, calls []call, root ...attr.Attr) []byte {
	t.Helper()
	var m memory
	play(t, native.NewBuilder(&m, level), calls, root)
	if !slices.Equal(m.overwrites, []int64{0}) {
		t.Errorf("only the superblock may be written out of turn, but there were writes at %v", m.overwrites)
	}
	return m.data
}

func newTwin(t testing.TB, m *memory) h5.Builder {
	t.Helper()
	f, err := libhdf5.Create(m, libhdf5.TreeIndexK)
	check(t, err)
	return libhdf5.NewBuilder(f, level)
}

func buildTwin(t testing.TB, calls []call, root ...attr.Attr) []byte {
	t.Helper()
	var m memory
	play(t, newTwin(t, &m), calls, root)
	return m.data
}

// save writes a file of its own folder, and returns its path.
func save(t testing.TB, file []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.h5")
	check(t, os.WriteFile(path, file, 0o644))
	return path
}

func load(t testing.TB, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	check(t, err)
	return file
}

func twinOpener(file []byte) func() (h5.Reader, error) {
	return func() (h5.Reader, error) { return libhdf5.NewReader(bytes.NewReader(file), int64(len(file))) }
}

func openTwin(t testing.TB, file []byte) h5.Reader {
	t.Helper()
	r, err := twinOpener(file)()
	check(t, err)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func openNative(t testing.TB, file []byte, fallback func() (h5.Reader, error)) h5.Reader {
	t.Helper()
	r, err := native.Open(bytes.NewReader(file), int64(len(file)), fallback)
	check(t, err)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// seen is all that a reader says about a dataset, except its Form.
type seen struct {
	Name string
	h5.Spec
	Attrs              []attr.Attr
	Standard, Readable bool
	Address            uint64
	Names              int
	Pieces             []string // its chunks, or its scalar
	Failed             bool
}

func see(d *h5.Dataset) (s seen, err error) {
	s = seen{Name: d.Name, Spec: d.Spec, Attrs: d.Attrs, Standard: d.Standard, Readable: d.Readable, Address: d.Address, Names: d.Names}
	if len(d.Shape) == 0 && d.Type.Size > 0 {
		value := make([]byte, d.Type.Size)
		err := d.Values.Read(nil, nil, value)
		s.Pieces = append(s.Pieces, string(value))
		return s, err
	}
	for k := 0; d.Standard && k < d.ChunkCount(); k++ {
		chunk, err := d.Values.Chunk(nil, k)
		if err != nil {
			return s, err
		}
		s.Pieces = append(s.Pieces, string(chunk))
	}
	return s, nil
}

// survey walks a file and reads all values. It also returns the first error that it met.
func survey(r h5.Reader, top string, f h5.Filter) (all []seen, first error) {
	err := r.Walk(top, f, func(d *h5.Dataset, err error) error {
		s := seen{Name: d.Name}
		if err == nil {
			s, err = see(d)
		}
		s.Failed = err != nil
		if err != nil && first == nil {
			first = fmt.Errorf("%s: %w", d.Name, err)
		}
		all = append(all, s)
		return nil
	})
	return all, cmp.Or(first, err)
}

func expectSame(t testing.TB, want, got any) {
	t.Helper()
	// Printing is a hundred times as fast as a comparison that can explain itself.
	if fmt.Sprintf("%#v", want) == fmt.Sprintf("%#v", got) {
		return
	}
	if diff := gocmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got):\n%.4000s", diff)
	}
}

// expectReadersAgree compares the native reader with libhdf5, and returns what both saw.
func expectReadersAgree(t testing.TB, file []byte, fallback func() (h5.Reader, error)) []seen {
	t.Helper()
	ours := openNative(t, file, fallback)
	twin := openTwin(t, file)

	wantRoot, err := twin.Root()
	check(t, err)
	gotRoot, err := ours.Root()
	check(t, err)
	expectSame(t, wantRoot, gotRoot)

	want, wantErr := survey(twin, "", h5.Filter{})
	got, gotErr := survey(ours, "", h5.Filter{})
	if (wantErr == nil) != (gotErr == nil) {
		t.Fatalf("libhdf5 says %v, and the native reader %v", wantErr, gotErr)
	}
	expectSame(t, want, got)

	var found []seen
	for _, s := range want {
		d, err := ours.Lookup(s.Name)
		check(t, err)
		again, err := see(d)
		again.Failed = err != nil
		found = append(found, again)
	}
	expectSame(t, want, found)
	return want
}

// discard is an [h5.Storage] that keeps nothing.
type discard struct{}

func (discard) ReadAt([]byte, int64) (int, error)      { return 0, io.EOF }
func (discard) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }
func (discard) Truncate(int64) error                   { return nil }
