package test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// zeroed returns a file with a stretch of it overwritten by zeros.
func zeroed(file string, at, size int) string {
	size = min(size, len(file)-at)
	return file[:at] + strings.Repeat("\x00", size) + file[at+size:]
}

// rescued extracts a damaged file, and returns the texts that came back.
func rescued(t *testing.T, file string) (map[string]string, Result) {
	t.Helper()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"damaged.h5": file})
	r := Run(t, dir, "extract", "damaged.h5", "-C", "out")
	texts := map[string]string{}
	for _, name := range FilesIn(t, dir) {
		if inner, isOut := strings.CutPrefix(name, "out/"); isOut {
			texts[inner] = ContentOf(t, dir, name)
		}
	}
	return texts, r
}

// expectRescued ends the test unless a search of the file gives exactly these texts.
func expectRescued(t *testing.T, what, file string, want map[string]string) {
	t.Helper()
	got, r := rescued(t, file)
	if !maps.Equal(got, want) || r.Code != 3 {
		t.Fatalf("%s: exit code %d, and %.300s came back instead of %.300s\n%s", what, r.Code, fmt.Sprint(NamesOf(got)), fmt.Sprint(NamesOf(want)), r.Stderr)
	}
}

// A stretch is some bytes of a file.
type stretch struct{ from, to int }

// stretchesOfTables returns where the values, the header and the strings of each table lie, as libhdf5 tells it.
func stretchesOfTables(t *testing.T, dir string) map[string][3]stretch {
	t.Helper()
	all := map[string][3]stretch{}
	for line := range strings.Lines(testenv.Python(t, dir, `
file = open("collect.h5", "rb").read()
at = 0
for name, d in h5py.File("collect.h5")["/"].items():
    chunk, info, last = d.id.get_chunk_info(0), h5py.h5o.get_info(d.id), d.attrs["source_info"].encode()
    at = file.index(name.encode(), at)
    print(name, chunk.byte_offset, chunk.byte_offset + chunk.size, info.addr, info.addr + info.hdr.space.total, at, file.index(last, at) + len(last))
`)) {
		var name string
		var s [3]stretch
		_, err := fmt.Sscan(line, &name, &s[0].from, &s[0].to, &s[1].from, &s[1].to, &s[2].from, &s[2].to)
		Check(t, err)
		all[name] = s
	}
	return all
}

func TestDamageCostsOnlyTheTablesThatItTouches(t *testing.T) {
	t.Parallel()
	texts := TableSet(0, 1000)
	dir := collected(t, texts)
	sound, tables := ContentOf(t, dir, "collect.h5"), stretchesOfTables(t, dir)
	ExpectSame(t, len(tables), len(texts))
	expectRescued(t, "the last byte", sound[:len(sound)-1], texts)
	expectRescued(t, "the root's index", Flipped(sound, strings.Index(sound, "BTLF")+9, 4), texts)

	const block = 4096
	random := rand.New(rand.NewPCG(25, 1))
	harms := []stretch{{0, block}}
	for range 10 {
		at := random.IntN(len(sound) - block)
		harms = append(harms, stretch{at, at + block})
	}
	for _, signature := range []string{"FHDB", "BTLF"} { // Chance would rarely hit the index.
		at := strings.Index(sound, signature) - random.IntN(block)
		harms = append(harms, stretch{at, at + block}, stretch{at, len(sound)})
	}
	for range 4 {
		harms = append(harms, stretch{random.IntN(len(sound)), len(sound)})
	}

	for _, harm := range Thinned(harms) {
		damaged := sound[:harm.from]
		if harm.to < len(sound) {
			damaged = zeroed(sound, harm.from, block)
		}
		got, r := rescued(t, damaged)
		for name, text := range texts {
			own := tables[name]
			isTouched := slices.ContainsFunc(own[:], func(s stretch) bool { return s.from < harm.to && harm.from < s.to })
			if back, isBack := got[name]; isBack && back != text || !isBack && !isTouched {
				t.Fatalf("after damage to %v, %s of %v comes back as %q\n%s", harm, name, own, back, r.Stderr)
			}
		}
		lost := len(texts) - len(got)
		isTold := strings.Contains(r.Stderr, "cannot be known") || strings.Contains(r.Stderr, fmt.Sprintf("collection, %d table", lost))
		if lost < 0 || lost > 0 && (!isTold || r.Code != 3 && len(got) > 0) {
			t.Fatalf("after damage to %v, %d are lost, with exit code %d\n%s", harm, lost, r.Code, r.Stderr)
		}
	}
}

