package native_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

var offsetLine = regexp.MustCompile(`(?m)^ *OFFSET \d+\n`)

// dump returns all that a program like h5dump says about a file, except where values lie.
func dump(t *testing.T, program string, file []byte) []string {
	t.Helper()
	out := testenv.Run(t, filepath.Dir(save(t, file)), program, "--properties", "--superblock", "--sort_by=creation_order", "f.h5")
	return strings.Split(offsetLine.ReplaceAllString(out, ""), "\n")
}

// expectTwins plays the calls on both builders, and compares what h5dump and
// both readers make of the files. It returns the native one.
func expectTwins(t *testing.T, calls []call, root ...attr.Attr) []byte {
	t.Helper()
	ours := buildNative(t, calls, root...)
	twin := buildTwin(t, calls, root...)
	expectSame(t, dump(t, "h5dump", twin), dump(t, "h5dump", ours))
	if len(ours) > len(twin) {
		t.Errorf("the file has %d bytes, and libhdf5's only %d", len(ours), len(twin))
	}
	for _, file := range [][]byte{ours, twin} {
		for _, s := range expectReadersAgree(t, file, nil) {
			if s.Failed {
				t.Errorf("%q cannot be read", s.Name)
			}
		}
	}
	return ours
}

// churn is what h5py does to a file: it adds, deletes and renames in every
// group, changes attributes, and checks the result after opening it again.
const churn = `
import random
random.seed(1)
def members(group):
    names = []
    group.id.links.iterate(names.append, idx_type=h5py.h5.INDEX_CRT_ORDER)
    return names
def state(group, prefix=b""):
    found = {}
    for name in members(group):
        member = h5py.h5o.open(group.id, name)
        if isinstance(member, h5py.h5g.GroupID):
            found.update(state(h5py.Group(member), prefix + name + b"/"))
        else:
            found[prefix + name] = np.asarray(h5py.Dataset(member)[()]).tobytes()
    return found
def folder(name):
    return name[:name.rfind(b"/") + 1]

with h5py.File(sys.argv[1], "r") as f:
    expected = state(f["/"])
for turn, share in enumerate([0.3, 0.9]):
    with h5py.File(sys.argv[1], "r+") as f:
        f.attrs["turn %d" % turn] = "text " * 100
        for i, name in enumerate(list(expected)):
            new = folder(name) + b"new %d %d" % (turn, i) + b"_" * random.choice([0, 0, 200, 3000, 5000])
            luck = random.random()
            if luck < share:
                f.id.unlink(name)
                del expected[name]
            elif luck < share + 0.2:
                f.id.links.move(name, f.id, new)
                expected[new] = expected.pop(name)
            elif luck < share + 0.4:
                attrs = h5py.Dataset(h5py.h5o.open(f.id, name)).attrs
                for old in list(attrs)[::2]:
                    h5py.h5a.delete(attrs._id, old if isinstance(old, bytes) else old.encode())
                attrs["note"] = "more text"
            if random.random() < 0.4:
                f[new + b"+"] = np.int64(i)
                expected[new + b"+"] = np.int64(i).tobytes()
    with h5py.File(sys.argv[1], "r") as f:
        assert state(f["/"]) == expected
print(len(expected))
`

// expectEditable lets h5py change a file, and then reads it without a fallback.
func expectEditable(t *testing.T, file []byte) {
	t.Helper()
	path := save(t, file)
	want := strings.TrimSpace(testenv.Python(t, "", churn, path))
	if got := fmt.Sprint(len(expectReadersAgree(t, load(t, path), nil))); got != want {
		t.Errorf("h5py left %s datasets, and the readers see %s", want, got)
	}
}

func TestRandomCollectionsAreThoseOfLibhdf5(t *testing.T) {
	for seed, count := range []int{0, 1, 5, 30, 150, 400} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			calls, root := randomCalls(uint64(seed), count)
			expectEditable(t, expectTwins(t, calls, root...))
		})
	}
}

// groupOf returns the calls that fill a group with names of a given length.
func groupOf(count, nameLength int) (calls []call) {
	for i := range count {
		calls = append(calls, call{fmt.Sprintf("%d of %d/%0*d", count, nameLength, nameLength, i), scalar(i)})
	}
	return calls
}

func TestGroupsOnEitherSideOfEachStepOfGrowth(t *testing.T) {
	t.Parallel()
	// A link takes 19 bytes beside a short name, and 20 beside one of over 255 bytes.
	calls := slices.Concat(
		groupOf(8, 4), groupOf(9, 4), // links leave the header
		groupOf(21, 4), groupOf(22, 4), // the root of the heap becomes indirect
		groupOf(33, 4), groupOf(34, 4), // the index by order gains a level
		groupOf(45, 4), groupOf(46, 4), // and the index by name
		groupOf(84, 4), groupOf(85, 4), // the root of the heap gains a row
		groupOf(12, 471), groupOf(9, 472), // links fill a block exactly, or skip the smallest
		groupOf(9, 4076), groupOf(9, 4077), // links become huge
		groupOf(21, 4077),                      // the index of huge links gains a level
		groupOf(1, 65_515), groupOf(1, 65_516), // one link is too large for the header
		groupOf(140, 4000), // the heap has indirect blocks below its root
	)
	expectEditable(t, expectTwins(t, calls))
}

