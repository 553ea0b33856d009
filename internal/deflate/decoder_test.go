package deflate

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/flate"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// randomData returns up to size bytes of digits, noise, skewed bytes, and
// repeats of every length and distance.
func randomData(rng *rand.Rand, size int) []byte {
	var data []byte
	const digits, repeat, skewed = 0, 1, 2 // and else noise
	allowed := 1 + rng.IntN(15)            // a bit for each of these natures
	size = rng.IntN(size)
	for len(data) < size {
		n := 1 + rng.IntN(1<<rng.IntN(11))
		nature := rng.IntN(4)
		switch {
		case allowed>>nature&1 == 0:
			continue
		case nature == digits:
			data = append(data, workload.Text(workload.Styles[allowed%6], rng.Uint64(), 1+n/64)...)
		case nature == repeat && len(data) > 0:
			dist := 1 + rng.IntN(min(len(data), 1<<rng.IntN(16)))
			for range n {
				data = append(data, data[len(data)-dist])
			}
		case nature == skewed:
			for range n {
				data = append(data, byte(rng.ExpFloat64()*float64(allowed)/4))
			}
		default:
			for range n {
				data = append(data, byte(rng.Uint32()))
			}
		}
	}
	return data[:size]
}

func compress(t testing.TB, data []byte, level int) []byte {
	var stream bytes.Buffer
	w, err := flate.NewWriter(&stream, level)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return stream.Bytes()
}

// eachPath runs f with the fast loops off, and on if this CPU has them.
func eachPath(f func()) {
	available := Accelerated
	defer func() { Accelerated = available }()
	for _, on := range []bool{false, available} {
		Accelerated = on
		f()
	}
}

// A rig decodes in guarded memory, with a window that has to slide.
type rig struct {
	d       Decoder
	in, out []byte
}

func newRig(t testing.TB) *rig {
	return &rig{in: guarded(t, 1<<20), out: guarded(t, WindowSize+4096)}
}

// inflate feeds stream piece bytes at a time. It returns the data, how much of
// the stream was used, and the error that ended it.
func (r *rig) inflate(stream []byte, piece int) (data []byte, used int, err error) {
	r.d.Reset()
	for pos, fed := 0, 0; len(data) < 1<<24; {
		in := r.in[len(r.in)-(fed-used):]
		copy(in, stream[used:fed])
		end, n, err := r.d.Inflate(r.out, pos, in)
		data = append(data, r.out[pos:end]...)
		pos = end
		used += n
		switch {
		case err == nil:
			pos = copy(r.out, r.out[end-WindowSize:end])
		case err == io.ErrUnexpectedEOF && fed-used >= 1<<10:
			panic("a kilobyte is not enough to get on")
		case err == io.ErrUnexpectedEOF && fed < len(stream):
			fed = min(fed+piece, len(stream))
		default:
			return data, used, err
		}
	}
	return data, used, nil
}

func TestInflateInAnyPieces(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	r := newRig(t)
	for i := range 200 {
		want := randomData(rng, 1<<(1+i%18))
		stream := compress(t, want, i%12-2)
		piece := 1 + rng.IntN(1<<rng.IntN(18))
		eachPath(func() {
			got, used, err := r.inflate(append(stream, "trailer"...), piece)
			if err != io.EOF || used != len(stream) || !bytes.Equal(got, want) {
				t.Fatalf("case %d: %d of %d bytes from %d of %d, %v", i, len(got), len(want), used, len(stream), err)
			}
		})
	}
}

