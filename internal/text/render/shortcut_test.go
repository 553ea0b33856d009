package render

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

func TestShortcutsAgreeWithTheSpeller(t *testing.T) {
	values := append(awkwardValues(), math.NaN(), math.Inf(1), 0, 0, 0.5, 1.5, 0.99999949, 0.99999951, 99999999.5, 0.000099999996)
	for digits := range maxScaledDigits + 1 {
		for _, v := range []textformat.Value{
			{Verb: textformat.General}, {Verb: textformat.Fixed}, {Verb: textformat.Integer},
			{Verb: textformat.Exponent}, {Verb: textformat.Exponent, Letter: 'D', Options: textformat.Scale0},
		} {
			v.Digits = digits
			checkShortcut(t, parse.Float64, v, values, math.Float64bits)
		}
	}
	checkShortcut(t, parse.Int64, textformat.Value{Verb: textformat.Integer}, values, func(x float64) uint64 { return uint64(int64(x)) })
}

func checkShortcut(t *testing.T, kind parse.Kind, v textformat.Value, values []float64, wordOf func(float64) uint64) {
	var s speller
	c := column{kind: kind, span: &textformat.Span{Value: v}}
	short := s.shortcutFor(&c)
	if short == nil {
		return
	}
	taken := 0
	for i, x := range values {
		word := wordOf(x * float64(1-i%2*2))
		var got room
		length := short(&got, word, &v)
		if length == 0 {
			continue
		}
		taken++
		if want, _ := s.appendField(nil, binary.LittleEndian.AppendUint64(nil, word), &c); string(got[:length]) != string(want) {
			t.Fatalf("%x as %%.%d%c: got %s, want %s", word, v.Digits, v.Verb, got[:length], want)
		}
	}
	if taken < len(values)/10 {
		t.Errorf("%%.%d%c: the shortcut took only %d of %d values", v.Digits, v.Verb, taken, len(values))
	}
}

func TestSimpleRowsAgreeWithTheOthers(t *testing.T) {
	values := append(awkwardValues()[:3000], math.NaN(), -1.5)
	for _, format := range []string{"%.6f _1%.18e", `crlf sep="," %.6g ", "%d`, ">15%.7e,E,0P _1>9%.2f", "%.8g _1<14>12=22%.8f <13$"} {
		table := floats(format, 2, values...)
		table.Notes = []parse.Note{{Row: 7, Text: "# a note"}, {Row: 9, Trailing: true, Text: " # another"}}
		var texts [2]strings.Builder
		for i := range texts {
			var p Printer
			if err := p.Begin(&texts[i], table, Style{spaced: []int{0}}); err != nil || !p.isSimple {
				t.Fatalf("%s: %v, simple %v", format, err, p.isSimple)
			}
			p.isSimple = i == 0
			if err := errors.Join(p.Rows(table.Data), p.End()); err != nil {
				t.Fatal(err)
			}
		}
		if texts[0].String() != texts[1].String() {
			t.Errorf("%s is printed differently", format)
		}
	}
}