// libhdf5 relies on these figures when it adds to a heap, and no reader shows them.
func TestAHeapIsAccountedForAsByLibhdf5(t *testing.T) {
	t.Parallel()
	account := func(file []byte) format.HeapHeader {
		h, err := format.DecodeHeapHeader(file[bytes.Index(file, []byte("FRHP")):][:format.HeapHeaderSize], format.LinkHeap)
		check(t, err)
		h.Root = 0
		h.HugeIndex = 0
		return h
	}
	for _, size := range [][2]int{{21, 4}, {22, 4}, {85, 4}, {300, 100}, {9, 4077}, {1400, 400}, {10_500, 400}} {
		calls := groupOf(size[0], size[1])
		expectSame(t, account(buildTwin(t, calls)), account(buildNative(t, calls)))
	}
}

func TestDeepIndexesAndHeaps(t *testing.T) {
	// The indexes gain their third level at 714 and 1,150 links, and their
	// fourth at 13,566 and 26,450. Above 4 MB a heap has three levels of
	// indirect blocks, and above 64 MB its root has all its rows.
	for _, size := range [][2]int{{713, 4}, {714, 4}, {1149, 4}, {1150, 4000}, {26_450, 2600}} {
		count, nameLength := size[0], size[1]
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			if count > 2000 && testing.Short() {
				t.Skip("this takes a file of 70 MB")
			}
			t.Parallel()
			path := save(t, buildNative(t, groupOf(count, nameLength)))
			testenv.Python(t, "", `
count, length = int(sys.argv[2]), int(sys.argv[3])
with h5py.File(sys.argv[1], "r+") as f:
    (g,) = f.values()
    assert len(g) == count and all("%0*d" % (length, i) in g for i in range(count))
    for i in range(0, count, count // 200):
        assert g["%0*d" % (length, i)][()] == i
        del g["%0*d" % (length, i)]
        g["new %0*d" % (length, i)] = i
`, path, fmt.Sprint(count), fmt.Sprint(nameLength))
			all, err := survey(openNative(t, load(t, path), nil), "", h5.Filter{})
			check(t, err)
			if len(all) != count {
				t.Errorf("there are %d datasets", len(all))
			}
		})
	}
}

func TestChunkIndexesOnEitherSideOfEachLevel(t *testing.T) {
	t.Parallel()
	var calls []call
	for _, chunks := range []int{1, 2, 4, 5, 16, 17, 64, 65, 257} {
		for _, columns := range [][]int{nil, {2}} {
			spec := h5.Spec{Type: element.Int32, Shape: append([]int{2 * chunks}, columns...), Chunk: append([]int{2}, columns...)}
			calls = append(calls, call{fmt.Sprint(spec.Shape), filled(spec, chunks)})
		}
	}
	grid := h5.Spec{Type: element.Byte, Shape: []int{5, 7}, Chunk: []int{2, 3}}
	path := save(t, expectTwins(t, append(calls, call{"grid", filled(grid, 0)})))

	// Writing moves chunks, and so makes libhdf5 search and change the index.
	testenv.Python(t, "", `
with h5py.File(sys.argv[1], "r+") as f:
    for d in f.values():
        new = np.random.default_rng(1).integers(0, 200, d.shape)
        d[...] = new
        assert (d[...] == new).all()
`, path)
	expectReadersAgree(t, load(t, path), nil)
}

func TestAttributesOnEitherSideOfEachStepOfGrowth(t *testing.T) {
	t.Parallel()
	var calls []call
	for _, count := range []int{8, 9, 100, 101, 569, 570} { // The index gains its third level at 570.
		var attrs []attr.Attr
		for i := range count {
			attrs = append(attrs, attr.Attr{Name: fmt.Sprint("p", i), Value: int64(i)})
		}
		calls = append(calls, call{fmt.Sprint(count), scalar(count, attrs...)})
	}
	for _, size := range []int{65_492, 65_493} { // The message no longer fits the header.
		calls = append(calls, call{fmt.Sprint(size), scalar(size, attr.Attr{Name: "a", Value: opaque(element.Byte, size)})})
	}
	longList := attr.Attr{Name: "columns", Value: slices.Repeat([]string{"c"}, 70_000)}
	expectEditable(t, expectTwins(t, calls, longList))
}

func TestBlocksOfStringsThatAreNearlyFull(t *testing.T) {
	t.Parallel()
	for _, length := range []int{4040, 4048, 4056, 4064, 4065} { // These leave 24, 16, 8 and 0 bytes free, and need more.
		file := buildNative(t, nil, attr.Attr{Name: "history", Value: strings.Repeat("h", length)})
		expectEditable(t, file)
	}
}

func TestNamesWithEqualHashes(t *testing.T) {
	t.Parallel()
	var attrs []attr.Attr
	calls := tables(0, 100)
	for i, pair := range collisions() {
		for _, name := range []string{pair[i%2], pair[1-i%2]} {
			calls = append(calls, call{name, scalar(len(calls))})
		}
	}
	for _, c := range calls {
		attrs = append(attrs, attr.Attr{Name: c.name, Value: c.name})
	}
	expectEditable(t, expectTwins(t, calls, attrs...))
}

func TestFilesOfTablesAreNoLargerThanLibhdf5s(t *testing.T) {
	t.Parallel()
	for _, count := range []int{1, 9, 25, 60, 150, 3000} {
		calls := tables(0, count)
		if ours, twin := len(buildNative(t, calls)), len(buildTwin(t, calls)); ours > twin {
			t.Errorf("%d tables take %d bytes, and only %d with libhdf5", count, ours, twin)
		}
	}
}
