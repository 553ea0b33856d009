package cube

import (
	"bytes"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"testing"
)

func TestPaddedChunksAreZlibStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var writer, reader padder
	for range 100 {
		size := 16*zeroUnit + random.IntN(1<<random.IntN(21))
		value := make([]byte, size)
		length := random.IntN(1+size/4) >> random.IntN(12)
		for i := range length {
			value[i] = byte(1 + random.IntN(1+i%255))
		}
		chunk := writer.encode(string(value[:length]), size)

		stream, err := zlib.NewReader(bytes.NewReader(chunk))
		if err != nil {
			t.Fatal(err)
		}
		if plain, err := io.ReadAll(stream); err != nil || !bytes.Equal(plain, value) {
			t.Fatalf("zlib reads %d bytes for a text of %d in %d: %v", len(plain), length, size, err)
		}
		if text, ok := reader.decode(chunk, size); !ok || text != string(value[:length]) {
			t.Fatalf("a text of %d in %d comes back with %d bytes, or is declined", length, size, len(text))
		}

		damaged := bytes.Clone(chunk)
		damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
		if _, ok := reader.decode(damaged, size); ok {
			t.Fatalf("a damaged chunk for a text of %d in %d is accepted", length, size)
		}
	}
}
