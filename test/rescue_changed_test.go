package test

import (
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// These tests damage collections that h5py has changed, and so hold more than a job has written.

const headerPlace = "h5py.h5o.get_info(d.id).addr"

// changed runs Python statements on the collection f in dir, and returns its new contents.
func changed(t *testing.T, dir, statements string) string {
	t.Helper()
	testenv.Python(t, dir, `with h5py.File("collect.h5", "a") as f: `+statements)
	return ContentOf(t, dir, "collect.h5")
}

// mergedAnew makes new.h5 of a damaged file, in a folder of its own.
func mergedAnew(t *testing.T, file string) (dir string, r Result) {
	t.Helper()
	dir = WriteFiles(t, t.TempDir(), map[string]string{"damaged.h5": file})
	return dir, Run(t, dir, "merge", "-o", "new.h5", "damaged.h5")
}

func TestAVariableThatWasMadeAnewDoesNotGetItsOldValuesBack(t *testing.T) {
	t.Parallel()
	for _, storage := range []string{"", "compression='gzip', shuffle=True", "compression='lzf'"} {
		dir, _ := cubeOfRuns(t, 3)
		sound := changed(t, dir, `f.create_dataset("new", data=f["L"][:] * 10, `+storage+`); del f["L"]; f.move("new", "L")`)
		for _, damaged := range []string{zeroed(sound, 0, 48), zeroed(sound, placeIn(t, dir, "L", headerPlace), 8)} {
			dir, r := mergedAnew(t, damaged)
			r.Expect(t, 3, "without their L")
			ExpectSame(t, testenv.Python(t, dir, `print("L" in h5py.File("new.h5"))`), "False")
		}
	}
}

// addDoubles adds a dataset whose chunks look just like those of the cube.
const addDoubles = `f.create_dataset("doubles", data=f["data"][:] * 2, chunks=f["data"].chunks, compression="gzip", shuffle=True)`

func TestAnotherArrayDoesNotStandInForTheCube(t *testing.T) {
	t.Parallel()
	dir, texts := cubeOfRuns(t, 80)
	sound := changed(t, dir, addDoubles)
	withoutLeaf := strings.Replace(sound, "TREE\x01\x00", "......", 1)
	withoutHeader := zeroed(sound, placeIn(t, dir, "data", headerPlace), 8)
	expectRescued(t, "a leaf", withoutLeaf, texts)
	expectRescued(t, "the header", withoutHeader, texts)

	checksums := placeIn(t, dir, "source_info", firstChunk)
	merged, r := mergedAnew(t, Flipped(withoutLeaf, checksums+5, 1))
	r.Expect(t, 3, "tables or files are lost")
	ExpectSame(t, testenv.Python(t, dir, `
old, new = h5py.File("collect.h5"), h5py.File(sys.argv[1] + "/new.h5")
layers = dict(zip(old["source_name"], old["data"]))
print(all((layers[name] == layer).all() for name, layer in zip(new["source_name"], new["data"])))`, merged), "True")

	_, r = mergedAnew(t, Flipped(strings.ReplaceAll(withoutHeader, "FHDB", "...."), checksums+5, 1))
	r.Expect(t, 1)
}

func TestACubeWithoutChecksumsKeepsTheRunsBelowALostNode(t *testing.T) {
	t.Parallel()
	dir, _ := cubeOfRuns(t, 200)
	sound := ContentOf(t, dir, "collect.h5")
	const firstChild = 24 + 40 // It follows the start of the node and one key.
	root, checksums := strings.Index(sound, "TREE\x01\x01"), placeIn(t, dir, "source_info", firstChunk)
	for _, at := range []int{root, root + firstChild} {
		_, r := mergedAnew(t, Flipped(zeroed(sound, at, 8), checksums+5, 1))
		r.Expect(t, 3, "Merged 200 tables")
	}
}

func TestAHoleInTheIndexOfACubeCostsOnlyTheRunsThatItTouches(t *testing.T) {
	t.Parallel()
	dir, texts := cubeOfRuns(t, 200)
	sound := ContentOf(t, dir, "collect.h5")
	leaf := strings.Index(sound, "TREE\x01\x00")
	const entry, firstChild = 48, 24 + 40
	expectRescued(t, "a key without its chunk", zeroed(sound, leaf+firstChild+3*entry, 10*entry), texts)
	expectRescued(t, "an address and the last byte", Flipped(sound[:len(sound)-1], leaf+firstChild, 1), texts)

	withoutLeaf := zeroed(sound, leaf, 8)
	delete(texts, "o_L71.dat")
	expectRescued(t, "a leaf and one of its chunks", zeroed(withoutLeaf, placeIn(t, dir, "data", "d.id.get_chunk_info(70).byte_offset"), 8), texts)
}

func TestATableIsFoundDespiteAWrongAddressInItsIndex(t *testing.T) {
	t.Parallel()
	texts := TableSet(0, 12)
	sound := ContentOf(t, collected(t, texts), "collect.h5")
	const firstChild = 24 + 32
	damaged := Flipped(sound, strings.Index(sound, "TREE")+firstChild, 1)
	expectRescued(t, "an address and the last byte", damaged[:len(damaged)-1], texts)
}

func TestATableThatMayHaveBeenRemovedDoesNotComeBackSilently(t *testing.T) {
	t.Parallel()
	for _, statements := range []string{`del f["output_2.dat"]`, `f["new"] = np.ones(3); del f["output_2.dat"]; f.move("new", "output_2.dat")`} {
		sound := changed(t, collected(t, TableSet(0, 20)), statements)
		_, r := rescued(t, strings.ReplaceAll(sound, "FHDB", "...."))
		r.Expect(t, 3, "whether a table had been replaced or removed")
	}
}

func TestALostGroupIsNotCountedAsOneTable(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(Under("a", TableSet(0, 3)), Under("b", TableSet(3, 6))))
	Run(t, dir, "-r", "a", "b").Expect(t, 0)
	damaged := ContentOf(t, dir, "collect.h5")
	for _, name := range []string{"a", "a/output_0.dat", "a/output_1.dat", "a/output_2.dat"} {
		damaged = zeroed(damaged, placeIn(t, dir, name, headerPlace), 8)
	}
	_, r := rescued(t, damaged)
	r.Expect(t, 3, "how many more cannot be known")
}