// lostIndexes returns a file with each part of its indexes destroyed in turn, and then all of them.
func lostIndexes(sound string) map[string]string {
	files := map[string]string{"the last byte": sound[:len(sound)-1], "the superblock": zeroed(sound, 0, 48)}
	all := sound
	for _, signature := range []string{"FHDB", "FRHP", "BTHD"} {
		files[signature] = strings.ReplaceAll(sound, signature, "....")
		all = strings.ReplaceAll(all, signature, "....")
	}
	files["all"] = all
	maps.DeleteFunc(files, func(_, file string) bool { return file == sound }) // A small group has no such index.
	return files
}

func TestEveryKindOfSourceIsRescuedWithoutItsName(t *testing.T) {
	t.Parallel()
	var frames strings.Builder
	for i := range 12 {
		fmt.Fprintf(&frames, "# frame %d\n# x y\n%d 1.5\n2 2.5\n3 3.5\n\n\n", i, i)
	}
	texts := Under("runs", Union(TableSet(0, 12), map[string]string{"dump.txt": frames.String(), "deep/one.dat": "7\n", "job.sh": "#!/bin/sh\n"}))
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "runs").Expect(t, 0)
	sound := ContentOf(t, dir, "collect.h5")
	expectRescued(t, "a cut", sound[:strings.Index(sound, "FHDB")], texts)
	for what, damaged := range lostIndexes(sound) {
		expectRescued(t, what, damaged, texts)
	}

	dir = WriteFiles(t, t.TempDir(), map[string]string{"runs/a.dat.gz": Gzipped(t, TableText(0, 4)), "runs/deck": "go\n"})
	Check(t, os.Link(filepath.Join(dir, "runs/deck"), filepath.Join(dir, "runs/link")))
	Run(t, dir, "--all", "runs").Expect(t, 0)
	sound = ContentOf(t, dir, "collect.h5")
	want, _ := rescued(t, sound)
	root := placeIn(t, dir, "/", "h5py.h5o.get_info(d.id).addr")
	expectRescued(t, "hard links and a compressed table", zeroed(sound, root, 8), want)

	rows := map[string]string{"long.dat": TableText(1, 24)}
	sound = ContentOf(t, collected(t, rows, "--split-rows=2"), "collect.h5")
	expectRescued(t, "pieces", lostIndexes(sound)["all"], rows)
	// Without the first piece, the places of the others cannot be told.
	got, _ := rescued(t, zeroed(lostIndexes(sound)["all"], strings.Index(sound, "TREE"), 400))
	if _, isWrong := got["long.dat/0"]; isWrong || got["long.dat/found-10"] == "" {
		t.Errorf("these came back: %v", NamesOf(got))
	}
}

