package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// changeInEveryWay adds, replaces and amends, after it has taken back so many
// tables. The second draft, if there is one, meets secondErr. It returns the file's size.
func changeInEveryWay(t *testing.T, takenBack int, secondErr error) int64 {
	path := filepath.Join(t.TempDir(), "c.h5")
	w := openWriter(t, path, schema.Tree, false)
	add := func(table *encode.Table) Ticket {
		ticket, _, err := w.Add(t.Context(), table)
		check(t, err)
		return ticket
	}
	add(table(t, w, "replaced", 1))
	add(table(t, w, "amended", 1))
	publish(t, w)

	drafts := map[string]bool{}
	files := fsystest.Hook(func(op, path string) error {
		if op != "open" || !strings.HasSuffix(path, ".tmp") || drafts[path] {
			return nil
		}
		drafts[path] = true
		if len(drafts) == 2 {
			return secondErr
		}
		return nil
	})
	c, err := Lock(t.Context(), Config{FS: files, Path: path, Replace: true, Level: 1, Jobs: 1, Watcher: silent{}})
	check(t, err)
	stored, err := c.Scan(t.Context(), 0, func(*schema.Entry, Ticket) {})
	check(t, err)
	w, err = stored.Begin(Plan{Options: schema.Options{Layout: schema.Tree}})
	check(t, err)

	for i := range takenBack {
		unwanted := table(t, w, "unwanted", 3)
		unwanted.Header = strings.Repeat("#", 2000+i)
		unwanted.Complete(w.plan.Options)
		check(t, w.TakeBack(add(unwanted)))
	}
	add(table(t, w, "replaced", 2))
	amended := table(t, w, "amended", 1)
	amended.Params = append(amended.Params, attr.Attr{Name: "more", Value: int64(4)})
	amended.Complete(w.plan.Options)
	add(amended)
	scalar := &encode.Table{Entry: schema.Entry{Name: "g/scalar", Filename: "scalar", Type: element.Int64, Rows: 1, Cols: 1}}
	scalar.SetSource(schema.Source{})
	p := encode.Packer{Packing: w.Packing()}
	p.Start(scalar)
	_, err = p.Write(valuesOf(5)[:8])
	check(t, errors.Join(err, p.Finish()))
	add(scalar)
	publish(t, w)

	testenv.Python(t, "", `
with h5py.File(sys.argv[1]) as f:
    assert sorted(f) == ["amended", "g", "replaced"]
    assert (f["replaced"][...] == 2).all() and f["amended"].attrs["more"] == 4 and f["g/scalar"][()] == 5
`, path)
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
	info, err := fsys.OS{}.Stat(path)
	check(t, err)
	return info.Size
}

func TestWhatIsTakenBackFromAnOldTreeLeavesNoSpace(t *testing.T) {
	clean := changeInEveryWay(t, 0, nil)
	if redone := changeInEveryWay(t, 50, nil); redone > clean {
		t.Errorf("the file has %d bytes instead of %d", redone, clean)
	}
	if first := changeInEveryWay(t, 50, syscall.ENOSPC); first <= clean {
		t.Errorf("without room for a second draft, the file has only %d bytes", first)
	}
}
