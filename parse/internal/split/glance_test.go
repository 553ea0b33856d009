package split

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestCountPlainFieldsAgreesWithFields(t *testing.T) {
	const plain = "0123456789+-.eE \t    "
	doubtful := regexp.MustCompile(`[0-9.][-+]|[-+eE]([ \t]|$)|(^|[^0-9.])[eE]`)
	random := rand.New(rand.NewPCG(2, 2))
	for range 50_000 {
		line := make([]byte, random.IntN(30))
		for i := range line {
			line[i] = plain[random.IntN(len(plain))]
			if random.IntN(40) == 0 {
				line[i] = byte(random.Uint32())
			}
		}
		want := len(bytes.Fields(line))
		if len(bytes.Trim(line, plain)) > 0 || doubtful.Match(line) {
			want = 0
		}
		if got := CountPlainFields(line); got != want {
			t.Fatalf("%q: got %d, want %d", line, got, want)
		}
	}
}
