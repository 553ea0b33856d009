package native_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

const rootMark = "mark"

func search(t testing.TB, file []byte) *native.Remains {
	t.Helper()
	remains, err := native.Search(t.Context(), bytes.NewReader(file), int64(len(file)), rootMark)
	check(t, err)
	return remains
}

// manyTables returns a file whose root has its links in a heap, and which has several batches.
func manyTables(t testing.TB, drops ...string) []byte {
	var calls []call
	for i := range 300 {
		calls = append(calls, call{fmt.Sprint("t", i), table(i)})
	}
	calls = append(calls, call{"group/inner", table(300)})
	for _, name := range drops {
		calls = append(calls, call{name: name})
	}
	return buildNative(t, calls, attr.Attr{Name: rootMark, Value: "root"})
}

// found returns what the search gives with this standing, as a walk would show it.
func found(t testing.TB, remains *native.Remains, standing native.Standing) (all []seen) {
	t.Helper()
	for _, f := range remains.Finds {
		if f.Standing != standing || f.Lost {
			continue
		}
		d, err := remains.Dataset(f.Address, f.Name)
		check(t, err)
		d.Values, err = remains.GuessChunks(d)
		check(t, err)
		s, err := see(d)
		s.Failed = err != nil || len(d.Lost) > 0
		all = append(all, s)
	}
	return all
}

func TestASearchFindsWhatAWalkFindsDespiteDamage(t *testing.T) {
	t.Parallel()
	sound := manyTables(t)
	want, err := survey(openNative(t, sound, nil), "", h5.Filter{})
	check(t, err)
	spoil := func(at, length int) []byte {
		file := slices.Clone(sound)
		clear(file[at : at+length])
		return file
	}
	first := func(text string) int { return bytes.Index(sound, []byte(text)) }
	for what, c := range map[string]struct {
		file     []byte
		standing native.Standing
	}{
		"nothing":                     {sound, native.Listed},
		"the last byte":               {sound[:len(sound)-1], native.Listed},
		"the superblock":              {spoil(0, 64), native.Listed},
		"the index by name":           {spoil(first("BTLF\x00\x05"), 20), native.Listed},
		"the index by order":          {spoil(first("BTLF\x00\x06"), 20), native.Listed},
		"the header of the heap":      {spoil(first("FRHP"), 20), native.Listed},
		"the start of some strings":   {spoil(first("GCOL"), 32), native.Listed},
		"the index of a table":        {spoil(first("TREE"), 100), native.Listed},
		"that of the last in a batch": {spoil(bytes.LastIndex(sound, []byte("TREE")), 100), native.Listed},
		"the root group":              {sound[:len(sound)-20], native.Named},
	} {
		t.Run(what, func(t *testing.T) { expectSame(t, want, found(t, search(t, c.file), c.standing)) })
	}
}

func TestASearchCountsTheLinksOfALostBlock(t *testing.T) {
	t.Parallel()
	file := manyTables(t)
	file[bytes.Index(file, []byte("FHDB"))+40] ^= 1
	remains := search(t, file)
	nameless := len(found(t, remains, native.Nameless))
	if !remains.Counted || nameless == 0 || remains.Missing != nameless || remains.Groups[""] || !remains.Groups["group"] {
		t.Errorf("%d datasets have no name, but %d are missing; the groups are %v", nameless, remains.Missing, remains.Groups)
	}
}

func TestASearchDoesNotFindWhatWasDropped(t *testing.T) {
	t.Parallel()
	remains := search(t, manyTables(t, "t3", "t299"))
	if len(remains.Finds) != 299 || len(found(t, remains, native.Listed)) != 299 {
		t.Errorf("there are %d finds", len(remains.Finds))
	}
}

func TestASearchTellsTheLinksThatWereRemoved(t *testing.T) {
	t.Parallel()
	path := save(t, manyTables(t))
	testenv.Python(t, "", `
with h5py.File(sys.argv[1], "r+") as f:
    f.move("t8", "another name for t8")
    del f["t7"]`, path)
	file := load(t, path)
	var removed []string
	for _, f := range search(t, file).Finds {
		if f.Standing != native.Listed {
			removed = append(removed, fmt.Sprint(f.Name, " ", f.Standing == native.Removed))
		}
	}
	expectSame(t, []string{"t7 true", "t8 true"}, removed)
}

func TestAZeroByteInAStringIsDamage(t *testing.T) {
	t.Parallel()
	file := buildNative(t, nil, attr.Attr{Name: "a", Value: "two words"})
	file[bytes.Index(file, []byte(" words"))] = 0
	if _, err := readNatively(file, nil); !h5.IsDamage(err) {
		t.Errorf("the error is %v", err)
	}
}

func TestACutCostsNoLargeTableThatLiesBeforeIt(t *testing.T) {
	t.Parallel()
	const size = 3 << 20
	var calls []call
	for i := range 3 {
		spec := h5.Spec{Type: element.Byte, Shape: []int{1}, Chunk: []int{1}}
		calls = append(calls, call{fmt.Sprint(i), &h5.Contents{Spec: spec, Chunks: zeros(size), Attrs: table(i).Attrs}})
	}
	file := buildNative(t, calls)
	if finds := search(t, file[:len(file)-size/2]).Finds; len(finds) != 2 {
		t.Errorf("these are found: %v", finds)
	}
}

// zeros is an [h5.Chunks] whose chunks have this many.
type zeros int

func (z zeros) Chunk([]byte, int) ([]byte, error) { return make([]byte, z), nil }
