package main

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// expectCorruptionCaught runs a job on storage that garbles the draft: once the
// victim's bytes are in it, their last one changes before the next sync or read.
// The job must fail, and leave all files as they were.
func expectCorruptionCaught(t *testing.T, victim string, args ...string) {
	t.Helper()
	before := FilesIn(t, ".")
	var mu sync.Mutex
	garbled := false
	r := runOn(fsystest.Hook(func(op, path string) (err error) {
		mu.Lock()
		defer mu.Unlock()
		if !garbled && (op == "sync" || op == "read") && strings.HasSuffix(path, ".tmp") {
			garbled, err = garble(path, victim)
		}
		return err
	}), args...)
	if !garbled {
		t.Fatalf("%q never got into the draft\n%s", victim, r.Stderr)
	}
	r.Expect(t, exitFailure, "verification failed")
	ExpectFiles(t, ".", before...)
}

// garble changes the last byte of the last copy of victim in a file.
func garble(path, victim string) (found bool, err error) {
	content, err := os.ReadFile(path)
	at := bytes.LastIndex(content, []byte(victim))
	if err != nil || at < 0 {
		return false, err
	}
	at += len(victim) - 1
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return false, err
	}
	_, err = f.WriteAt([]byte{content[at] ^ 1}, int64(at))
	return true, errors.Join(err, f.Close())
}

// samplesOfChunks writes so many tables into the working directory. It returns
// a few bytes from a random place in each chunk that collecting them will write.
func samplesOfChunks(t *testing.T, layout string, tables int) (samples []string) {
	_, err := workload.Write(".", "fixed", tables, 1, 1024)
	Check(t, err)
	runOn(fsys.OS{}, layout, "-k", "*.dat").Expect(t, 0)
	offsets := strings.Fields(testenv.Python(t, ".", `
f = h5py.File("collect.h5")
for d in [f["data"]] if "data" in f else f["/"].values():
    for i in range(d.id.get_num_chunks()):
        print(d.id.get_chunk_info(i).byte_offset)`))
	ExpectSame(t, len(offsets), tables)
	file := ContentOf(t, ".", "collect.h5")
	Check(t, os.Remove("collect.h5"))

	random := rand.New(rand.NewPCG(1, 0))
	for _, text := range offsets {
		offset, err := strconv.Atoi(text)
		Check(t, err)
		// Such a chunk is larger than 40 kB, since its values are mostly noise.
		at := offset + random.IntN(40_000)
		samples = append(samples, file[at:at+32])
	}
	return samples
}

func TestACorruptedByteFailsTheJob(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		t.Chdir(t.TempDir())
		victims := append(samplesOfChunks(t, layout, 8), "collected") // that word is in the history
		if layout == "--layout=tree" {
			victims = append(victims, "mtime=") // a cube has this attribute compressed
		}
		for _, victim := range victims {
			expectCorruptionCaught(t, victim, layout, "*.dat")
		}
	})
}

// A file of over ten megabytes is synced while it grows, and read back in several pieces.
func TestACorruptedLargeFileIsNotPublished(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		t.Chdir(t.TempDir())
		samples := samplesOfChunks(t, layout, 250)
		expectCorruptionCaught(t, samples[len(samples)/2], layout, "*.dat")
		expectCorruptionCaught(t, samples[len(samples)-1], layout, "*.dat")
	})
}

func TestACorruptedCopyIsNotPublished(t *testing.T) {
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	t.Chdir(dir)
	Run(t, dir, "output_0.dat").Expect(t, 0)
	testenv.Python(t, dir, `h5py.File("collect.h5", "a")["mine"] = np.frombuffer(b"no checksum covers this", "u1")`)
	expectCorruptionCaught(t, "no checksum", "*.dat")
}
