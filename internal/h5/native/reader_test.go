package native_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

func TestReleasedFilesNeedNoFallback(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"tree.h5", "stack.h5"} {
		all := expectReadersAgree(t, load(t, filepath.Join("../../../testdata/v1", name)), nil)
		all = slices.DeleteFunc(all, func(s seen) bool { return len(s.Pieces) == 0 })
		if len(all) < 5 || slices.ContainsFunc(all, func(s seen) bool { return s.Failed }) {
			t.Errorf("%s has %d datasets with values, or some cannot be read", name, len(all))
		}
	}
}

// edited returns a small native file after a script has changed it as f.
func edited(t testing.TB, script string) []byte {
	t.Helper()
	path := save(t, buildNative(t, inFolder("ours", tables(0, 3))))
	testenv.Python(t, "", `f = h5py.File(sys.argv[1], "r+", libver=("v108", "latest"))`+script+"\nf.close()", path)
	return load(t, path)
}

// usualEdits use only what the reader knows.
const usualEdits = `
d = f["ours/output_6_00000001.dat"]
d.attrs.update(i8=np.int8(-3), u16=np.uint16(65535), u64=np.uint64(2**63), f32=np.float32(0.1), long=np.longdouble(1) / 3,
    fixed=np.bytes_("ab"), holed=np.bytes_(b"a\0b"), flag=True, words=["a", "", "bc"], grid=np.eye(2, dtype=">i2"),
    none=np.zeros(0), z=1 + 2j, blob=np.void(b"abc"), pair=np.array((1, 2.5), "i1,f8"), ref=d.ref,
    nested=np.zeros(2, [("a", "2i4"), ("b", [("c", "S3")])]), wordgrid=np.array([["a", "b"]], h5py.string_dtype()),
    backwards=np.array((1, 2), dict(names=["a", "b"], formats=["i4", "i2"], offsets=[4, 0])))
d.attrs.create("ascii", b"bytes", dtype=h5py.string_dtype("ascii"))
h5py.h5a.create(d.id, b"unwritten", h5py.h5t.py_create(h5py.string_dtype(), logical=True), h5py.h5s.create(h5py.h5s.SCALAR))

f["second name"] = d
f["soft"] = h5py.SoftLink("/ours")
f["dangling"] = h5py.SoftLink("/nowhere")
f["outside"] = h5py.ExternalLink("other.h5", "/")
f["ours/again"] = f["ours"]
f["ours/top"] = f["/"]
for count, tracked in [(5, False), (60, False), (60, True)]:
    g = f.create_group("%d %s" % (count, tracked), track_order=tracked)
    for i in range(count):
        g["n%d" % (i * 37 % count)] = i
        g.attrs["a%d" % i] = i
    del g["n3"]
    g["x" * 5000] = 1.5
plain = f.create_dataset("plain", data=np.arange(6.0).reshape(2, 3), track_order=True, track_times=True)
plain.attrs.update({"a%d" % (i * 7 % 40): "text" for i in range(40)})
f.create_group("empty")
`

func TestWhatH5pyUsuallyAddsNeedsNoFallback(t *testing.T) {
	t.Parallel()
	if all := expectReadersAgree(t, edited(t, usualEdits), nil); len(all) != 3+1+5+60+60+1 {
		t.Errorf("there are %d datasets", len(all))
	}
}

// watched is a fallback that notes what it is asked for.
type watched struct {
	h5.Reader
	opened, closed int
	asked          []string
}

func (w *watched) opener(file []byte) func() (h5.Reader, error) {
	return func() (r h5.Reader, err error) {
		w.opened++
		w.Reader, err = twinOpener(file)()
		return w, err
	}
}

func (w *watched) Walk(top string, f h5.Filter, visit func(*h5.Dataset, error) error) error {
	w.asked = append(w.asked, top)
	return w.Reader.Walk(top, f, visit)
}

func (w *watched) Close() error {
	w.closed++
	return w.Reader.Close()
}

