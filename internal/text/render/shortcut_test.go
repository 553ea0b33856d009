package render

import (
	"math"
	"testing"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

func TestShortcutsAgreeWithTheSpeller(t *testing.T) {
	values := append(awkwardValues(), math.NaN(), math.Inf(1), 0.5, 1.5, 0.99999949, 0.99999951, 99999999.5, 0.000099999996)
	var s speller
	for _, verb := range []textformat.Verb{textformat.General, textformat.Fixed, textformat.Integer} {
		for digits := range wordDigits + 1 {
			c := column{kind: parse.Float64, span: &textformat.Span{Value: textformat.Value{Verb: verb, Digits: digits}}}
			short := s.shortcutFor(&c)
			if short == nil {
				continue
			}
			taken := 0
			for i, x := range values {
				x *= float64(1 - i%2*2)
				got, ok := short([]byte("x="), x, digits)
				want := []byte("x=")
				if ok {
					want, _ = s.appendField(want, floats("", 1, x).Data, &c)
					taken++
				}
				if string(got) != string(want) {
					t.Fatalf("%x as %%.%d%c: got %s, want %s", x, digits, verb, got, want)
				}
			}
			if taken < len(values)/10 {
				t.Errorf("%%.%d%c: the shortcut took only %d of %d values", digits, verb, taken, len(values))
			}
		}
	}
}