func TestMergeTellsWhatTheRootGroupHasLost(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 3), map[string]string{"runs.list": "0\n1\n2\n"}))
	Run(t, dir, "--attr=note=first try", "--params=runs.list", "*.dat").Expect(t, 0)
	sound := ContentOf(t, dir, "collect.h5")
	const said = "of the root group may be lost"
	for text, damaged := range map[string]string{"first try": "first\x00try", "\n0\n1\n2\n": "\n0\n1\n3\n", `"layout"`: `"layoud"`} {
		_, r := mergedAnew(t, strings.ReplaceAll(sound, text, damaged))
		r.Expect(t, 3, said)
	}
	if _, r := mergedAnew(t, sound[:len(sound)-1]); strings.Contains(r.Stderr, said) {
		t.Error(r.Stderr)
	}
}

func TestACubeWithoutChecksumsGivesItsValuesBack(t *testing.T) {
	t.Parallel()
	dir, texts := cubeOfRuns(t, 3)
	sound, checksums := ContentOf(t, dir, "collect.h5"), placeIn(t, dir, "source_info", firstChunk)
	for _, damaged := range []string{sound[:checksums], Flipped(sound, checksums+5, 1)} {
		dir := WriteFiles(t, t.TempDir(), Union(texts, map[string]string{"damaged.h5": damaged}))
		Run(t, dir, "extract", "damaged.h5", "-C", "out").Expect(t, 3, "lost their source_info", "3 files with identical values")
		testenv.Python(t, dir, `for name in sys.argv[1:]: assert (np.loadtxt(name) == np.loadtxt("out/" + name)).all()`, NamesOf(texts)...)
	}

	// For a chunk that its index has lost, libhdf5 would give zeros.
	const childCount = 6
	got, r := rescued(t, Flipped(Flipped(sound, checksums+5, 1), strings.Index(sound, "TREE")+childCount, 1))
	r.Expect(t, 3, "1 table or file is lost")
	ExpectSame(t, NamesOf(got), []string{"o_L1.dat", "o_L2.dat"})
}