func TestOnlyWhatIsUnknownGoesToTheFallback(t *testing.T) {
	t.Parallel()
	file := edited(t, `
f["big-endian"] = np.arange(3, dtype=">f8")
f["words"] = np.array(["a", "b"], h5py.string_dtype())
f["null"] = h5py.Empty("f8")
f["type"] = np.dtype("f4")
f.create_dataset("typed", data=[1, 2], dtype=f["type"])
f.create_dataset("unfiltered", data=[1, 2], chunks=(1,))
f.create_dataset("checked", data=[1, 2], fletcher32=True, compression="gzip")
f.create_dataset("filled", shape=(2,), dtype="f8", fillvalue=7)
f["known"] = 1.5
f["half"] = 1.5
f["half"].attrs["x"] = np.float16(0.5)
with h5py.File("old", "w", driver="core", backing_store=False, libver="earliest") as old:
    old["g/d"] = [1, 2]
    old.copy("g", f, "old group")
`)
	expectReadersAgree(t, file, twinOpener(file))

	var fallback watched
	r := openNative(t, file, fallback.opener(file))
	if _, err := survey(r, "ours", h5.Filter{}); err != nil || fallback.opened != 0 {
		t.Errorf("our own group gives %v, and opened the fallback %d times", err, fallback.opened)
	}
	check(t, r.Walk("", h5.Filter{}, func(_ *h5.Dataset, err error) error { return err }))
	check(t, r.Close())
	expectSame(t, []string{"big-endian", "words", "null", "type", "typed", "unfiltered", "checked", "filled", "half", "old group"}, fallback.asked)
	if fallback.opened != 1 || fallback.closed != 1 {
		t.Errorf("the fallback was opened %d times and closed %d times", fallback.opened, fallback.closed)
	}

	// A filter hears of each dataset once, whoever reads it.
	var heard [2][]string
	for i, r := range []h5.Reader{openTwin(t, file), openNative(t, file, twinOpener(file))} {
		all, _ := survey(r, "", h5.Filter{
			Name: func(name string) bool {
				heard[i] = append(heard[i], name)
				return true
			},
			Attrs: func(name string, get func(string) any) bool {
				heard[i] = append(heard[i], name+" has", attr.Format(get("x")))
				return true
			},
		})
		heard[i] = append(heard[i], fmt.Sprint(len(all)))
	}
	expectSame(t, heard[0], heard[1])

	_, err := survey(openNative(t, file, nil), "", h5.Filter{})
	if err == nil || h5.IsDamage(err) || !strings.Contains(err.Error(), "only libhdf5 can read") {
		t.Errorf("without a fallback, a walk gives %v", err)
	}
}

func TestFilesOfOtherFormatsGoToTheFallbackWhole(t *testing.T) {
	t.Parallel()
	for _, options := range []string{`libver="earliest"`, `libver="latest"`, `libver="v108", userblock_size=512`, `fs_strategy="page"`} {
		path := filepath.Join(t.TempDir(), "f.h5")
		testenv.Python(t, "", `
with h5py.File(sys.argv[1], "w", `+options+`) as f:
    f.create_dataset("g/d", data=np.arange(9), chunks=(2,), shuffle=True, compression="gzip")`, path)
		file := load(t, path)
		if all := expectReadersAgree(t, file, twinOpener(file)); len(all) != 1 {
			t.Errorf("%s: there are %d datasets", options, len(all))
		}
		if _, err := native.Open(bytes.NewReader(file), int64(len(file)), nil); err == nil {
			t.Errorf("%s: the file opens without a fallback", options)
		}
	}
}

func TestGrowingSparseAndShrunkCubes(t *testing.T) {
	t.Parallel()
	path := save(t, buildNative(t, nil))
	testenv.Python(t, "", `
with h5py.File(sys.argv[1], "r+") as f:
    def cube(name, layers):
        return f.create_dataset(name, (layers, 5, 3), "f4", maxshape=(None, 5, 3), chunks=(1, 2, 3), shuffle=True, compression="gzip")
    grown = cube("grown", 0)
    for i in range(70):
        grown.resize(i + 1, 0)
        grown[i] = i
    scattered = cube("scattered", 50)
    for i in np.random.default_rng(1).permutation(50):
        scattered[i] = i
        f.flush()
    for name, layers in [("shrunk", 11), ("emptied", 0)]:
        cube(name, 60)[...] = 1
        f[name].resize(layers, 0)
    cube("sparse", 9)[4] = 1
    cube("unwritten", 2)
    cube("raw", 1).id.write_direct_chunk((0, 0, 0), bytes(24), filter_mask=3)
`, path)
	file := load(t, path)
	for _, s := range expectReadersAgree(t, file, nil) {
		if incomplete := slices.Contains([]string{"sparse", "unwritten", "raw"}, s.Name); s.Failed != incomplete {
			t.Errorf("%s: failed is %v", s.Name, s.Failed)
		}
	}
	d, err := openNative(t, file, nil).Lookup("sparse")
	check(t, err)
	for k := -1; k <= d.ChunkCount(); k++ {
		if _, err := d.Values.Chunk(nil, k); h5.IsDamage(err) == (k/3 == 4) {
			t.Errorf("chunk %d gives %v", k, err)
		}
	}
}

