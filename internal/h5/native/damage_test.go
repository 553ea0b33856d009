package native_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// specimen returns a small file that has every structure that the builder writes.
func specimen(t testing.TB) []byte {
	calls := []call{
		{"table", table(0)},
		{"compact/chunks", filled(h5.Spec{Type: element.Complex128, Shape: []int{6}, Chunk: []int{1}}, 0)},
		{"compact/empty", &h5.Contents{Spec: h5.Spec{Type: text(3), Shape: []int{0}}}},
		{"compact/größe", scalar(1, attr.Attr{Name: "list", Value: []string{"a", "bc"}}, attr.Attr{Name: "grid", Value: opaque(element.Int32, 2)})},
		{strings.Repeat("huge", 1020), scalar(2)},
		{collisions()[0][0], scalar(3)},
		{collisions()[0][1], scalar(4)},
	}
	for i := range 41 {
		calls = append(calls, call{fmt.Sprint(i), scalar(i)})
	}
	var root []attr.Attr
	for i := range 101 {
		root = append(root, attr.Attr{Name: fmt.Sprint(i), Value: opaque(text(1), 1)})
	}
	return buildNative(t, calls, root...)
}

// A seal is the checksum of one structure.
type seal struct {
	start, end int // of the bytes that it covers
	at         int
}

var (
	sealedSignature = regexp.MustCompile(`HDF\r|OHDR|OCHK|FRHP|FHIB|FHDB|BTHD|BTIN|BTLF`)
	anySignature    = regexp.MustCompile(sealedSignature.String() + "|TREE|GCOL")
)

// sealsOf finds the checksums of a sound file by trying, so it needs no reader.
func sealsOf(file []byte) []seal { return sealsAt(file, sealedSignature.FindAllIndex(file, -1)) }

// sealsAt is sealsOf for the structures that have their signatures here.
func sealsAt(file []byte, signatures [][]int) (seals []seal) {
	for _, match := range signatures {
		start := match[0]
		var candidates []seal
		if string(file[start:match[1]]) == "FHDB" {
			for size := 512; size <= 8192; size *= 2 {
				candidates = append(candidates, seal{start, start + size, start + 17}, seal{start, start + size, start + 18})
			}
		} else {
			if start == 1 { // The signature of the file starts with a byte that is no text.
				start = 0
			}
			for end := start + 6; end < start+3000; end++ {
				candidates = append(candidates, seal{start, end, end})
			}
		}
		i := slices.IndexFunc(candidates, func(s seal) bool {
			return max(s.end, s.at+4) <= len(file) && s.sum(file) == binary.LittleEndian.Uint32(file[s.at:])
		})
		if i >= 0 {
			seals = append(seals, candidates[i])
		}
	}
	return seals
}

func (s seal) sum(file []byte) uint32 {
	covered := file[s.start:s.end]
	if s.at < s.end {
		covered = slices.Clone(covered)
		clear(covered[s.at-s.start:][:4])
	}
	return format.Checksum(covered)
}

// reseal corrects the checksum that covers a byte, as if a writer had made the fault.
func reseal(file []byte, seals []seal, offset int) {
	for _, s := range seals {
		if s.start <= offset && offset < s.end {
			binary.LittleEndian.PutUint32(file[s.at:], s.sum(file))
		}
	}
}

// everything is all that a job compares with what it meant to write.
type everything struct {
	Root     []attr.Attr
	Datasets []seen
}

func readEverything(r h5.Reader) (e everything, err error) {
	var rootErr error
	e.Root, rootErr = r.Root()
	e.Datasets, err = survey(r, "", h5.Filter{})
	return e, errors.Join(rootErr, err)
}

func readNatively(file []byte, fallback func() (h5.Reader, error)) (everything, error) {
	r, err := native.Open(bytes.NewReader(file), int64(len(file)), fallback)
	if err != nil {
		return everything{}, err
	}
	return readEverything(r)
}

