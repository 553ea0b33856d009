package codec

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/deflate"
)

var timedStyles = []string{"savetxt", "fortran", "general", "fixed", "integer"}

// workloadValues returns a 1024x6 table of a workload, as the writer sees it.
func workloadValues(t testing.TB, style string, seed uint64) []byte {
	var raw []byte
	for _, field := range strings.Fields(string(workload.Text(style, seed, 1024))) {
		v, err := strconv.ParseFloat(field, 64)
		if err != nil {
			t.Fatal(err)
		}
		bits := math.Float64bits(v)
		if style == "integer" {
			bits = uint64(int64(v))
		}
		raw = binary.LittleEndian.AppendUint64(raw, bits)
	}
	return raw
}

type sample struct {
	name     string
	raw      []byte
	elemSize int
}

func floats(rows, columns int, value func(row, column int) float64) (raw []byte) {
	for i := range rows * columns {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(value(i/columns, i%columns)))
	}
	return raw
}

// compressible returns tables that are as repetitive as real results can be.
func compressible() []sample {
	rng := rand.New(rand.NewPCG(1, 2))
	pool := make([]float64, 1<<16)
	for i := range pool {
		pool[i] = rng.NormFloat64()
	}
	noise := func() float64 { return rng.NormFloat64() }
	when := func(cond bool, a, b float64) float64 {
		if cond {
			return a
		}
		return b
	}
	pick := 0
	var samples []sample
	for _, s := range []struct {
		name  string
		value func(r, c int) float64
	}{
		{"zeros", func(_, _ int) float64 { return 0 }},
		{"one row", func(_, c int) float64 { return pool[c] }},
		{"one constant column", func(_, c int) float64 { return when(c == 0, pool[c], noise()) }},
		{"three constant columns", func(_, c int) float64 { return when(c < 3, pool[c], noise()) }},
		{"five constant columns", func(_, c int) float64 { return when(c < 5, pool[c], noise()) }},
		{"each row twice", func(r, c int) float64 { return pool[(r/2*6+c)%len(pool)] }},
		{"period of 300 rows", func(r, c int) float64 { return pool[r%300*6+c] }},
		{"period of 512 rows", func(r, c int) float64 { return pool[r%512*6+c] }},
		{"rows from a pool", func(_, c int) float64 {
			if c == 0 {
				pick = rng.IntN(100)
			}
			return pool[pick*6+c]
		}},
		{"converges halfway", func(r, c int) float64 { return when(r%1024 > 512, pool[c], noise()) }},
		{"twenty values", func(_, _ int) float64 { return pool[rng.IntN(20)] }},
		{"spins", func(_, _ int) float64 { return when(noise() > 0, 1, -1) }},
		{"sparse", func(_, _ int) float64 { return when(rng.IntN(20) == 0, noise(), 0) }},
		{"counting", func(r, c int) float64 { return float64(r*6 + c) }},
		{"grid", func(r, c int) float64 { return float64(r>>(2*c)%32) / 10 }},
		{"one decimal", func(_, _ int) float64 { return math.Round(noise()*100) / 10 }},
		{"two decimals", func(_, _ int) float64 { return math.Round(noise()*100) / 100 }},
		{"smooth", func(r, c int) float64 { return math.Sin(float64(r*(c+1)) / 500) }},
		{"equal columns", func(r, _ int) float64 { return pool[r%len(pool)] }},
	} {
		for _, rows := range []int{100, 1024, 20000} {
			samples = append(samples, sample{s.name + "/" + strconv.Itoa(rows), floats(rows, 6, s.value), 8})
		}
	}
	return append(samples, sample{"text", workload.Text("fixed", 1, 1024), 1})
}

// randomSample draws a size, an element size, and for each plane a nature.
func randomSample(rng *rand.Rand) sample {
	elemSize := []int{1, 2, 3, 4, 8, 8, 8, 9, 16, 21, 100}[rng.IntN(11)]
	size := rng.IntN(1 << (1 + rng.IntN(18)))
	if rng.IntN(4) > 0 {
		size -= size % elemSize
	}
	raw := make([]byte, size)
	for p := range elemSize {
		const constant, duplicate, skewed, periodic = 0, 1, 2, 3 // and else noise
		nature := rng.IntN(6)
		level := 1 + rng.IntN(255)
		for i := p; i < size; i += elemSize {
			switch {
			case nature == constant:
				raw[i] = byte(level)
			case nature == duplicate && p > 0:
				raw[i] = raw[i-1-level%p]
			case nature == skewed:
				raw[i] = byte(rng.ExpFloat64() * float64(level) / 16)
			case nature == periodic && i >= level*elemSize && rng.IntN(level) > 0:
				raw[i] = raw[i-level*elemSize]
			default:
				raw[i] = byte(rng.Uint32())
			}
		}
	}
	return sample{"random", raw, elemSize}
}

// paddedSample draws zeros with a few stretches of other bytes, often at either end.
func paddedSample(rng *rand.Rand) sample {
	raw := make([]byte, longRun-10+rng.IntN(1<<rng.IntN(18)))
	for range rng.IntN(4) {
		length := 1 + rng.IntN(1<<rng.IntN(13))
		start := []int{0, len(raw) - length, rng.IntN(len(raw) - length)}[rng.IntN(3)]
		alphabet := 1 + rng.IntN(255)
		for i := range length {
			raw[start+i] = byte(1 + rng.IntN(alphabet))
		}
	}
	elemSize := []int{1, 1, len(raw), len(raw) / 2, len(raw) / 3, paddedText}[rng.IntN(6)]
	return sample{"padded", raw, elemSize}
}

// paddedTexts returns a chunk of a cube's headers, next to one that is size bytes long.
func paddedTexts(count, size int) sample {
	raw := make([]byte, count*size)
	for i := range count {
		copy(raw[i*size:], "# time energy magnetization, seed = "+strconv.Itoa(i))
	}
	return sample{strconv.Itoa(count) + " padded texts", raw, size}
}

// spinModel returns observables of a hundred spins, which can take only so many values.
func spinModel() []byte {
	rng := rand.New(rand.NewPCG(1, 2))
	var energy, magnetization float64
	return floats(1024, 5, func(row, column int) float64 {
		if column == 0 {
			energy = math.Round(-36+4*rng.NormFloat64()) / 25
			magnetization = math.Round(35+8*rng.NormFloat64()) / 50
		}
		return [...]float64{float64(row), energy, magnetization, energy * energy, magnetization * magnetization}[column]
	})
}

// plainShuffle is the definition of HDF5's filter.
func plainShuffle(raw []byte, elemSize int) []byte {
	out := bytes.Clone(raw)
	n := len(raw) / elemSize
	for i, b := range raw[:n*elemSize] {
		out[i%elemSize*n+i/elemSize] = b
	}
	return out
}

func standardZlib(t testing.TB, data []byte, level int) []byte {
	var out bytes.Buffer
	w, err := zlib.NewWriterLevel(&out, level)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return out.Bytes()
}

// eachPath runs f with the fast paths off, and on if this CPU has them.
func eachPath(f func()) {
	available := deflate.Accelerated
	defer func() { deflate.Accelerated = available }()
	deflate.Accelerated = false
	f()
	if available {
		deflate.Accelerated = true
		f()
	}
}
