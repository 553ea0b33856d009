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
		{"epoch=3-val_loss=0.2.dat", "epoch=3-val loss=0.2", "", "epoch=3 val_loss=0.2f"},
		{"drop_rate=1_lr=2/o.dat", "lr=2 rate=1", "", "lr=2 drop_rate=1"},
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
		{"abc123/o.dat 9f3cab/o.dat", "abc=123", "", ""},
		{"xy_temp=1_h=2/o.dat potts_temp=1_h=2/o.dat", "xy_temp=1 h=2", "", "h=2 temp=1"},
		// What the user has done, or other rules have given, stays.
		{"Re-100/o.dat", "Re=-100", "Re", "Re=-100"},
		{"h-1.dat h1.dat", "", "h", ""},
		{"T2_L8.dat", "T=5", "", "T=5"},
		{"o.dat n1.5.dat", "n=3", "n", "n=3"},
		// So does what another program may have written.
		{"Re-100/o.dat", "Re=-100", "", "Re=-100"},
		{"h-1.dat h1.dat", "h=-0.97", "", "h=-0.97f"},
		{"ising2d_N10k.dat", "ising=2 N=10", "", "ising=2 N=10"},
		{"run_8_1.dat", "p1=8 p2=1 run=8", "", "p1=8 p2=1 run=8"},
		{"sim_L=8/o.dat", "sim_L=8 L=8", "", "sim_L=8 L=8"},
		{"T=300K.dat", "T=300", "", "T=300"},
		{"m=fast_grid_step=4.dat", "m=fast_grid step=4", "", `m="fast_grid" step=4`},
		{"o_8_1.dat", "L=8 seed=1", "", "L=8 seed=1"},
		{"o_T1.5.dat", "T=1.0", "", "T=1f"},
		{"T1/o_T2.dat", "T=1", "", "T=1"},
		{"run1_n5.dat", "run=1 n=1", "", "run=1 n=1"},
	} {
		paths := strings.Fields(c.paths)
		stored := storedTable(paths[0], c.stored)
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

func storedTable(path, pairs string) Stored {
	stored := Stored{Path: path, IsTable: true}
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		stored.Params = append(stored.Params, param(key, value))
	}
	return stored
}

func TestRereadingOnRequestDropsWhatIsUnclear(t *testing.T) {
	if got := learnt(t, "", "", "Re-100/o.dat").Reread(storedTable("Re-100/o.dat", "Re=-100"), ByHand{}, true); len(got) > 0 {
		t.Errorf("got %s", show(got))
	}
}

func TestRereadingChangesTheRowOnlyOfAFileWhoseNumbersWereMisplaced(t *testing.T) {
	r := learnt(t, "", "seed L T\n1 2 0.5\n2 1 0.6\n1 8 0.7\n2 8 0.8\n", "o_2_1.dat", "o_8_1.dat", "o_8_2.dat")
	for stored, want := range map[string]string{
		"seed=2 L=1 T=0.6": "seed=1 L=2 T=0.5f",
		"p1=2 p2=1":        "p1=2 p2=1 L=2 seed=1 T=0.5f",
		"seed=1 L=2 T=9.5": "seed=1 L=2 T=9.5f", // from an earlier list, or from the user
		"seed=1 L=8 T=0.7": "seed=1 L=8 T=0.7f", // the user has moved it to another row
	} {
		for _, anew := range []bool{false, true} {
			if got := show(r.Reread(storedTable("o_2_1.dat", stored), ByHand{}, anew)); got != want {
				t.Errorf("%s becomes %s, want %s", stored, got, want)
			}
		}
	}
}
