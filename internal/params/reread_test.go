package params

import (
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

func TestReread(t *testing.T) {
	for _, c := range []struct{ paths, stored, byHand, want string }{
		// An earlier release read these otherwise.
		{"iv_B0.1T.dat", "B=0 note=x", "", `note="x" B=0.1f`},
		{"Re-100/o.dat", "Re=-100", "", ""},
		{"J1_1.0_J2_0.5.dat", "J=1 p1=1.0 J_2=2 p2=0.5", "", "p1=1f p2=0.5f J1=1f J2=0.5f"},
		{"l=[32,64],lr=0.1/o.dat", "lr=0.1 l=[32", "", `lr=0.1f l="[32,64]"`},
		{"x_max=1_y_max=2/o.dat", "max=2", "", "x_max=1 y_max=2"},
		// Other names have come since.
		{"h-1.dat h1.dat", "", "", "h=-1"},
		{"P500MPa.dat P1GPa.dat", "P=500", "", `P="500MPa"`},
		{"c=1234e8.dat c=9f3cab.dat", "c=1234e8", "", `c="1234e8"`},
		{"T2.dat T1.5.dat", "T=2", "", "T=2f"},
		{"o_2.dat o_1.5.dat", "p1=2", "", "p1=2f"},
		{"1234e8/o.dat 9f3cab/o.dat", "p1=1234e8", "", ""},
		// What the user has done, or other rules have given, stays.
		{"Re-100/o.dat", "Re=-100", "Re", "Re=-100"},
		{"h-1.dat h1.dat", "", "h", ""},
		{"T2_L8.dat", "T=5", "", "T=5"},
		{"o_8_1.dat", "L=8 seed=1", "", "L=8 seed=1"},
	} {
		paths := strings.Fields(c.paths)
		stored := Stored{Path: paths[0], IsTable: true}
		for pair := range strings.FieldsSeq(c.stored) {
			key, value, _ := strings.Cut(pair, "=")
			stored.Params = append(stored.Params, param(key, value))
		}
		byHand := ByHand{Set: map[string]bool{c.byHand: true}, Unset: map[string]bool{c.byHand: true}}
		r := learnt(t, "", "", paths...)
		got := r.Reread(stored, byHand, false)
		if show(got) != c.want {
			t.Errorf("%s with %s:\n got %s\nwant %s", c.paths, c.stored, show(got), c.want)
		}

		for _, params := range [][]attr.Attr{stored.Params, got} {
			review := r.NewReview()
			review.Add(Stored{Path: paths[0], IsTable: true, Params: params})
			if want := show(params) != c.want; review.FindsChanges(byHand) != want {
				t.Errorf("the review of %s with %s finds changes: %v", c.paths, show(params), !want)
			}
		}
	}
}
