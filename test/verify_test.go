package test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// storedChunk is where libhdf5 says that a chunk of a run lies.
type storedChunk struct {
	name         string
	offset, size int
}

func storedChunks(t *testing.T, dir string) (chunks []storedChunk) {
	t.Helper()
	for line := range strings.Lines(testenv.Python(t, dir, `
f = h5py.File("collect.h5")
for name in ["data"] if "data" in f else f:
    for i in range(f[name].id.get_num_chunks()):
        c = f[name].id.get_chunk_info(i)
        print(f["filename"][c.chunk_offset[0]].decode() if name == "data" else name, c.byte_offset, c.size)
`)) {
		var c storedChunk
		_, err := fmt.Sscan(line, &c.name, &c.offset, &c.size)
		Check(t, err)
		chunks = append(chunks, c)
	}
	return chunks
}

func TestVerifyNamesTheDatasetOfAFlippedByte(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for i, style := range workload.Styles {
		texts[style+".dat"] = strings.ReplaceAll(string(workload.Text(style, uint64(i), 200)), ",", " ")
	}
	// This one takes several chunks.
	long := map[string]string{"long.dat": string(workload.Text("fixed", 1, 50_000))}
	for name, dir := range map[string]string{
		"tree": collected(t, texts), "stack": collected(t, texts, "--layout=stack"), "recipe": collectedByRecipe(t, texts),
		"long tree": collected(t, long), "long stack": collected(t, long, "--layout=stack"),
	} {
		Run(t, dir, "verify", "collect.h5").Expect(t, 0)
		random, chunks := rand.New(rand.NewPCG(7, 7)), storedChunks(t, dir)
		if len(chunks) < 3 {
			t.Fatalf("%s: only %d chunks", name, len(chunks))
		}
		whole := ContentOf(t, dir, "collect.h5")
		for _, c := range chunks {
			for _, at := range []int{0, c.size - 1, random.IntN(c.size), random.IntN(c.size), random.IntN(c.size)} {
				damaged := []byte(whole)
				damaged[c.offset+at] ^= 0xff
				WriteFiles(t, dir, map[string]string{"damaged.h5": string(damaged)})
				r := Run(t, dir, "verify", "-j2", "damaged.h5")
				if r.Code != 1 || !strings.Contains(r.Stderr, c.name+" is damaged") || !strings.Contains(r.Stderr, "1 dataset DAMAGED") {
					t.Fatalf("%s: byte %d of %+v: exit code %d\n%s", name, at, c, r.Code, r.Stderr)
				}
			}
		}
	}
}

func TestDamageIsNotHandedBack(t *testing.T) {
	t.Parallel()
	dir := collected(t, fourRuns())
	// Both leave a valid HDF5 file, so only our checksums can tell.
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "r+") as f:
    f["o_L6_T0.5.dat"][1, 1] = 7
    f["o_L8_T0.5.dat"].attrs["header"] = "# other"
`)
	Run(t, dir, "verify", "-q", "collect.h5").Expect(t, 1, "o_L6_T0.5.dat is damaged", "o_L8_T0.5.dat is damaged", "2 datasets verified")
	Run(t, dir, "extract", "collect.h5").Expect(t, 1, "damaged: o_L6_T0.5.dat", "damaged: o_L8_T0.5.dat", "2 files byte for byte")
	Run(t, dir, "extract", "collect.h5", "--stdout").Expect(t, 1, "damaged: o_L6_T0.5.dat")
	Run(t, dir, "plot", "collect.h5", "-o", "f.png").Expect(t, 1, "damaged: o_L6_T0.5.dat")
	ExpectFiles(t, dir, "collect.h5", "o_L6_T1.5.dat", "o_L8_T1.5.dat")
}

func TestVerifyChecksTheDifference(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"a.dat": "1  2.0\n3 4\n", "b.dat": "5 06\n7\t8\n", "c.dat": "1 2\n3 4\n"})
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "r+") as f:
    f["a.dat"].attrs["source_diff"] = f["b.dat"].attrs["source_diff"]
    del f["b.dat"].attrs["source_diff"]
`)
	Run(t, dir, "verify", "collect.h5").Expect(t, 1, "a.dat is damaged", "b.dat is damaged", "source_diff", "1 dataset verified")
	Run(t, dir, "extract", "collect.h5").Expect(t, 1, "damaged: a.dat", "damaged: b.dat", "1 file byte for byte")
}

// Here every checksum is right, and only printing the tables back can tell.
func TestBrokenPromiseIsDamage(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"uneven.dat": "1  2.0\n3 4\n", "even.dat": "1 2\n3 4\n"})
	testenv.Python(t, dir, `
import re
with h5py.File("collect.h5", "r+") as f:
    for d in f.values():
        d.attrs["source_info"] = re.sub(r" rest=\w+", "", re.sub(r"xxh3=\w+", "xxh3=1", d.attrs["source_info"]))
`)
	const cause = " is damaged: its values and the stored difference do not give"
	Run(t, dir, "verify", "collect.h5").Expect(t, 1, ": uneven.dat"+cause, "1 dataset DAMAGED; 1 dataset verified")
	Run(t, dir, "verify", "--thorough", "collect.h5").Expect(t, 1, ": even.dat"+cause, "2 datasets DAMAGED")
	Run(t, dir, "extract", "collect.h5").Expect(t, 1, "uneven.dat: DAMAGED", "2 files DAMAGED")
	ExpectText(t, ContentOf(t, dir, "even.dat"), "1 2\n3 4\n")
}

func TestVerifyWarnsOfAChangedParameter(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"a_model=xy.dat": "1 2\n3 4\n", "a_model=ising.dat": "5 6\n7 8\n"})
	testenv.Python(t, dir, `h5py.File("collect.h5", "r+")["a_model=xy.dat"].attrs["model"] = "xz"`)
	r := Run(t, dir, "verify", "-q", "collect.h5").Expect(t, 0, "warning: collect.h5: a_model=xy.dat: a parameter")
	ExpectSame(t, strings.Count(r.Stderr, "\n"), 1)
}
