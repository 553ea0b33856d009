package native_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

func inFolder(folder string, calls []call) []call {
	moved := slices.Clone(calls)
	for i := range moved {
		moved[i].name = folder + "/" + moved[i].name
	}
	return moved
}

func TestDroppingTheLatestLeavesNoTrace(t *testing.T) {
	t.Parallel()
	all := tables(0, 1000)
	after := inFolder("after", all[:5])
	batch := 0
	var m memory
	for b := native.NewBuilder(&m, level); !bytes.Contains(m.data, []byte("GCOL")); batch++ {
		check(t, b.Put(all[batch].name, all[batch].contents))
	}
	for _, kept := range []int{0, 1, batch - 1, batch, batch + 1, 2 * batch} {
		for _, cut := range []int{1, batch - 1, batch, 3*batch + 1} {
			bundle := inFolder("bundle/inner", all[kept:kept+cut])
			want := buildNative(t, slices.Concat(all[:kept], after))
			got := buildNative(t, slices.Concat(all[:kept], bundle, dropping(bundle), after))
			if !bytes.Equal(want, got) {
				t.Errorf("%d tables after %d left a trace: %d bytes instead of %d", cut, kept, len(got), len(want))
			}
		}
	}
}

func TestEveryKindOfDatasetSurvivesTheReopeningOfItsBatch(t *testing.T) {
	t.Parallel()
	bundle := inFolder("bundle", tables(0, 200))
	for seed := range uint64(40) {
		calls, _ := randomCalls(seed, 25)
		narrow := scalar(0, attr.Attr{Name: "narrow", Value: opaque(element.Int32)}, attr.Attr{Name: "fixed", Value: opaque(text(4))})
		calls = append(calls, call{"narrow", narrow})
		want := buildNative(t, calls)
		got := buildNative(t, slices.Concat(calls, bundle, dropping(bundle)))
		if len(got) > len(want)+4096 { // Dense attributes come back in another order, and may fill their heap differently.
			t.Errorf("seed %d: the file has %d bytes instead of %d", seed, len(got), len(want))
		}
		expectSame(t, withoutAddresses(t, want), withoutAddresses(t, got))
	}
}

func withoutAddresses(t *testing.T, file []byte) []seen {
	all, err := survey(openNative(t, file, nil), "", h5.Filter{})
	check(t, err)
	for i := range all {
		all[i].Address = 0
	}
	return all
}

func TestDroppingInAnyOrderFreesTheSpaceInTheEnd(t *testing.T) {
	t.Parallel()
	all := tables(0, 400)
	drops := dropping(all[50:])
	slices.Reverse(drops)
	if !bytes.Equal(buildNative(t, all[:50]), buildNative(t, slices.Concat(all, drops))) {
		t.Error("the tables left a trace")
	}
}

func TestANameIsFreeAgainOnceDropped(t *testing.T) {
	t.Parallel()
	expectTwins(t, []call{
		{"a/b/c", scalar(1)}, {"d", scalar(2)}, {"last", scalar(3)},
		{"a/b/c", nil}, {"a", scalar(4)},
		{"d", nil}, {"d/e", scalar(5)},
		{"d/e", nil}, {"d/e", scalar(6)},
	})
}

type failingChunks struct {
	chunkList
	err error
}

func (c failingChunks) Chunk(buf []byte, k int) ([]byte, error) {
	if k == len(c.chunkList)-1 {
		return nil, c.err
	}
	return c.chunkList.Chunk(buf, k)
}

