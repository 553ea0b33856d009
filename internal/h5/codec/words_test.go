package codec

import (
	"bytes"
	"hash/adler32"
	"math/rand/v2"
	"testing"
)

func TestWordsAgreeWithBytes(t *testing.T) {
	r := rand.NewChaCha8([32]byte{1})
	for size := 0; size < 300_000; size = size*5/4 + 1 {
		noise := make([]byte, size)
		_, _ = r.Read(noise) // It cannot fail.
		for _, data := range [][]byte{noise, bytes.Repeat([]byte{0xff}, size)} {
			if got, want := adlerWords(data), adler32.Checksum(data); got != want {
				t.Fatalf("%d bytes sum to %x, want %x", size, got, want)
			}
		}
		elemSize := 7 + size%13
		count := size / elemSize
		shuffled, back := make([]byte, size), make([]byte, size)
		done := shuffleWords(shuffled, noise, elemSize)
		for i, b := range noise[:done*elemSize] {
			if shuffled[i%elemSize*count+i/elemSize] != b {
				t.Fatalf("byte %d of %d elements of %d bytes is misplaced", i, count, elemSize)
			}
		}
		isComplete := elemSize < wordSize || count-done < wordSize
		if !isComplete || unshuffleWords(back, shuffled, elemSize) != done || !bytes.Equal(back[:done*elemSize], noise[:done*elemSize]) {
			t.Fatalf("%d elements of %d bytes do not come back", count, elemSize)
		}
	}
}