func TestAnOldTableDoesNotTakeThePlaceOfTheCurrentOne(t *testing.T) {
	t.Parallel()
	for name, run := range map[string]func(testing.TB, string, ...string) Result{"this release": Run, "the first": RunReleased} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			texts := TableSet(0, 20)
			dir := WriteFiles(t, t.TempDir(), texts)
			run(t, dir, "*.dat").Expect(t, 0)
			testenv.Python(t, dir, `
with h5py.File("collect.h5", "a") as f:
    f["mine"] = np.arange(1000)
    f["output_1.dat"].attrs["checked"] = True
    del f["output_2.dat"], f["output_3.dat"]`)
			newer := map[string]string{"output_3.dat": TableText(33, 4), "output_4.dat": TableText(44, 4)}
			run(t, WriteFiles(t, dir, newer), "--replace", "*.dat").Expect(t, 0)
			maps.Copy(texts, newer)
			delete(texts, "output_2.dat")

			sound := ContentOf(t, dir, "collect.h5")
			for what, damaged := range lostIndexes(sound) {
				got, r := rescued(t, damaged)
				if what != "the last byte" && what != "the superblock" { // Nothing else tells that it was removed.
					delete(got, "output_2.dat")
				}
				if !maps.Equal(got, texts) || r.Code != 3 {
					t.Errorf("%s: exit code %d, and these came back: %v\n%s", what, r.Code, got, r.Stderr)
				}
			}

			if name == "this release" { // Nothing is left to say that there was a later one.
				got, _ := rescued(t, sound[:strings.Index(sound, "FRHP")])
				ExpectSame(t, got["output_4.dat"]+got["output_5.dat"], texts["output_5.dat"])
			}

			var header int
			_, err := fmt.Sscan(testenv.Python(t, dir, `print(h5py.h5o.get_info(h5py.File("collect.h5")["output_4.dat"].id).addr)`), &header)
			Check(t, err)
			delete(texts, "output_4.dat")
			got, _ := rescued(t, zeroed(sound, header, 8))
			delete(got, "mine") // The index still leads to it.
			ExpectSame(t, got, texts)
		})
	}
}

func TestACollectionInsideACollectionIsNotTakenForIt(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 1<<18) // It makes the codec store the whole chunk as it is.
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	inner := ContentOf(t, collected(t, TableSet(100, 112)), "collect.h5")
	texts := Under("runs", Union(TableSet(0, 12), map[string]string{"inner.bin": string(noise) + inner + string(noise)}))
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "runs").Expect(t, 0)
	sound := ContentOf(t, dir, "collect.h5")
	expectRescued(t, "the superblock", zeroed(sound, 0, 48), texts)
	expectRescued(t, "a cut", sound[:strings.LastIndex(sound, "FHDB")], texts)
}

// cubeOfRuns returns a cube whose runs each have a header and a parameter L, and their texts.
func cubeOfRuns(t *testing.T, count int) (dir string, texts map[string]string) {
	texts = map[string]string{}
	for i := range count {
		texts[fmt.Sprintf("o_L%d.dat", i+1)] = "# a sweep over sizes\n" + TableText(i, 4)
	}
	return collected(t, texts, "--layout=stack"), texts
}

// placeIn returns a number that a Python expression gives for the dataset d of a collection.
func placeIn(t *testing.T, dir, dataset, expression string) (at int) {
	t.Helper()
	_, err := fmt.Sscan(testenv.Python(t, dir, `d = h5py.File("collect.h5")[sys.argv[1]]; print(`+expression+`)`, dataset), &at)
	Check(t, err)
	return at
}

const firstChunk = "d.id.get_chunk_info(0).byte_offset"

func TestDamageToAVariableOfACubeCostsOnlyItsValues(t *testing.T) {
	t.Parallel()
	dir, texts := cubeOfRuns(t, 3)
	sound, table := ContentOf(t, dir, "collect.h5"), Run(t, dir, "table", "collect.h5").Expect(t, 0).Stdout
	header, parameter := placeIn(t, dir, "header", firstChunk), placeIn(t, dir, "L", firstChunk)

	WriteFiles(t, dir, map[string]string{"damaged.h5": Flipped(sound, header+5, 1)})
	Run(t, dir, "verify", "damaged.h5").Expect(t, 1, "/header")
	ExpectText(t, Run(t, dir, "table", "damaged.h5").Expect(t, 0, "lost their header", "extract damaged.h5").Stdout, table)
	Run(t, dir, "extract", "damaged.h5", "-C", "out").Expect(t, 3, "3 files with identical values, but without texts")
	ExpectSame(t, strings.Count(ContentOf(t, dir, "out/o_L2.dat"), "\n"), 4)

	WriteFiles(t, dir, map[string]string{"damaged.h5": Flipped(sound, parameter+5, 1)})
	Run(t, dir, "ls", "damaged.h5").Expect(t, 3, "lost their L")
	Run(t, dir, "extract", "damaged.h5", "--where=L=2", "--stdout").Expect(t, 1, "its L is lost")
	expectRescued(t, "a parameter", Flipped(sound, parameter+5, 1), texts)
	expectRescued(t, "the names", Flipped(sound, placeIn(t, dir, "source_name", firstChunk)+5, 1), texts)
}

