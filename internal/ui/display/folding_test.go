package display

import (
	"slices"
	"testing"
)

func TestWhatIsFoldedIsTrueOfAll(t *testing.T) {
	for _, c := range []struct {
		heldBack []string
		want     string
	}{
		{[]string{"its shape is 317×6"}, "and 1 more like it (-v lists all): its shape is 317×6"},
		{[]string{"its shape is 317×6", "its shape is 20×6", "its shape is 317×6"}, "and 3 more like it (-v lists all): its shape is …×6"},
		{[]string{`"a 1" is not 2.5e-3`, `"b" is not 2.5e-3`}, "and 2 more like it (-v lists all): … is not 2.5e-3"},
	} {
		var f folding
		for range shownOfCause {
			if !f.admit(c.heldBack[0]) {
				t.Errorf("one of the first few is held back")
			}
		}
		if slices.ContainsFunc(c.heldBack, f.admit) {
			t.Errorf("one of %q is shown", c.heldBack)
		}
		if got := f.rest(); !slices.Equal(got, []string{c.want}) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
