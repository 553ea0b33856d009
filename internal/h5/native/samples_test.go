package native_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// chunkList implements [h5.Chunks].
type chunkList [][]byte

func (l chunkList) Chunk(_ []byte, k int) ([]byte, error) { return l[k], nil }

func record(fields ...element.Field) element.Type {
	t := element.Type{Class: element.Record, Fields: fields}
	for _, f := range fields {
		t.Size += f.Type.Size
	}
	return t
}

func text(size int) element.Type { return element.Type{Class: element.String, Size: size} }

var elementTypes = []element.Type{
	element.Float64, element.Float32, element.Int64, element.Int32, element.Uint64, element.Byte,
	{Class: element.Int, Size: 1}, {Class: element.Int, Size: 2}, {Class: element.Uint, Size: 2}, {Class: element.Uint, Size: 4},
	text(1), text(11), element.Complex128,
	record(element.Field{Name: "größe", Type: element.Int64}, element.Field{Name: "label", Type: text(300)}),
	record(element.Field{Name: "t", Type: element.Float32}, element.Field{Name: "psi", Type: element.Complex128}),
}

// values returns count elements that are valid in any type, text included.
func values(t element.Type, count, salt int) []byte {
	raw := make([]byte, count*t.Size)
	for i := range raw {
		raw[i] = byte('A' + (i*7+salt)%26)
	}
	return raw
}

var (
	encoderLock sync.Mutex
	encoder     = codec.Encoder{Level: 1}
)

// filled returns contents with values that depend on salt.
func filled(spec h5.Spec, salt int, attrs ...attr.Attr) *h5.Contents {
	encoderLock.Lock()
	defer encoderLock.Unlock()
	c := &h5.Contents{Spec: spec, Attrs: attrs}
	if len(spec.Shape) == 0 {
		c.Scalar = values(spec.Type, 1, salt)
	}
	var chunks chunkList
	for k := range spec.ChunkCount() {
		elements, _ := format.Dataspace(spec.Chunk).Bytes(1)
		shuffle := spec.Type.Size
		if spec.Unshuffled {
			shuffle = 1
		}
		chunks = append(chunks, encoder.Encode(nil, values(spec.Type, elements, salt+k), shuffle))
	}
	c.Chunks = chunks
	return c
}

// table is a small table with the attributes that a real one has.
func table(i int) *h5.Contents {
	return filled(h5.Spec{Type: element.Float64, Shape: []int{2, 3}, Chunk: []int{2, 3}}, i,
		attr.Attr{Name: "filename", Value: tableName(i)},
		attr.Attr{Name: "seed", Value: int64(i)},
		attr.Attr{Name: "header", Value: "# t energy magnetisation"},
		attr.Attr{Name: "source_info", Value: fmt.Sprintf("values=%016x text=ef89914dd1820808 size=60252 "+
			"mtime=1798206368133677850 xxh3=a26854004c659c7f format=%%.18e", i)})
}

func tableName(i int) string { return fmt.Sprintf("output_6_%08d.dat", i) }

func tables(from, to int) (calls []call) {
	for i := from; i < to; i++ {
		calls = append(calls, call{tableName(i), table(i)})
	}
	return calls
}

// scalar is the cheapest dataset that can be told from others.
func scalar(i int, attrs ...attr.Attr) *h5.Contents {
	return &h5.Contents{Spec: h5.Spec{Type: element.Int64}, Scalar: binary.LittleEndian.AppendUint64(nil, uint64(i)), Attrs: attrs}
}

// dropping returns the calls that undo puts, last first.
func dropping(puts []call) (drops []call) {
	for _, c := range slices.Backward(puts) {
		drops = append(drops, call{name: c.name})
	}
	return drops
}

func opaque(t element.Type, shape ...int) attr.Opaque {
	count, _ := format.Dataspace(shape).Bytes(1)
	v := attr.Opaque{Type: string(format.AppendElementType([]byte{3, 0}, t)), Data: string(values(t, count, 0))}
	for _, side := range shape {
		v.Shape += string(binary.LittleEndian.AppendUint64(nil, uint64(side)))
	}
	return v
}