func TestARefusalLeavesTheFileAsItWas(t *testing.T) {
	t.Parallel()
	with := func(name string, value any) *h5.Contents { return scalar(0, attr.Attr{Name: name, Value: value}) }
	ofType := func(e element.Type) *h5.Contents { return &h5.Contents{Spec: h5.Spec{Type: e, Shape: []int{0}}} }
	var wide []element.Field
	for i := range 3000 {
		wide = append(wide, element.Field{Name: fmt.Sprint("c", i), Type: element.Float64})
	}
	halfRead := filled(h5.Spec{Type: element.Byte, Shape: []int{3}, Chunk: []int{1}}, 0)
	halfRead.Chunks = failingChunks{halfRead.Chunks.(chunkList), h5.Refusef("its source is odd")}
	tooShort := opaque(element.Int32, 3)
	tooShort.Data = tooShort.Data[1:]
	tooNew := opaque(element.Int32, 3)
	tooNew.Type = "\x03\x00\x40" + tooNew.Type[3:]

	before := []call{{"g/h/d", table(0)}, {"d", table(1)}}
	var m memory
	b := native.NewBuilder(&m, level)
	for _, c := range before {
		check(t, b.Put(c.name, c.contents))
	}
	for _, c := range []struct {
		name     string
		contents *h5.Contents
		phrase   string
	}{
		{"g", table(2), `the output has a group or link named "g"`},
		{"g/h", table(2), `the output has a group or link named "g/h"`},
		{"d", table(2), `named "d"`},
		{"d/x/y", table(2), `the output has a dataset or a link named "d", so that cannot be a group`},
		{"g/h/d/x", table(2), `named "g/h/d", so that cannot be a group`},
		{"", table(2), "does not allow the name"},
		{"new//x", table(2), "does not allow the name"},
		{"/x", table(2), "does not allow the name"},
		{"g/.", table(2), "does not allow the name"},
		{"a\x00b", table(2), "does not allow the name"},
		{"new/x", with("a", "b\x00"), "NUL"},
		{"new/x", with("a", []string{"", "\x00"}), "NUL"},
		{"new/x", with("", "b"), "empty"},
		{"new/x", with(strings.Repeat("n", 65_535), "b"), "too long"},
		{"new/x", with("a", true), "has the type bool"},
		{"new/x", with("a", attr.Opaque{}), "cannot be copied"},
		{"new/x", with("a", tooShort), "cannot be copied"},
		{"new/x", with("a", tooNew), "1.8 format"},
		{"new/x", scalar(0, attr.Attr{Name: "a", Value: "b"}, attr.Attr{Name: "a", Value: "c"}), `two attributes named "a"`},
		{"new/x", ofType(element.Type{}), "type that cannot be stored"},
		{"new/x", ofType(record(wide...)), "3000 columns are too many"},
		{"new/x", ofType(record(wide[0], wide[0])), "repeated"},
		{"new/x", &h5.Contents{Spec: h5.Spec{Type: element.Int64, Shape: []int{1 << 29}, Chunk: []int{1 << 29}}}, "larger than 4 GB"},
		{"new/x", halfRead, "its source is odd"},
	} {
		if err := b.Put(c.name, c.contents); !h5.IsRefusal(err) || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("%q: expected a refusal with %q, but got %.200v", c.name, c.phrase, err)
		}
	}
	play(t, b, nil, nil)
	if !bytes.Equal(m.data, buildNative(t, before)) {
		t.Error("the refusals left a trace")
	}
}