func TestACubeIsRescuedWithoutItsIndexes(t *testing.T) {
	t.Parallel()
	dir, texts := cubeOfRuns(t, 200)
	sound := ContentOf(t, dir, "collect.h5")
	files := lostIndexes(sound)
	files["the first block"] = zeroed(sound, 0, 4096)
	files["the header of /data"] = zeroed(sound, placeIn(t, dir, "data", "h5py.h5o.get_info(d.id).addr"), 8)
	files["the root of its index"] = zeroed(sound, strings.Index(sound, "TREE\x01\x01"), 8)
	files["the list of variables"] = strings.ReplaceAll(sound, "\x00filename", "\x00fylename")
	files["its leaves"] = strings.Replace(sound, "TREE\x01\x00", "......", 2)
	for what, damaged := range files {
		expectRescued(t, what, damaged, texts)
	}
}

func TestCommandsThatMeetDamageNameTheRemedy(t *testing.T) {
	t.Parallel()
	dir := collected(t, TableSet(0, 12))
	sound := ContentOf(t, dir, "collect.h5")
	for _, damaged := range []string{sound[:len(sound)-1], zeroed(sound, 0, 48), strings.ReplaceAll(sound, "FHDB", "....")} {
		WriteFiles(t, dir, Union(TableSet(12, 13), map[string]string{"collect.h5": damaged}))
		for _, command := range []string{"ls collect.h5", "verify collect.h5", "table collect.h5", "plot collect.h5 -o f.png", "edit collect.h5 --set T=1", "output_12.dat"} {
			Run(t, dir, strings.Fields(command)...).Expect(t, 1, "collect-h5 extract collect.h5", "collect-h5 merge -o new.h5 collect.h5")
		}
	}
}

func TestAMissingPartIsTold(t *testing.T) {
	t.Parallel()
	for _, missing := range []string{"collect.0001.h5", "collect.0002.h5"} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 4))
		Run(t, dir, "output_0.dat").Expect(t, 0)
		Run(t, dir, "--part-size=1", "--in-flight=1", "*.dat").Expect(t, 0)
		Check(t, os.Remove(filepath.Join(dir, missing)))
		said := "the part " + missing + " is missing"
		Run(t, dir, "verify", "collect.h5").Expect(t, 1, said)
		Run(t, dir, "verify", "collect.0003.h5").Expect(t, 0)
		for _, command := range []string{"ls", "table", "plot -o f.png", "extract -C out"} {
			Run(t, dir, append(strings.Fields(command), "collect.h5")...).Expect(t, 0, "warning: "+said)
		}
	}
}

func TestMergeMakesASoundCollectionOfADamagedOne(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		texts := TableSet(0, 70)
		dir := collected(t, texts, layout, "--attr=note=kept")
		sound := ContentOf(t, dir, "collect.h5")
		files := lostIndexes(sound)
		files["a table"] = Flipped(sound, storedChunks(t, dir)[0].offset+5, 1)
		for what, damaged := range files {
			dir := WriteFiles(t, t.TempDir(), map[string]string{"damaged.h5": damaged})
			want := maps.Clone(texts)
			said := "what is whole in it is taken"
			if what == "a table" {
				delete(want, "output_0.dat")
				said = "1 table or file is lost"
			}
			Run(t, dir, "merge", "damaged.h5").Expect(t, 3, said)
			ExpectText(t, ContentOf(t, dir, "damaged.h5"), damaged)
			Run(t, dir, "verify", "--thorough", "collect.h5").Expect(t, 0)
			if got, r := rescued(t, ContentOf(t, dir, "collect.h5")); !maps.Equal(got, want) || r.Code != 0 {
				t.Errorf("%s: these came back: %v\n%s", what, NamesOf(got), r.Stderr)
			}
			Run(t, dir, "merge", "damaged.h5").Expect(t, 1, "only into a new output")
		}
	})
}

