package codec

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
)

// metadata is what a dataset takes in a file beside its chunk.
const metadata = 900

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var used Encoder
	var d Decoder
	for i := range 650 {
		s := randomSample(rng)
		if i >= 500 {
			s = paddedSample(rng)
		}
		used.Level = []int{DefaultLevel, DefaultLevel, rng.IntN(10)}[i%3]
		want := (&Encoder{Level: used.Level}).Encode([]byte("kept"), s.raw, s.elemSize)
		chunk := want[len("kept"):]

		r, err := zlib.NewReader(bytes.NewReader(chunk))
		if err != nil {
			t.Fatalf("sample %d: %v", i, err)
		}
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, plainShuffle(s.raw, s.elemSize)) {
			t.Fatalf("sample %d: compress/zlib reads something else (%v)", i, err)
		}
		eachPath(func() {
			if got := used.Encode([]byte("kept"), s.raw, s.elemSize); !bytes.Equal(got, want) || string(got[:4]) != "kept" {
				t.Fatalf("sample %d: the chunk depends on the encoder's past or on the CPU", i)
			}
			got := make([]byte, len(s.raw))
			if err := d.Decode(got, chunk, s.elemSize); err != nil || !bytes.Equal(got, s.raw) {
				t.Fatalf("sample %d: Decode gives something else (%v)", i, err)
			}
		})
	}
}

// Real zlib reads our chunks, and we read its own, made in every way it has.
// Nor are ours much larger than those of h5py's default level.
func TestAgainstZlib(t *testing.T) {
	samples := compressible()
	compared := len(samples)
	rng := rand.New(rand.NewPCG(5, 6))
	for range 150 {
		samples = append(samples, randomSample(rng))
	}
	dir := t.TempDir()
	e := Encoder{Level: DefaultLevel}
	var ours []int
	for i, s := range samples {
		chunk := e.Encode(nil, s.raw, s.elemSize)
		ours = append(ours, len(chunk))
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), chunk, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	theirs := strings.Fields(testenv.Python(t, dir, `
import zlib
for i in range(int(sys.argv[1])):
    d = zlib.decompressobj()
    data = d.decompress(open(str(i), "rb").read())
    assert d.eof and not d.unused_data
    print(len(zlib.compress(data, 4)))
    c = zlib.compressobj(i % 8, zlib.DEFLATED, 9 + i % 7, 1 + i % 9, i % 5)
    open(str(i), "wb").write(c.compress(data[:77]) + c.flush(i % 4) + c.compress(data[77:]) + c.flush())
`, strconv.Itoa(len(samples))))

	var d Decoder
	for i, s := range samples {
		chunk, err := os.ReadFile(filepath.Join(dir, strconv.Itoa(i)))
		if err != nil {
			t.Fatal(err)
		}
		eachPath(func() {
			got := make([]byte, len(s.raw))
			if err := d.Decode(got, chunk, s.elemSize); err != nil || !bytes.Equal(got, s.raw) {
				t.Errorf("sample %d (%s) changed on its way through zlib (%v)", i, s.name, err)
			}
		})
		if i >= compared {
			continue
		}
		size, _ := strconv.Atoi(theirs[i])
		t.Logf("%-30s %7d bytes, zlib %7d", s.name, ours[i], size)
		if ours[i] > size*5/4+metadata/3 {
			t.Errorf("%s: %d bytes, where zlib needs %d", s.name, ours[i], size)
		}
	}
}

// meanSize returns the size of a workload's chunks, whose values change may round.
func meanSize(t *testing.T, level int, style string, change func(float64) float64) int {
	const files = 10
	e := Encoder{Level: level}
	total := 0
	for seed := range uint64(files) {
		raw := workloadValues(t, style, seed)
		for rest := raw; change != nil && len(rest) > 0; rest = rest[8:] {
			v := change(math.Float64frombits(binary.LittleEndian.Uint64(rest)))
			binary.LittleEndian.PutUint64(rest, math.Float64bits(v))
		}
		total += len(e.Encode(nil, raw, 8))
	}
	return total / files
}

func TestSmallerThanTheRecipe(t *testing.T) {
	for style, recipe := range map[string]int{"savetxt": 46200, "fortran": 46200, "general": 46100, "fixed": 46200, "integer": 14500} {
		if got := meanSize(t, DefaultLevel, style, nil) + metadata; got > recipe {
			t.Errorf("%s: %d bytes a file, where h5py needs %d", style, got, recipe)
		} else {
			t.Log(style, got)
		}
	}
}

// The search for matches takes ten times as long, and would gain little here.
func TestWorkloadsAreNotSearched(t *testing.T) {
	for _, style := range []string{"general", "integer"} {
		searched := 0
		for seed := range uint64(100) {
			var p plan
			p.make(plainShuffle(workloadValues(t, style, seed), 8), 8)
			if p.isRepetitive() {
				searched++
			}
		}
		if searched > 1 {
			t.Errorf("%s: %d tables in 100 are searched", style, searched)
		}
	}
}

