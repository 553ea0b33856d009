package split

import (
	"math/rand/v2"
	"testing"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

func randomText(r *rand.Rand) string {
	pieces := []string{
		"a", "e", "x", "p", "D", "i", "j", "m", "I", "inf", "nan", "NA", "Fe", "é", "\xe9", "0", "1", "25", "2018-10-14", "0x",
		"-", "+", ".", ":", "/", "_", "#", ";", ",", " ", "(", "*",
	}
	text := ""
	for range 1 + r.IntN(4) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func TestPlainTextsAreSingleFieldsAndNoNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var s Splitter
	s.Configure(Options{})
	plain := 0
	for range 30_000 {
		text := randomText(r)
		d := Dialect{[]byte{Blanks, ',', '\t'}[r.IntN(3)], literal.Point}
		if text[0] == ' ' || text[len(text)-1] == ' ' || !s.IsPlainText([]byte(text), 2, d) {
			continue
		}
		plain++
		separator := string(rune(d.Separator))
		s.Split([]byte("1.5"+separator+"+2.5"+separator+text+separator+"3"), d)
		if len(s.Fields) != 4 {
			t.Fatalf("a row with %q has %d fields", text, len(s.Fields))
		}
		f := &s.Fields[2]
		if string(s.Text(f)) != text || f.Class == Finite || f.Class == Complex || f.Class.IsFlaw() || f.Class == Word && IsDecorated(s.Text(f)) {
			t.Fatalf("%q is read as %q, of class %d", text, s.Text(f), f.Class)
		}
	}
	if plain < 3000 {
		t.Errorf("only %d texts are plain", plain)
	}
}