func TestMergeTakesACubeWithoutWhatItHasLost(t *testing.T) {
	t.Parallel()
	dir, _ := cubeOfRuns(t, 3)
	sound := ContentOf(t, dir, "collect.h5")
	values := func(name string) string {
		return testenv.Python(t, dir, `print(h5py.File(sys.argv[1])["data"][:])`, name)
	}
	var index int
	_, err := fmt.Sscan(testenv.Python(t, dir, `
import struct
file = open("collect.h5", "rb").read()
print(file.rindex(b"TREE", 0, file.index(struct.pack("<Q", h5py.File("collect.h5")["L"].id.get_chunk_info(0).byte_offset))))`), &index)
	Check(t, err)
	const childCount = 6 // Without its one child, libhdf5 reads L as zeros.
	for variable, at := range map[string]int{
		"L": index + childCount, "header": placeIn(t, dir, "header", firstChunk) + 5, "source_info": placeIn(t, dir, "source_info", firstChunk) + 5,
	} {
		WriteFiles(t, dir, map[string]string{"damaged.h5": Flipped(sound, at, 1)})
		output := variable + ".h5"
		Run(t, dir, "merge", "-o", output, "damaged.h5").Expect(t, 3, "without their "+variable)
		Run(t, dir, "verify", "--thorough", output).Expect(t, 0)
		ExpectText(t, values(output), values("collect.h5"))
		Run(t, WriteFiles(t, dir, map[string]string{"o_L4.dat": TableText(4, 4)}), "-o", "damaged.h5", "o_L4.dat").Expect(t, 1, "is damaged")
	}
	ExpectSame(t, testenv.Python(t, dir, `print("L" in h5py.File("L.h5"))`), "False")
}

func TestMergeTakesThePartsOfACollection(t *testing.T) {
	t.Parallel()
	inParts := func() string {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
		Run(t, dir, "--part-size=1", "--in-flight=1", "*.dat").Expect(t, 0)
		return dir
	}
	dir := inParts()
	Run(t, dir, "merge", "-o", "all.h5", "collect.h5").Expect(t, 0, "Merged 3 tables")
	ExpectFiles(t, dir, "all.h5")
	Run(t, dir, "merge", "-o", "all.h5", "collect.h5").Expect(t, 0)

	dir = inParts()
	Check(t, os.Remove(filepath.Join(dir, "collect.0002.h5")))
	Run(t, dir, "merge", "-k", "-o", "all.h5", "collect.h5").Expect(t, 0, "collect.0002.h5 is missing")
	Run(t, dir, "merge", "-k", "collect.0*.h5").Expect(t, 0, "collect.0002.h5 is missing")

	dir = inParts()
	WriteFiles(t, dir, map[string]string{"collect.0002.h5": zeroed(ContentOf(t, dir, "collect.0002.h5"), 0, 48)})
	Run(t, dir, "merge", "-o", "all.h5", "collect.h5").Expect(t, 3, "Merged 3 tables")
	ExpectFiles(t, dir, "all.h5", "collect.0001.h5", "collect.0002.h5", "collect.0003.h5")
}

func TestAChangedTextIsNeitherHiddenNorLeftAsTheOnlyCopy(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"first try", "collected 1", "\x00ising"} {
		dir := collected(t, map[string]string{"a.dat": "# model = ising\n" + TableText(0, 4)}, "--attr=note=first try")
		sound := ContentOf(t, dir, "collect.h5")
		changed := strings.ReplaceAll(sound, text, Flipped(text, 2, 4))
		WriteFiles(t, dir, map[string]string{"collect.h5": changed, "b.dat": TableText(1, 4)})
		Run(t, dir, "verify", "collect.h5").Expect(t, 0, "if you did not edit it")
		Run(t, dir, "b.dat").Expect(t, 0)
		Run(t, dir, "verify", "collect.h5").Expect(t, 0, "if you did not edit it")
		Run(t, dir, "merge", "-o", "new.h5", "collect.h5").Expect(t, 3, "the input stays")
		ExpectFiles(t, dir, "collect.h5", "new.h5")
	}
}
