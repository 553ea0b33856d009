package codec

import (
	"bytes"
	"compress/zlib"
	"io"
	"strings"
	"testing"
)

func TestDecodeSaysWhatIsWrong(t *testing.T) {
	raw := workloadValues(t, "integer", 1)
	good := (&Encoder{Level: DefaultLevel}).Encode(nil, raw, 8)
	with := func(i int, b ...byte) []byte {
		chunk := bytes.Clone(good)
		copy(chunk[i:], b)
		return chunk
	}
	var d Decoder
	for _, c := range []struct {
		chunk []byte
		size  int
		want  string
	}{
		{nil, len(raw), "cut short"},
		{good[:len(good)/2], len(raw), "cut short"},
		{good[:len(good)-1], len(raw), "cut short"},
		{with(1, 0x02), len(raw), "zlib header"},       // its check bits
		{with(0, 0x78, 0x20), len(raw), "zlib header"}, // a dictionary
		{with(0, 0x88, 0x1c), len(raw), "zlib header"}, // a 64 kB window
		{with(2, 0x07), len(raw), "invalid"},
		{with(100, ^good[100]), len(raw), "checksum"},
		{append(bytes.Clone(good), 0), len(raw), "after its end"},
		{good, len(raw) - 1, "more than the 49151 bytes"},
		{good, 0, "more than the 0 bytes"},
		{good, len(raw) + 1, "49152 bytes instead of 49153"},
	} {
		eachPath(func() {
			if err := d.Decode(make([]byte, c.size), c.chunk, 8); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

// checkAgainstStandard holds Decode to the verdict of compress/zlib.
func checkAgainstStandard(t *testing.T, d *Decoder, chunk []byte, size int) {
	in := bytes.NewReader(chunk)
	var want []byte
	r, err := zlib.NewReader(in)
	if err == nil {
		want, err = io.ReadAll(io.LimitReader(r, int64(size)+1))
	}
	sound := err == nil && len(want) == size && in.Len() == 0 && chunk[1]&0x20 == 0
	eachPath(func() {
		got := make([]byte, size)
		if err := d.Decode(got, chunk, 1); (err == nil) != sound || sound && !bytes.Equal(got, want) {
			t.Fatalf("Decode gives %v for %x; is it sound? %v", err, chunk, sound)
		}
	})
}

// seedChunks returns small chunks with every kind of block, all of size bytes.
func seedChunks(t testing.TB) (chunks [][]byte, size int) {
	raw := workloadValues(t, "integer", 1)[:300*8]
	for _, level := range []int{DefaultLevel, 9} {
		chunks = append(chunks, (&Encoder{Level: level}).Encode(nil, raw, 8), standardZlib(t, raw, level))
	}
	return chunks, len(raw)
}

func TestEveryCutAndFlip(t *testing.T) {
	chunks, size := seedChunks(t)
	var d Decoder
	for _, chunk := range chunks {
		for i := range chunk {
			checkAgainstStandard(t, &d, chunk[:i], size)
			chunk[i] ^= 1 << (i % 8)
			checkAgainstStandard(t, &d, chunk, size)
			chunk[i] ^= 1 << (i % 8)
		}
		checkAgainstStandard(t, &d, chunk, size)
	}
}

func FuzzDecode(f *testing.F) {
	chunks, size := seedChunks(f)
	for _, chunk := range chunks {
		f.Add(chunk, uint16(size))
	}
	var d Decoder
	f.Fuzz(func(t *testing.T, chunk []byte, size uint16) { checkAgainstStandard(t, &d, chunk, int(size)) })
}
