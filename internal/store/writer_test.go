package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type silent struct{}

func (silent) Phase(string, int)    {}
func (silent) Advance(int, int64)   {}
func (silent) Alert(string, ...any) {}
func (silent) Note(string, ...any)  {}

func openWriter(t *testing.T, path, layout string, replace bool) *Writer {
	c, err := Lock(t.Context(), Config{FS: fsys.OS{}, Path: path, Replace: replace, Level: 1, Jobs: 2, Watcher: silent{}})
	check(t, err)
	t.Cleanup(c.Close)
	stored, err := c.Scan(t.Context(), 0, func(*schema.Entry, Ticket) {})
	check(t, err)
	w, err := stored.Begin(Plan{Options: schema.Options{Layout: layout}})
	check(t, err)
	return w
}

func publish(t *testing.T, w *Writer) {
	t.Helper()
	check(t, tryToPublish(t, w))
}

func tryToPublish(t *testing.T, w *Writer) error {
	defer w.collection.Close()
	drafts, err := w.Finish(t.Context(), "added")
	check(t, err)
	_, _, err = drafts.Publish(t.Context())
	return err
}

func valuesOf(version int64) []byte {
	return bytes.Repeat(binary.LittleEndian.AppendUint64(nil, uint64(version)), 6)
}

func table(t *testing.T, w *Writer, name string, version int64) *encode.Table {
	table := &encode.Table{Entry: schema.Entry{
		Name: name, Filename: name, Type: element.Int64, Rows: 3, Cols: 2,
		Params: []attr.Attr{{Name: fmt.Sprint("v", version), Value: version}},
	}}
	table.SetSource(schema.Source{})
	p := encode.Packer{Packing: w.Packing()}
	p.Start(table)
	_, err := p.Write(valuesOf(version))
	check(t, errors.Join(err, p.Finish()))
	return table
}

// Random jobs add, repeat, replace and take back tables, and the file must follow a map.
func TestWriterFollowsItsModel(t *testing.T) {
	for seed := range uint64(20) {
		random, layout := rand.New(rand.NewPCG(seed, 0)), []string{schema.Tree, schema.Stack}[seed%2]
		path := filepath.Join(t.TempDir(), "c.h5")
		model := map[string]int64{}
		for range 4 {
			replace := random.IntN(2) == 0
			w := openWriter(t, path, layout, replace)
			claimed, tickets := map[string]int64{}, map[string]Ticket{}
			for range 30 {
				name, version := fmt.Sprintf("g%d/t%d", random.IntN(4), random.IntN(4)), 1+random.Int64N(2)
				if ticket, ok := tickets[name]; ok && random.IntN(2) == 0 {
					check(t, w.TakeBack(ticket))
					delete(tickets, name)
					delete(claimed, name)
					continue
				}
				conflict := claimed[name] != 0 && claimed[name] != version || claimed[name] == 0 && !replace && model[name] != 0 && model[name] != version
				ticket, _, err := w.Add(t.Context(), table(t, w, name, version))
				if _, refused := errors.AsType[*h5.Refusal](err); refused != conflict || err != nil && !refused {
					t.Fatalf("seed %d: adding %s gives %v", seed, name, err)
				} else if !refused {
					claimed[name], tickets[name] = version, ticket
				}
			}
			publish(t, w)
			maps.Copy(model, claimed)
			if got := versionsIn(t, path); !maps.Equal(got, model) {
				t.Fatalf("seed %d: the %s holds %v, want %v", seed, layout, got, model)
			}
		}
	}
}

func versionsIn(t *testing.T, path string) map[string]int64 {
	r, err := read.Open(fsys.OS{}, path)
	check(t, err)
	versions := map[string]int64{}
	check(t, r.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
		check(t, err)
		return r.Read(e, func(rows []byte) error {
			version := int64(rows[0])
			if !bytes.Equal(rows, valuesOf(version)) || len(e.Params) != 1 || !attr.Equal(attr.Get(e.Params, fmt.Sprint("v", version)), version) {
				t.Errorf("%s has the values %v and the parameters %v", e.Name, rows, e.Params)
			}
			versions[e.Name] = version
			return nil
		})
	}))
	check(t, r.Close())
	return versions
}

// With too small an index node, the index deepens with each chunk and breaks at 256.
func TestADatasetOfManyChunks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.h5")
	w := openWriter(t, path, schema.Tree, false)
	_, _, err := w.Add(t.Context(), table(t, w, "a", 1))
	check(t, err)
	publish(t, w)
	testenv.Python(t, "", `
import os
with h5py.File(sys.argv[1], "a") as f:
    f.create_dataset("many", data=np.arange(3000), chunks=(1,))
assert np.array_equal(h5py.File(sys.argv[1])["many"], np.arange(3000)) and os.path.getsize(sys.argv[1]) < 500_000`, path)
}
