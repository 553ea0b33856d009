package cube

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// valuesPerChunk returns how many values go into one chunk of a variable.
func valuesPerChunk(t element.Type, layers int) int { return max(1, min(layers, 256<<10/t.Size)) }

// chunkLength is valuesPerChunk, but gives each value a chunk of its own if they are mostly padding.
func chunkLength(t element.Type, values []any) int {
	if t.Class == element.String && len(values) > 0 {
		total := 0
		for _, v := range values {
			total += len(schema.CubeText(v))
		}
		if isPadded(2*total/len(values), t.Size) {
			return 1
		}
	}
	return valuesPerChunk(t, len(values))
}

// shuffleSize returns the element size with which to encode a chunk of count
// values. Shuffling one value changes nothing, and is slow if it is a long text.
func shuffleSize(t element.Type, count int) int {
	if count == 1 {
		return 1
	}
	return t.Size
}

// variableType returns the first of int64, float64 and string that holds all
// values unchanged. Integers have no way to say that a value is absent.
func variableType(values []any) element.Type {
	fitIntegers, fitFloats := true, true
	for _, v := range values {
		switch v := v.(type) {
		case int64:
			fitFloats = fitFloats && attr.Equal(v, float64(v))
		case nil, float64:
			fitIntegers = false
		default:
			return textType(values)
		}
	}
	switch {
	case fitIntegers && len(values) > 0:
		return element.Int64
	case fitFloats:
		return element.Float64
	}
	return textType(values)
}

func textType(values []any) element.Type {
	t := element.Type{Class: element.String, Size: 1}
	for _, v := range values {
		t.Size = max(t.Size, len(schema.CubeText(v)))
	}
	return t
}

// encodeValue writes v, which may be nil, into the zeroed dst as an element of type t.
func encodeValue(dst []byte, t element.Type, v any) {
	switch t.Class {
	case element.String:
		copy(dst, schema.CubeText(v))
	case element.Int:
		integer, _ := v.(int64)
		binary.LittleEndian.PutUint64(dst, uint64(integer))
	default:
		binary.LittleEndian.PutUint64(dst, math.Float64bits(asFloat(v)))
	}
}

func asFloat(v any) float64 {
	switch v := v.(type) {
	case int64:
		return float64(v)
	case float64:
		return v
	}
	return math.NaN()
}

// decodeValue is the opposite of encodeValue.
func decodeValue(src []byte, t element.Type) any {
	var value any
	switch t.Class {
	case element.Int:
		value = int64(binary.LittleEndian.Uint64(src))
	case element.Float:
		value = math.Float64frombits(binary.LittleEndian.Uint64(src))
	default:
		text, _, _ := bytes.Cut(src, []byte{0})
		value = string(text)
	}
	if IsBlank(value) {
		return nil
	}
	return value
}

// variableReader reads one variable, a chunk at a time.
type variableReader struct {
	*h5.Dataset
	step     int  // values in a window
	useCodec bool // each window is a chunk that our codec may decode

	mu      sync.Mutex
	first   int // the index of the first value in window
	window  []byte
	damage  error // of that window
	packed  []byte
	decoder codec.Decoder
	padder  padder
}

// largestWindow bounds the memory for a variable that another program chunked.
const largestWindow = 32 << 20

func newVariableReader(d *h5.Dataset, mayUseCodec bool) *variableReader {
	v := &variableReader{Dataset: d, step: valuesPerChunk(d.Type, d.Shape[0])}
	if d.Chunk != nil && (d.Chunk[0] == 1 || d.Chunk[0] <= largestWindow/d.Type.Size) {
		v.step = d.Chunk[0]
		v.useCodec = mayUseCodec && d.Standard && !d.Unshuffled
	}
	return v
}

// get returns the value for a layer, counted from 1, or nil if that has none.
func (v *variableReader) get(layer int) (any, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	i := layer - 1
	first := i - i%v.step
	if len(v.window) == 0 || first != v.first {
		if text, ok := v.decodePadded(i); ok {
			return decodeValue([]byte(text), v.Type), nil
		}
		v.damage = nil
		if err := v.load(first); h5.IsDamage(err) {
			v.damage = fmt.Errorf("/%s: %w", v.Name, err)
		} else if err != nil {
			v.window = v.window[:0]
			return nil, fmt.Errorf("/%s: %w", v.Name, err)
		}
	}
	if v.damage != nil {
		return nil, v.damage
	}
	size := v.Type.Size
	return decodeValue(v.window[(i-first)*size:][:size], v.Type), nil
}

// getFromLibrary is get for a chunk that may never have been written, for which libhdf5 gives zeros.
func (v *variableReader) getFromLibrary(layer int) (any, error) {
	value := make([]byte, v.Type.Size)
	if err := v.Values.Read([]int{layer - 1}, []int{1}, value); err != nil {
		return nil, fmt.Errorf("/%s: %w", v.Name, err)
	}
	return decodeValue(value, v.Type), nil
}

// decodePadded is the fast way to a short text in a wide variable.
func (v *variableReader) decodePadded(i int) (text string, ok bool) {
	if !v.useCodec || v.step > 1 || !isPadded(0, v.Type.Size) {
		return "", false
	}
	v.packed = slices.Grow(v.packed[:0], v.Type.Size/4)
	chunk, err := v.Values.Chunk(v.packed, i)
	if err != nil {
		return "", false
	}
	return v.padder.decode(chunk, v.Type.Size)
}

func (v *variableReader) load(first int) error {
	v.first = first
	size := v.step * v.Type.Size
	v.window = slices.Grow(v.window[:0], size)[:size]
	if v.useCodec {
		return v.decodeChunk(first / v.step)
	}
	count := min(v.step, v.Shape[0]-first)
	return v.Values.Read([]int{first}, []int{count}, v.window[:count*v.Type.Size])
}

// decodeChunk fills the window. A chunk that it cannot read is not left to libhdf5,
// which takes one that a damaged index has lost for zeros.
func (v *variableReader) decodeChunk(k int) error {
	v.packed = slices.Grow(v.packed[:0], len(v.window)/4)
	chunk, err := v.Values.Chunk(v.packed, k)
	if err != nil {
		return err
	}
	if err := v.decoder.Decode(v.window, chunk, shuffleSize(v.Type, v.step)); err != nil {
		return h5.Damagef("chunk %d does not decompress: %w", k, err)
	}
	return nil
}