func TestCallsThatMakeNoSenseAreErrors(t *testing.T) {
	t.Parallel()
	for name, misuse := range map[string]func(b h5.Builder) error{
		"Drop of nothing":  func(b h5.Builder) error { return b.Drop("g/e") },
		"Drop of a group":  func(b h5.Builder) error { return b.Drop("g") },
		"Put after Finish": func(b h5.Builder) error { check(t, b.Finish(nil)); return b.Put("e", table(1)) },
		"a short scalar": func(b h5.Builder) error {
			return b.Put("e", &h5.Contents{Spec: h5.Spec{Type: element.Int64}, Scalar: []byte{1}})
		},
		"too long a chunk": func(b h5.Builder) error {
			return b.Put("e", filled(h5.Spec{Type: element.Byte, Shape: []int{1}, Chunk: []int{2}}, 0))
		},
	} {
		b := native.NewBuilder(new(memory), level)
		check(t, b.Put("g/d", table(0)))
		if err := misuse(b); err == nil || h5.IsRefusal(err) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestRootAttributesAreSetInTurn(t *testing.T) {
	t.Parallel()
	file := buildNative(t, nil,
		attr.Attr{Name: "a", Value: "old"}, attr.Attr{Name: "b", Value: "gone"},
		attr.Attr{Name: "a", Value: "new"}, attr.Attr{Name: "b"})
	got, err := openTwin(t, file).Root()
	check(t, err)
	expectSame(t, []attr.Attr{{Name: "a", Value: "new"}}, got)
}

func TestTheBuilderKeepsNothingThatItIsLent(t *testing.T) {
	t.Parallel()
	var m memory
	b := native.NewBuilder(&m, level)
	c := table(0)
	check(t, b.Put("d", c))
	clear(c.Shape)
	clear(c.Chunk)
	clear(c.Attrs)
	clear(c.Chunks.(chunkList)[0])
	play(t, b, nil, nil)
	if !bytes.Equal(m.data, buildNative(t, []call{{"d", table(0)}})) {
		t.Error("a later change of the contents reached the file")
	}
}

// failingStorage fails one of its calls.
type failingStorage struct {
	memory
	callsLeft int
}

var errStorage = errors.New("the storage failed")

func (s *failingStorage) fails() bool {
	s.callsLeft--
	return s.callsLeft == -1
}

func (s *failingStorage) ReadAt(p []byte, offset int64) (int, error) {
	if s.fails() {
		return 0, errStorage
	}
	return s.memory.ReadAt(p, offset)
}

func (s *failingStorage) WriteAt(p []byte, offset int64) (int, error) {
	if s.fails() {
		return 0, errStorage
	}
	return s.memory.WriteAt(p, offset)
}

func (s *failingStorage) Truncate(size int64) error {
	if s.fails() {
		return errStorage
	}
	return s.memory.Truncate(size)
}

func TestEveryFailureOfTheStorageReachesFinish(t *testing.T) {
	t.Parallel()
	puts := tables(0, 170)
	calls := slices.Concat(puts, dropping(puts[120:]))
	for n := 0; ; n++ {
		s := &failingStorage{callsLeft: n}
		b := native.NewBuilder(s, level)
		for _, c := range calls {
			if c.contents == nil {
				_ = b.Drop(c.name)
			} else {
				_ = b.Put(c.name, c.contents)
			}
		}
		err := b.Finish(nil)
		if s.callsLeft >= 0 {
			check(t, err)
			return
		}
		if !errors.Is(err, errStorage) {
			t.Fatalf("call %d failed, and Finish gives %v", n, err)
		}
	}
}

func TestDeepGroups(t *testing.T) {
	t.Parallel()
	var calls []call
	for depth := 400; depth > 0; depth -= 7 {
		calls = append(calls, call{strings.Repeat("f/", depth) + "d", scalar(depth)})
	}
	if all := expectReadersAgree(t, buildNative(t, calls), nil); len(all) != len(calls) {
		t.Errorf("the file has %d of %d datasets", len(all), len(calls))
	}
}

func TestPutAllocatesNothingAndKeepsLittle(t *testing.T) {
	if testing.Short() {
		t.Skip("the short tests also run under the race detector, whose builds allocate more")
	}
	const count = 200_000
	names := make([]string, count+1)
	for i := range names {
		names[i] = "results/" + tableName(i)
	}
	contents := table(0)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)

	b := native.NewBuilder(discard{}, level)
	for _, name := range names {
		check(t, b.Put(name, contents))
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(names)

	// Only the growth of a few slices allocates.
	if allocations := after.Mallocs - before.Mallocs; allocations > count/50 {
		t.Errorf("%d datasets took %d allocations", count, allocations)
	}
	if each := int(after.HeapAlloc-before.HeapAlloc)/count - len(tableName(0)); each > 40 {
		t.Errorf("each name keeps %d bytes beside its text", each)
	}
	check(t, b.Finish(nil))
}