func TestRoundedIsSmallerThanTarGz(t *testing.T) {
	significant := func(bits int) func(float64) float64 {
		return func(v float64) float64 {
			fraction, exponent := math.Frexp(v)
			return math.Ldexp(math.Round(math.Ldexp(fraction, bits)), exponent-bits)
		}
	}
	for _, c := range []struct {
		style string
		round func(float64) float64
		tarGz int
	}{
		{"general", significant(21), 21800},
		{"fortran", significant(28), 30900},
		{"fixed", func(v float64) float64 { return math.Round(v*(1<<20)) / (1 << 20) }, 26500},
	} {
		if got := meanSize(t, DefaultLevel, c.style, c.round) + metadata; got >= c.tarGz {
			t.Errorf("%s: %d bytes a file, where tar.gz needs %d", c.style, got, c.tarGz)
		} else {
			t.Log(c.style, got)
		}
	}
}

func TestHigherLevelsGiveSmallerChunks(t *testing.T) {
	for _, style := range []string{"fixed", "integer"} {
		var sizes []int
		for level := range 10 {
			sizes = append(sizes, meanSize(t, level, style, nil))
			if level > 0 && sizes[level] > sizes[level-1] {
				t.Errorf("%s: level %d is worse than the one below", style, level)
			}
		}
		t.Log(style, sizes)
		if sizes[0] <= 1024*6*8 || sizes[4] >= sizes[1] || sizes[9] >= sizes[4] {
			t.Errorf("%s: the levels make no difference", style)
		}
	}
}

func TestPaddingCostsNextToNothing(t *testing.T) {
	for _, level := range []int{DefaultLevel, 4} {
		for _, count := range []int{1, 2, 25} {
			s := paddedTexts(count, 1<<20/count)
			chunk := (&Encoder{Level: level}).Encode(nil, s.raw, s.elemSize)
			if theirs := len(standardZlib(t, plainShuffle(s.raw, s.elemSize), 9)); len(chunk) > theirs+100 {
				t.Errorf("level %d, %s: %d bytes, where zlib needs %d", level, s.name, len(chunk), theirs)
			}
		}
	}
}

func TestRecurringValuesAreSmallerUnshuffled(t *testing.T) {
	raw := spinModel()
	e := Encoder{Level: 4}
	shuffled := len(e.Encode(nil, raw, 8))
	whole := len(e.Encode(nil, raw, 1))
	if theirs := len(standardZlib(t, raw, 4)); whole > shuffled*3/4 || whole > theirs {
		t.Errorf("%d bytes, but %d shuffled and %d by zlib", whole, shuffled, theirs)
	}
}

func TestNoAllocationOnceWarm(t *testing.T) {
	samples := append(compressible()[3:6], sample{"floats", workloadValues(t, "fixed", 1), 8},
		sample{"integers", workloadValues(t, "integer", 1), 8}, sample{"tiny", make([]byte, 48), 8}, paddedTexts(2, 1<<16))
	for _, level := range []int{0, DefaultLevel, 5, 9} {
		e := Encoder{Level: level}
		var d Decoder
		for _, s := range samples {
			var chunk []byte
			back := make([]byte, len(s.raw))
			eachPath(func() {
				run := func() {
					chunk = e.Encode(chunk[:0], s.raw, s.elemSize)
					if err := d.Decode(back, chunk, s.elemSize); err != nil {
						t.Fatal(err)
					}
				}
				run()
				if n := testing.AllocsPerRun(2, run); n != 0 {
					t.Errorf("level %d, %s: %v allocations", level, s.name, n)
				}
			})
		}
	}
}

func TestAdler(t *testing.T) {
	full := bytes.Repeat([]byte{0xff}, 1<<20) // the largest sums
	mixed := floats(2000, 1, func(r, _ int) float64 { return math.Sqrt(float64(r)) })
	for _, n := range []int{0, 1, 31, 32, 33, 5535, 5536, 5537, 5568, 11073, 1 << 20} {
		for _, data := range [][]byte{full[:n], mixed[1:min(n+1, len(mixed))]} {
			if got, want := adler(data), adler32.Checksum(data); got != want {
				t.Errorf("%d bytes: %#x, want %#x", len(data), got, want)
			}
		}
	}
}

func TestContains(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 20000 {
		data := make([]byte, 25+rng.IntN(300))
		n := 4 + rng.IntN(22)
		for i := range data {
			data[i] = byte(rng.IntN(2 + 12/n))
		}
		haystack, needle := data[n:], data[:n]
		if got := contains(haystack, needle); got != bytes.Contains(haystack, needle) {
			t.Fatalf("contains(%v, %v) = %v", haystack, needle, got)
		}
	}
}

func TestEntropy(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	data := make([]byte, 6144)
	for bits := range 9 {
		for i := range data {
			data[i] = byte(rng.IntN(1 << bits))
		}
		if got := float64(entropy(data)) / oneBit; math.Abs(got-float64(bits)) > 0.3 {
			t.Errorf("%d random bits a byte are estimated as %.2f", bits, got)
		}
	}
}

func Example() {
	raw := floats(1000, 2, func(row, _ int) float64 { return float64(row) })
	e := Encoder{Level: DefaultLevel}
	chunk := e.Encode(nil, raw, 8)

	var d Decoder
	back := make([]byte, len(raw))
	fmt.Println(d.Decode(back, chunk, 8), bytes.Equal(back, raw), len(chunk) < len(raw)/4)
	// Output: <nil> true true
}
