package lines

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// If it did, looking at each line of a long header would take quadratic time.
func TestSeekDoesNotRepeatTheSearchForAnLF(t *testing.T) {
	text := []byte(strings.Repeat("line\r", 10))
	var r Reader
	r.Open(text, nil)
	r.Next()
	second := r.Position
	r.Next()
	r.Seek(second)
	if r.nextLF != len(text) {
		t.Errorf("the next LF is expected at %d of %d bytes", r.nextLF, len(text))
	}
}

func TestSeekGivesTheSameLinesAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	var lines []string
	var starts []Position
	for i := range 200 {
		starts = append(starts, Position{Offset: text.Len(), Line: i})
		lines = append(lines, strings.Repeat("x", 1+random.IntN(5)))
		text.WriteString(lines[i] + [...]string{"\r", "\r", "\r", "\n", "\r\n"}[random.IntN(5)])
	}
	var r Reader
	r.Open([]byte(text.String()), nil)
	for range 5000 {
		i := random.IntN(len(lines))
		r.Seek(starts[i])
		if line, _ := r.Next(); string(line) != lines[i] {
			t.Fatalf("line %d is %q, want %q", i+1, line, lines[i])
		}
	}
}
