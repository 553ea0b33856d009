package libhdf5

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempFile(t *testing.T) *os.File {
	f, err := os.Create(filepath.Join(t.TempDir(), "f.h5"))
	check(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func reopen(t *testing.T, storage *os.File) *File {
	info, err := storage.Stat()
	check(t, err)
	f, err := Open(storage, info.Size())
	check(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func TestAttributesOfH5pyAreCopiedWhole(t *testing.T) {
	from, to := tempFile(t), tempFile(t)
	const values = `values = dict(i=np.int8(-3), u=np.uint64(2**63), f=np.float32(0.5), s="größe", fixed=np.bytes_("ab"), on=True,
    words=["a", "bc"], grid=np.eye(2, dtype=">i2"), pair=np.array((1, 2.5), "i1,f8"), none=np.zeros(0))
`
	testenv.Python(t, "", values+`h5py.File(sys.argv[1], "w").attrs.update(values)`, from.Name())
	attrs, err := reopen(t, from).Root().Attrs()
	check(t, err)
	f, err := Create(to, 2)
	check(t, err)
	check(t, f.Root().AddAttrs(attrs))
	check(t, f.Close())

	copied, err := reopen(t, to).Root().Attrs()
	check(t, err)
	for _, a := range attrs {
		if got := attr.Get(copied, a.Name); !attr.Equal(got, a.Value) {
			t.Errorf("%s is %v, and was %v", a.Name, got, a.Value)
		}
	}
	testenv.Python(t, "", values+`
a = h5py.File(sys.argv[1]).attrs
assert all(np.array_equal(a[k], "ab" if k == "fixed" else v) for k, v in values.items()), dict(a)`, to.Name())
}

func TestLinksKeepTheirOrderUnderConcurrentUse(t *testing.T) {
	var writers sync.WaitGroup
	for _, n := range []int{5, 3000} { // a compact group, and one with an index
		storage := tempFile(t)
		writers.Go(func() {
			f, err := Create(storage, 2)
			var want, got []string
			for i := n; i > 0 && err == nil; i-- {
				want = append(want, fmt.Sprint("g", i))
				err = f.Root().CreateGroup(want[len(want)-1])
			}
			err = errors.Join(err, f.Root().Delete(want[1]), f.Root().CreateGroup("last"),
				f.Root().Links(func(name string, _ bool) { got = append(got, name) }), f.Close())
			want = append(slices.Delete(want, 1, 2), "last")
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%d links come as %.80s: %v", n, fmt.Sprint(got), err)
			}
		})
	}
	writers.Wait()
}

type fullDisk struct{ *os.File }

func (fullDisk) WriteAt([]byte, int64) (int, error) { return 0, syscall.ENOSPC }

func TestErrors(t *testing.T) {
	f, err := Create(fullDisk{tempFile(t)}, 2)
	if err == nil {
		err = f.Close()
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("on a full disk: %v", err)
	}

	f, err = Create(tempFile(t), 2)
	check(t, err)
	_, err = f.Root().Open("absent")
	if !h5.IsDamage(err) || !strings.Contains(err.Error(), "absent") {
		t.Errorf("for an absent name: %v", err)
	}
	if err := f.Root().CreateGroup("a\x00b"); err == nil {
		t.Error("a name was cut at its NUL")
	}
	check(t, f.Close())
}