// oddStreams returns blocks with codes that few compressors would make, valid
// or not. Random bits follow each header.
func oddStreams(rng *rand.Rand) (streams [][]byte) {
	randomCode := func(lengths []uint8) {
		counts := make([]uint32, len(lengths))
		for range rng.IntN(1 << rng.IntN(10)) {
			counts[rng.IntN(len(counts))] = 1 << rng.IntN(20)
		}
		if len(counts) > endOfBlock && rng.IntN(20) > 0 {
			counts[endOfBlock] = 1
		}
		clear(lengths)
		codeLengths(lengths, counts, maxCodeBits)
		if rng.IntN(20) == 0 {
			lengths[rng.IntN(len(lengths))] = uint8(rng.IntN(16))
		}
	}
	for i := range 1500 {
		var w Writer
		w.Stored(nil, false)
		w.Repeat(randomData(rng, 50), 0, 1, false)
		if i%3 > 0 { // so that every distance is valid
			w.Repeat([]byte("0123456789abc"), WindowSize, 13, false)
		}
		if i%10 == 0 {
			w.startBlock(fixedBlock, true)
		} else {
			b := blockPlan{litLens: firstLength + rng.IntN(numLitLen-endOfBlock), dists: 1 + rng.IntN(numDist)}
			randomCode(b.lengths[:b.litLens])
			randomCode(b.lengths[b.litLens : b.litLens+b.dists])
			b.planHeader()
			w.startBlock(dynamicBlock, true)
			b.writeHeader(&w.bitWriter, &w.dist)
		}
		for range rng.IntN(300) {
			w.put(rng.Uint64()>>8, 56)
		}
		streams = append(streams, w.Finish())
	}
	return streams
}

// Real zlib judges odd, cut and damaged streams: which are valid, and how much
// of a cut one can be decoded.
func TestSameVerdictAsZlib(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	streams := oddStreams(rng)
	for i := range 60 {
		stream := compress(t, randomData(rng, 4000), i%12-2)
		for range 30 {
			flipped := bytes.Clone(stream)
			flipped[rng.IntN(min(len(stream), 1<<rng.IntN(12)))] ^= 1 << rng.IntN(8)
			streams = append(streams, flipped, stream[:rng.IntN(len(stream))])
		}
	}
	var list strings.Builder
	for _, stream := range streams {
		list.WriteString(hex.EncodeToString(stream) + "\n")
	}
	path := filepath.Join(t.TempDir(), "streams")
	if err := os.WriteFile(path, []byte(list.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	verdicts := strings.Split(testenv.Python(t, "", `
import zlib
for line in open(sys.argv[1]):
    d = zlib.decompressobj(-15)
    try:
        data = d.decompress(bytes.fromhex(line.strip()))
        print("whole" if d.eof else "cut", len(data), zlib.crc32(data), len(d.unused_data))
    except zlib.error:
        print("corrupt")
`, path), "\n")

	r := newRig(t)
	seen := map[error]int{}
	for i, stream := range streams {
		eachPath(func() {
			data, used, err := r.inflate(stream, len(stream))
			got := map[error]string{
				io.EOF:              fmt.Sprint("whole ", len(data), crc32.ChecksumIEEE(data), len(stream)-used),
				io.ErrUnexpectedEOF: fmt.Sprint("cut ", len(data), crc32.ChecksumIEEE(data), 0),
				ErrCorrupt:          "corrupt",
			}[err]
			seen[err]++
			if got != verdicts[i] {
				t.Errorf("stream %d: %s, but zlib says %s", i, got, verdicts[i])
			}
		})
	}
	if min(seen[io.EOF], seen[io.ErrUnexpectedEOF], seen[ErrCorrupt]) < 500 {
		t.Errorf("the streams are too much alike: %v", seen)
	}
}

func FuzzInflate(f *testing.F) {
	rng := rand.New(rand.NewPCG(5, 6))
	for i, stream := range oddStreams(rng)[:24] {
		f.Add(stream, uint16(1000))
		f.Add(compress(f, randomData(rng, 3000), i%12-2), uint16(i))
	}
	r := newRig(f)
	f.Fuzz(func(t *testing.T, stream []byte, piece uint16) {
		if len(stream) > 1<<13 {
			t.Skip("it could inflate to more than the rig takes")
		}
		want, twinErr := io.ReadAll(flate.NewReader(bytes.NewReader(stream)))
		eachPath(func() {
			got, _, err := r.inflate(stream, 1+int(piece))
			agrees := twinErr != nil // for a corrupt stream
			switch err {
			case io.EOF:
				agrees = twinErr == nil && bytes.Equal(got, want)
			case nil, io.ErrUnexpectedEOF:
				agrees = twinErr != nil && bytes.HasPrefix(got, want)
			}
			if !agrees {
				t.Fatalf("%d bytes and %v, but the twin gives %d and %v", len(got), err, len(want), twinErr)
			}
		})
	})
}
