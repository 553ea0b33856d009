package rescue

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5/native/format/formattest"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// FuzzSearch spoils the files that the releases have written. It zeroes a stretch,
// cuts off the end, and makes edits of three bytes for an offset and one to store
// there. The checksums of those are corrected, so that they reach the code behind them.
func FuzzSearch(f *testing.F) {
	// The patterns are valid.
	paths, _ := filepath.Glob("../../../testdata/v1/*.h5")
	later, _ := filepath.Glob("../../../testdata/v1/second/*.h5")
	paths = append(paths, later...)
	if len(later) == 0 {
		f.Fatalf("only %v are there to be spoiled", paths)
	}
	var files [][]byte
	var seals [][]formattest.Seal
	for i, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		files = append(files, file)
		seals = append(seals, formattest.SealsOf(file))
		for _, match := range formattest.AnySignature.FindAllIndex(file, 12) {
			f.Add(uint8(i), uint32(match[0]), uint16(64), uint32(0), []byte{})
			f.Add(uint8(i), uint32(0), uint16(8), uint32(1), binary.LittleEndian.AppendUint32(nil, uint32(match[0]+20)|1<<24))
		}
	}

	f.Fuzz(func(t *testing.T, which uint8, hole uint32, holeSize uint16, cut uint32, edits []byte) {
		i := int(which) % len(files)
		file := slices.Clone(files[i])
		for ; len(edits) >= 4; edits = edits[4:] {
			offset := int(binary.LittleEndian.Uint32(edits)&(1<<24-1)) % len(file)
			file[offset] = edits[3]
			formattest.Reseal(file, seals[i], offset)
		}
		rest := file[int(hole)%len(file):]
		clear(rest[:min(int(holeSize), len(rest))])
		file = file[:len(file)-int(cut)%len(file)]

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if found, err := Search(t.Context(), bytes.NewReader(file), int64(len(file)), "f.h5"); err == nil {
			_ = found.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
				if _, again := found.Lookup(e.Name); err == nil && again != nil && !read.IsDamaged(again) {
					t.Errorf("the walk gives %q, and a lookup %v", e.Name, again)
				}
				return nil
			})
		}
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 128<<20 {
			t.Errorf("a file of %d bytes took %d bytes of memory", len(file), allocated)
		}
	})
}