// A draft is verified through the native reader. So a fault that it does not
// report, and that changes nothing it says, must make no difference to libhdf5.
// The faults that pass stay in the file, where libhdf5 meets them all at once.
func TestAFaultInAnyByteIsNoticedOrHarmless(t *testing.T) {
	sound := specimen(t)
	seals := sealsOf(sound)
	want, err := readNatively(sound, nil)
	check(t, err)
	for _, mask := range []byte{0x01, 0x80} {
		t.Run(fmt.Sprintf("%#x", mask), func(t *testing.T) {
			if testing.Short() {
				t.Skip("this reads the file thousands of times")
			}
			t.Parallel()
			file := slices.Clone(sound)
			for _, offset := range distinctOffsets(sound) {
				flip := func() {
					file[offset] ^= mask
					reseal(file, seals, offset)
				}
				flip()
				if got, err := readNatively(file, nil); err != nil || !reflect.DeepEqual(want, got) {
					flip()
				}
			}
			twin := openTwin(t, file)
			got, err := readEverything(twin)
			check(t, err)
			expectSame(t, want, got)
		})
	}
}

// distinctOffsets returns the offsets of a file, but for those that only repeat
// others: in a structure that starts like an earlier one, far into a long one, or in padding.
func distinctOffsets(file []byte) (offsets []int) {
	const likeness, farIn, padding = 12, 400, 24
	starts := anySignature.FindAllIndex(file, -1)
	met := map[string]int{}
	for i, match := range starts {
		start, end := max(0, match[0]-1), len(file)
		if i+1 < len(starts) {
			end = starts[i+1][0] - 1
		}
		beginning := string(file[match[0]:][:likeness])
		met[beginning]++
		if met[beginning] > 2 {
			continue
		}
		for offset := start; offset < min(end, start+farIn); offset++ {
			if offset < padding || !bytes.Equal(file[offset-padding:offset], make([]byte, padding)) {
				offsets = append(offsets, offset)
			}
		}
	}
	return offsets
}

func TestAWrongChecksumIsDamageAndNeverGoesToTheFallback(t *testing.T) {
	t.Parallel()
	file := specimen(t)
	kinds := map[string]bool{}
	for _, s := range sealsOf(file) {
		signature := string(file[s.start:][:4])
		kinds[signature] = true
		for _, offset := range []int{s.at, s.end - 1, (s.start + s.end) / 2} {
			file[offset] ^= 0x10
			if _, err := readNatively(file, forbidden(t)); !h5.IsDamage(err) {
				t.Errorf("a fault at %d of %q gives %v", offset-s.start, signature, err)
			}
			file[offset] ^= 0x10
		}
	}
	if len(kinds) != 8 || !bytes.Contains(file, []byte("GCOL")) || !bytes.Contains(file, []byte("TREE\x01\x01")) {
		t.Errorf("the specimen lacks a structure; it has %v", kinds)
	}
}

// FuzzReader changes a sound file. Each edit has three bytes for an offset, and
// then one to store there. The checksums are corrected, so that the edits reach
// the code behind them.
func FuzzReader(f *testing.F) {
	files := [][]byte{
		specimen(f),
		load(f, "../../../testdata/v1/tree.h5"),
		load(f, "../../../testdata/v1/stack.h5"),
		edited(f, usualEdits),
	}
	seals := make([][]seal, len(files))
	for i, file := range files {
		seals[i] = sealsOf(file)
		for _, match := range anySignature.FindAllIndex(file, 40) {
			edit := binary.LittleEndian.AppendUint32(nil, uint32(match[0]+9)|1<<24)
			f.Add(uint8(i), edit)
		}
	}

	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		i := int(which) % len(files)
		file := slices.Clone(files[i])
		for ; len(edits) >= 4; edits = edits[4:] {
			offset := int(binary.LittleEndian.Uint32(edits)&(1<<24-1)) % len(file)
			file[offset] = edits[3]
			reseal(file, seals[i], offset)
		}

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if r, err := native.Open(bytes.NewReader(file), int64(len(file)), nil); err == nil {
			_, _ = r.Root()
			_ = r.Walk("", h5.Filter{}, func(d *h5.Dataset, err error) error {
				if found, err := r.Lookup(d.Name); err == nil {
					_, _ = found.Values.Chunk(nil, 0)
					_, _ = found.Values.Chunk(nil, found.ChunkCount()-1)
					_ = found.Values.Read(nil, nil, make([]byte, 8))
				}
				return nil
			})
		}
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<20 {
			t.Errorf("a file of %d bytes took %d bytes of memory", len(file), allocated)
		}
	})
}