func TestTopsAndFiltersAreThoseOfLibhdf5(t *testing.T) {
	t.Parallel()
	file := edited(t, usualEdits)
	ours := openNative(t, file, twinOpener(file))
	twin := openTwin(t, file)
	for _, top := range []string{"", "ours", "soft", "plain", "5 False/n1", "empty", "missing", "missing/below", "plain/below", "dangling"} {
		for _, f := range []h5.Filter{
			{},
			{Name: func(name string) bool { return strings.Contains(name, "1") }},
			{Attrs: func(_ string, get func(string) any) bool { return get("seed") == int64(1) || get("a7") == "text" }},
		} {
			want, _ := survey(twin, top, f)
			got, _ := survey(ours, top, f)
			expectSame(t, want, got)
		}
		_, want := twin.Lookup(top)
		_, got := ours.Lookup(top)
		if (want == nil) != (got == nil) || errors.Is(want, fs.ErrNotExist) != errors.Is(got, fs.ErrNotExist) {
			t.Errorf("looking up %q gives %v, and with libhdf5 %v", top, got, want)
		}
	}
}

func TestAWalkEndsWithTheErrorOfItsVisitor(t *testing.T) {
	t.Parallel()
	visits := 0
	stop := h5.Damagef("enough")
	err := openNative(t, buildNative(t, inFolder("a/b", tables(0, 50))), nil).Walk("", h5.Filter{}, func(*h5.Dataset, error) error {
		visits++
		return stop
	})
	if err != stop || visits != 1 {
		t.Errorf("the walk gives %v after %d visits", err, visits)
	}
}

func TestReadAndDumpAreThoseOfLibhdf5(t *testing.T) {
	t.Parallel()
	file := buildNative(t, []call{{"d", filled(h5.Spec{Type: element.Int32, Shape: []int{5, 2}, Chunk: []int{2, 2}}, 0)}})
	var answers [2][]byte
	for i, r := range []h5.Reader{openTwin(t, file), openNative(t, file, twinOpener(file))} {
		d, err := r.Lookup("d")
		check(t, err)
		answers[i] = make([]byte, 3*4)
		check(t, d.Values.Read([]int{1, 1}, []int{3, 1}, answers[i]))
		_, err = d.Values.Dump(func(piece []byte) { answers[i] = append(answers[i], piece...) })
		check(t, err)
	}
	if !bytes.Equal(answers[0], answers[1]) || len(answers[0]) != (3+10)*4 {
		t.Errorf("the answers are %q", answers)
	}
}

