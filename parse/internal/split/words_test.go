package split

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

func TestShortcutsForWordsChangeNoField(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	fixed := []string{"1.5", "+", "-", "2", "I", "im", "n/a", "NA", "Infinity", "np.float64(2)", "T=", "time:", `"a b"`, "[1", "2]", "word"}
	ordinary, wordyLines := 0, 0
	for range 60_000 {
		var parts []string
		for range 1 + r.IntN(5) {
			parts = append(parts, []string{randomText(r), fixed[r.IntN(len(fixed))]}[r.IntN(2)])
		}
		line := []byte(strings.Join(parts, []string{" ", ", ", "\t", ";"}[r.IntN(4)]))
		d := Dialect{[]byte{Blanks, Blanks, ',', '\t', ';'}[r.IntN(5)], literal.Point}
		options := []Options{{}, {}, {Missing: []string{"word"}}, {Comments: []string{"Fe"}}}[r.IntN(4)]
		fast, plain := Splitter{}, Splitter{PlainOnly: true}
		for _, s := range []*Splitter{&fast, &plain} {
			s.Configure(options)
			s.Split(line, d)
		}
		if len(fast.Fields) != len(plain.Fields) || fast.Census() != plain.Census() || fast.IsCutWrongly() != plain.IsCutWrongly() {
			t.Fatalf("%q at %q is %+v, but plainly %+v", line, d.Separator, fast.Census(), plain.Census())
		}
		for i, got := range fast.Fields {
			if want := plain.Fields[i]; got.Class != want.Class || got.Start != want.Start || got.End != want.End {
				t.Fatalf("field %d of %q is %+v, but plainly %+v", i, line, got, want)
			}
			if got.isOrdinary {
				ordinary++
			}
		}
		if d.Separator != Blanks && fast.HasOnlyWords(line, d.Separator) {
			wordyLines++
			if values := plain.Census().Values(); values > 0 {
				t.Fatalf("%q has %d values at %q", line, values, d.Separator)
			}
		}
	}
	if ordinary < 2000 || wordyLines < 500 {
		t.Errorf("only %d words and %d lines took a shortcut", ordinary, wordyLines)
	}
}
