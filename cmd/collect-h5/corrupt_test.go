package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// corruptDraft changes the draft when it has been written and is about to be synced.
func corruptDraft(t *testing.T, change func(file []byte)) fsys.FS {
	return fsystest.Hook(func(op, path string) error {
		if op == "sync" && strings.HasSuffix(path, ".tmp") {
			file := []byte(ContentOf(t, "", path))
			change(file)
			return os.WriteFile(path, file, 0)
		}
		return nil
	})
}

func TestACorruptedByteFailsTheRun(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		t.Chdir(dir)
		_, err := workload.Write(dir, "fixed", 8, 1, 1024)
		Check(t, err)
		before, random := FilesIn(t, dir), rand.New(rand.NewPCG(1, 0))
		// The places are in each chunk, since the values are mostly stored as they are.
		chunks := regexp.MustCompile(`(?m)^\d+$`)
		runOn(fsys.OS{}, layout, "-k", "*.dat").Expect(t, 0)
		offsets := chunks.FindAllString(testenv.Python(t, dir, `
f = h5py.File("collect.h5")
for d in [f["data"]] if "data" in f else f.values():
    for i in range(d.id.get_num_chunks()):
        print(d.id.get_chunk_info(i).byte_offset)`), -1)
		Check(t, os.Remove("collect.h5"))
		ExpectSame(t, len(offsets), 8)

		changes := []func([]byte){func(file []byte) { file[bytes.LastIndex(file, []byte("collected"))] ^= 1 }}
		if layout == "--layout=tree" {
			changes = append(changes, func(file []byte) { file[bytes.LastIndex(file, []byte("mtime="))+8] ^= 1 })
		}
		for _, text := range offsets {
			var at int
			_, _ = fmt.Sscan(text, &at)
			changes = append(changes, func(file []byte) { file[at+random.IntN(40_000)] ^= 0xff })
		}
		for _, change := range changes {
			runOn(corruptDraft(t, change), layout, "*.dat").Expect(t, 1, "verification failed")
			ExpectFiles(t, dir, before...)
		}
	})
}

// A large file is read back past the page cache, by other code.
func TestACorruptedLargeFileIsNotPublished(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		t.Chdir(dir)
		_, err := workload.Write(dir, "fixed", 170, 1, 1024) // any more, and a second sync would flip the bit back
		Check(t, err)
		before := FilesIn(t, dir)
		runOn(fsys.OS{}, layout, "-k", "*.dat").Expect(t, 0)
		offsets := strings.Fields(testenv.Python(t, dir, `
f = h5py.File("collect.h5")
for d, i in [(f["data"], 80), (f["data"], 169)] if "data" in f else [(d, 0) for d in list(f["/"].values())[80::89]]:
    print(d.id.get_chunk_info(i).byte_offset)`))
		Check(t, os.Remove("collect.h5"))
		ExpectSame(t, len(offsets), 2)
		for _, text := range offsets {
			at, err := strconv.Atoi(text)
			Check(t, err)
			runOn(corruptDraft(t, func(file []byte) { file[at+1000] ^= 1 }), layout, "*.dat").Expect(t, 1, "verification failed")
			ExpectFiles(t, dir, before...)
		}
	})
}

func TestACorruptedCopyIsNotPublished(t *testing.T) {
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	t.Chdir(dir)
	Run(t, dir, "output_0.dat").Expect(t, 0)
	testenv.Python(t, dir, `h5py.File("collect.h5", "a")["mine"] = np.frombuffer(b"no checksum covers this", "u1")`)
	runOn(corruptDraft(t, func(file []byte) { file[bytes.Index(file, []byte("no checksum"))] ^= 1 }), "*.dat").Expect(t, 1, "verification failed")
	ExpectFiles(t, dir, "collect.h5", "output_1.dat")
}