func TestFormsTellStructuresApart(t *testing.T) {
	t.Parallel()
	spec := func(e element.Type, chunks int, columns ...int) h5.Spec {
		return h5.Spec{Type: e, Shape: append([]int{chunks}, columns...), Chunk: append([]int{1}, columns...)}
	}
	unshuffled := spec(element.Int64, 1)
	unshuffled.Unshuffled = true
	numbered := func(count int) (attrs []attr.Attr) {
		for i := range count {
			attrs = append(attrs, attr.Attr{Name: fmt.Sprint(i), Value: "text"})
		}
		return attrs
	}
	p := func(value any) attr.Attr { return attr.Attr{Name: "p", Value: value} }
	// The first letter of a name stands for its form.
	r := openNative(t, buildNative(t, []call{
		{"a1", filled(spec(element.Int64, 1), 0)}, {"a2", filled(spec(element.Int64, 4), 1)},
		{"b", filled(spec(element.Int64, 5), 0)},
		{"c", filled(spec(element.Float64, 1), 0)},
		{"d1", filled(spec(element.Int64, 1, 2), 0)}, {"d2", filled(spec(element.Int64, 2, 3), 0)},
		{"e", filled(unshuffled, 0)},
		{"f", scalar(0)},
		{"g1", scalar(0, p("x"))}, {"g2", scalar(1, p("longer"))},
		{"h", scalar(0, p(1.5))},
		{"i1", scalar(0, p([]string{"x"}))}, {"i2", scalar(0, p([]string{"x", "y"}))},
		{"j", scalar(0, p(opaque(element.Byte, 5)))},
		{"k", scalar(0, p(opaque(element.Byte, 70_000)))},
		{"l", scalar(0, numbered(101)...)},
	}), nil)
	forms := map[byte]uint64{}
	letters := map[uint64]byte{}
	check(t, r.Walk("", h5.Filter{}, func(d *h5.Dataset, err error) error {
		letter := d.Name[0]
		if d.Form == 0 || forms[letter] != 0 && forms[letter] != d.Form || letters[d.Form] != 0 && letters[d.Form] != letter {
			t.Errorf("%s has the form %x, and the others %x", d.Name, d.Form, forms)
		}
		forms[letter] = d.Form
		letters[d.Form] = letter
		return err
	}))
}

func TestManyGoroutinesShareAReader(t *testing.T) {
	t.Parallel()
	long := filled(h5.Spec{Type: element.Byte, Shape: []int{100}, Chunk: []int{1}}, 0)
	file := buildNative(t, append(tables(0, 300), call{"long", long}))
	want, err := survey(openNative(t, file, nil), "", h5.Filter{})
	check(t, err)

	r := openNative(t, file, nil)
	shared, err := r.Lookup("long")
	check(t, err)
	var group sync.WaitGroup
	walked := make([][]seen, 8)
	read := make([]seen, 8)
	for i := range walked {
		group.Go(func() {
			read[i], _ = see(shared)
			walked[i], _ = survey(r, "", h5.Filter{})
		})
	}
	group.Wait()
	for i := range walked {
		expectSame(t, want, walked[i])
		expectSame(t, want[len(want)-1], read[i])
	}
}

func TestErrorsOfTheStoragePassThrough(t *testing.T) {
	t.Parallel()
	file := buildNative(t, tables(0, 130))
	for n := 0; ; n++ {
		s := &failingStorage{memory: memory{data: file}, callsLeft: n}
		r, err := native.Open(s, int64(len(file)), forbidden(t))
		if err == nil {
			_, err = survey(r, "", h5.Filter{})
		}
		if s.callsLeft >= 0 {
			check(t, err)
			return
		}
		if !errors.Is(err, errStorage) || h5.IsDamage(err) {
			t.Fatalf("read %d failed, and the reader gives %v", n, err)
		}
	}
}

// forbidden returns a fallback that fails the test.
func forbidden(t *testing.T) func() (h5.Reader, error) {
	return func() (h5.Reader, error) {
		t.Error("the fallback was opened")
		return nil, errors.New("no fallback")
	}
}

func TestWalksAndLookupsMakeFewReads(t *testing.T) {
	t.Parallel()
	const count, plenty = 5000, 1 << 30
	s := &failingStorage{memory: memory{data: buildNative(t, tables(0, count))}, callsLeft: plenty}
	r, err := native.Open(s, int64(len(s.data)), nil)
	check(t, err)
	expectReads := func(what string, most int) {
		if reads := plenty - s.callsLeft; reads > most {
			t.Errorf("%s took %d reads", what, reads)
		}
		s.callsLeft = plenty
	}
	for _, most := range []int{20, 0} {
		_, err = r.Lookup(tableName(1234))
		check(t, err)
		expectReads("a lookup", most)
	}
	check(t, r.Walk("", h5.Filter{}, func(_ *h5.Dataset, err error) error { return err }))
	expectReads("a walk", count/15)
}

func TestATruncatedFileIsDamaged(t *testing.T) {
	t.Parallel()
	file := buildNative(t, tables(0, 3))
	for _, size := range []int{len(file) - 1, len(file)} { // The second is a file that shrinks while it is open.
		if _, err := native.Open(bytes.NewReader(file[:len(file)-1]), int64(size), forbidden(t)); !h5.IsDamage(err) {
			t.Errorf("it gives %v", err)
		}
	}
}
