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
	damaged := zeroed(sound, strings.Index(sound, "TREE\x01\x01")+firstChild, 8)
	_, r := mergedAnew(t, Flipped(damaged, placeIn(t, dir, "source_info", firstChunk)+5, 1))
	r.Expect(t, 3, "Merged 200 tables")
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
