package native_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/h5/native/format/formattest"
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
	seals := formattest.SealsOf(sound)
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
					formattest.Reseal(file, seals, offset)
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
	starts := formattest.AnySignature.FindAllIndex(file, -1)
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
	for _, s := range formattest.SealsOf(file) {
		signature := string(file[s.Start:][:4])
		kinds[signature] = true
		for _, offset := range []int{s.At, s.End - 1, (s.Start + s.End) / 2} {
			file[offset] ^= 0x10
			if _, err := readNatively(file, forbidden(t)); !h5.IsDamage(err) {
				t.Errorf("a fault at %d of %q gives %v", offset-s.Start, signature, err)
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
	seals := make([][]formattest.Seal, len(files))
	for i, file := range files {
		seals[i] = formattest.SealsOf(file)
		for _, match := range formattest.AnySignature.FindAllIndex(file, 40) {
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
			formattest.Reseal(file, seals[i], offset)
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
