package deflate

import (
	"bytes"
	"compress/flate"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// writeRandomly appends to data and w one block of each kind in random order.
func writeRandomly(w *Writer, rng *rand.Rand) (data []byte) {
	for i, kind := range rng.Perm(5) {
		start := len(data)
		final := i == 4
		data = append(data, randomData(rng, 1<<(1+rng.IntN(18)))...)
		switch kind {
		case 0:
			w.Stored(data[start:], final)
		case 1:
			w.Literals(data[start:], final)
		case 2:
			w.Matches(data, start, 1<<rng.IntN(4), 1+rng.IntN(8), final)
		case 3:
			data = append(data, 'x')
			n := minMatch + rng.IntN(3*maxMatch)
			dist := 1 + rng.IntN(min(len(data), WindowSize))
			w.Repeat(data[start:], n, dist, final)
			for range n {
				data = append(data, data[len(data)-dist])
			}
		case 4:
			b := byte(rng.Uint32())
			n := maxMatch + 1 + rng.IntN(1<<rng.IntN(18))
			data = append(data[:start], bytes.Repeat([]byte{b}, n)...)
			w.Run(b, n, final)
		}
	}
	return data
}

func TestStandardLibraryReadsEveryBlock(t *testing.T) {
	var used Writer
	for seed := range uint64(150) {
		var fresh Writer
		want := writeRandomly(&fresh, rand.New(rand.NewPCG(seed, 0)))
		stream := fresh.Finish()
		if got, err := io.ReadAll(flate.NewReader(bytes.NewReader(stream))); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: other data (%v)", seed, err)
		}
		eachPath(func() {
			used.Reset(nil)
			writeRandomly(&used, rand.New(rand.NewPCG(seed, 0)))
			if !bytes.Equal(used.Finish(), stream) {
				t.Fatalf("seed %d: the stream depends on the writer's past or on the CPU", seed)
			}
		})
	}
}

// However little room dst has, the assembly writes only within it.
func TestWriterStaysInItsSlice(t *testing.T) {
	data := bytes.Repeat([]byte("aaaaaaab aac"), 40)
	memory := guarded(t, 1)
	var w Writer
	w.Literals(data, true)
	want := w.Finish()
	for room := range len(want) + 40 {
		w.Reset(memory[len(memory)-room:][:0])
		w.Literals(data, true)
		if !bytes.Equal(w.Finish(), want) {
			t.Fatalf("another stream with room for %d bytes", room)
		}
	}
}

func TestSpansHoldTheirValues(t *testing.T) {
	holds := func(s span, v int) bool { return uint(v-int(s.base)) < 1<<s.extra }
	for v := 1; v <= WindowSize; v++ {
		if !holds(distSpans[distSpan(v)], v) || minMatch <= v && v <= maxMatch && !holds(lengthSpans[lengthSpan(v)], v) {
			t.Fatalf("%d is not in its span", v)
		}
	}
}

// Fibonacci counts give the deepest tree there is.
func TestCodeLengthsKeepTheirLimit(t *testing.T) {
	counts := []uint32{1, 1}
	for len(counts) < 40 {
		counts = append(counts, counts[len(counts)-1]+counts[len(counts)-2])
		for _, limit := range []int{maxHeaderBits, maxTableBits, maxCodeBits} {
			lengths := make([]uint8, len(counts))
			codeLengths(lengths, counts, limit)
			valid := new(code).init(lengths)
			longest := int(lengths[0])
			if !valid || longest != min(limit, len(counts)-1) || slices.Contains(lengths, 0) {
				t.Fatalf("limit %d: lengths %v", limit, lengths)
			}
		}
	}
}