// collisions holds pairs of names that have the same hash.
var collisions = sync.OnceValue(func() (pairs [][2]string) {
	byHash := map[uint32]string{}
	for i := 0; len(pairs) < 4; i++ {
		name := fmt.Sprintf("run_%d.dat", i)
		hash := format.Checksum([]byte(name))
		if other, found := byHash[hash]; found {
			pairs = append(pairs, [2]string{other, name})
		}
		byHash[hash] = name
	}
	return pairs
})

// sampler makes random collections.
type sampler struct {
	*rand.Rand
	serial int
}

func pick[T any](s *sampler, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *sampler) rarely() bool { return s.IntN(40) == 0 }

// name returns a name that it has not returned before.
func (s *sampler) name(longest int) string {
	s.serial++
	stem := pick(s, "out_", "out_", "out_", "größe ", "\xff\xfe", "..", strings.Repeat("n", 253))
	if s.rarely() {
		stem = strings.Repeat("é", pick(s, 300, 1000, 2030, 2100, longest/2))
	}
	return fmt.Sprint(stem, s.serial)
}

func (s *sampler) text() string {
	if s.IntN(200) == 0 {
		return strings.Repeat("long ", 14_000)
	}
	return pick(s, "", "x", "12345678", "# größe\n# Δt", "\xff", strings.Repeat("w", s.IntN(300)))
}

func (s *sampler) attrValue() any {
	switch s.IntN(8) {
	case 0, 1:
		return s.Int64() - math.MaxInt64/2
	case 2:
		return pick(s, s.NormFloat64(), math.Inf(-1), math.NaN())
	case 3:
		list := make([]string, s.IntN(4))
		if s.rarely() {
			return slices.Repeat([]string{"column"}, pick(s, 300, 4200))
		}
		for i := range list {
			list[i] = s.text()
		}
		return list
	case 4:
		if s.rarely() {
			return opaque(element.Float64, 9000)
		}
		return pick(s, opaque(element.Int32, 2, 3), opaque(element.Uint64), opaque(element.Complex128), opaque(text(3), 2), opaque(element.Byte, 0))
	}
	return s.text()
}

func (s *sampler) attrs() (attrs []attr.Attr) {
	count := s.IntN(6)
	if s.rarely() {
		count = pick(s, 100, 101, 130)
	}
	for range count {
		attrs = append(attrs, attr.Attr{Name: s.name(5000), Value: s.attrValue()})
	}
	return attrs
}

func (s *sampler) spec() h5.Spec {
	spec := h5.Spec{Type: pick(s, elementTypes...)}
	rows := pick(s, 1, 2, 3, 5, 9)
	if s.rarely() {
		rows = 140
	}
	switch s.IntN(8) {
	case 0:
		return spec
	case 1:
		spec.Shape = pick(s, []int{0}, []int{0, 3})
		return spec
	case 2:
		spec.Shape = []int{rows, 2, 2}
	case 3, 4:
		spec.Shape = []int{rows}
	default:
		spec.Shape = []int{rows, 3}
	}
	spec.Chunk = slices.Clone(spec.Shape)
	spec.Chunk[0] = min(rows, pick(s, 1, 2, 2, 9))
	spec.Unshuffled = s.IntN(5) == 0
	return spec
}

// randomCalls returns calls that put count datasets, and take some of them back.
func randomCalls(seed uint64, count int) (calls []call, root []attr.Attr) {
	s := &sampler{Rand: rand.New(rand.NewPCG(seed, 0))}
	folders := []string{""}
	var live []call
	for i := range count {
		folder := pick(s, "", pick(s, folders...), folders[len(folders)-1])
		if s.IntN(12) == 0 {
			folder += s.name(300) + "/"
			folders = append(folders, folder)
		}
		put := call{folder + s.name(70_000), filled(s.spec(), i, s.attrs()...)}
		calls = append(calls, put)
		live = append(live, put)

		switch {
		case s.rarely():
			keep := max(0, len(live)-s.IntN(20))
			calls = append(calls, dropping(live[keep:])...)
			live = live[:keep]
		case s.rarely():
			victim := s.IntN(len(live))
			calls = append(calls, call{name: live[victim].name})
			live = slices.Delete(live, victim, victim+1)
		}
	}
	return calls, s.attrs()
}
