package split

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

func TestSkimAgreesWithSplit(t *testing.T) {
	pieces := []string{
		" ", " ", " ", " ", "\t", "\r", "1", "1", "0", "25", "0.5", "0.5", "-", "+", ".", ",", "e", "E+", "e-07", "e+999",
		"#", "*", "i", "nan", strings.Repeat("9", 400),
	}
	options := []Options{{}, {}, {Missing: []string{"-1"}}, {Missing: []string{"nan"}}, {Comments: []string{"--"}}, {Comments: []string{"25"}}}
	dialects := []Dialect{{Blanks, literal.Point}, {Blanks, literal.AnyMark}, {Blanks, literal.Comma}, {',', literal.Point}, {'\t', literal.Point}}
	random := rand.New(rand.NewPCG(1, 1))
	var s Splitter
	skimmed := 0
	for range 200_000 {
		var line []byte
		for range 1 + random.IntN(8) {
			line = append(line, pieces[random.IntN(len(pieces))]...)
		}
		s.Configure(options[random.IntN(len(options))])
		d := dialects[random.IntN(len(dialects))]
		numbers, floats := s.Skim(line, d)
		if numbers == 0 {
			continue
		}
		skimmed++
		s.Split(line, d)
		var splitFloats uint64
		for i := range s.Fields {
			if role, _ := Undecided.Next(&s.Fields[i]); role != Numeric {
				t.Fatalf("%q: field %d is no number", line, i)
			}
			if s.Fields[i].Traits.Has(literal.Float) {
				splitFloats |= 1 << i
			}
		}
		if len(s.Fields) != numbers || splitFloats != floats {
			t.Fatalf("%q: Skim gives %d, %v, and Split %d, %v", line, numbers, floats, len(s.Fields), splitFloats)
		}
	}
	if skimmed < 1000 {
		t.Errorf("only %d lines could be skimmed", skimmed)
	}
}
