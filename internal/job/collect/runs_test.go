package collect

import (
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/source"
)

// inputsOf takes paths, of which those that end in a slash are folders.
func inputsOf(paths string) (inputs []source.Input) {
	for path := range strings.FieldsSeq(paths) {
		in := source.Input{Path: path, Name: source.Clean(path)}
		if strings.HasSuffix(path, "/") {
			in.Form = source.Folder
		}
		inputs = append(inputs, in)
	}
	return inputs
}

var nestedRuns = inputsOf(`u7/runs/ u7/runs/README u7/runs/T1/ u7/runs/T1/a.in u7/runs/T1/s1/ u7/runs/T1/s1/out/ u7/runs/T1/s1/out/b
	u7/runs/T1/s2/ u7/runs/T1/s2/c u7/runs/T1/z.in u7/runs/T2/ u7/runs/T2/d`)

// filesWhere returns the base names of the files in nestedRuns whose run passes a test.
func filesWhere(rs *runs, test func(*run) bool) string {
	var names []string
	for _, in := range nestedRuns {
		if r := rs.of(in.Name); !in.IsFolder() && r != nil && test(r) {
			names = append(names, in.Name[len(folderOf(in.Name))+1:])
		}
	}
	return strings.Join(names, " ")
}

func TestWhatTroubleHolds(t *testing.T) {
	for trouble, want := range map[string]string{
		"u7/runs/README":      "", // u7 gives a parameter, but the job does not take it.
		"u7/runs/T2/d":        "d",
		"u7/runs/T1/s1/out/b": "a.in b z.in",
		"u7/runs/T1/z.in":     "a.in b c z.in",
	} {
		rs := newRuns(nestedRuns)
		if r := rs.of(trouble); r != nil {
			r.Hold()
		}
		if got := filesWhere(rs, (*run).IsHeld); got != want {
			t.Errorf("trouble in %s holds %q, want %q", trouble, got, want)
		}
	}
}

func TestWhatUnreadInputsCouldHold(t *testing.T) {
	for firstUnread, want := range map[string]string{
		"u7/runs/T1/s2/c": "a.in b c z.in d",
		"u7/runs/T1/z.in": "a.in b c z.in d",
		"u7/runs/T2":      "d",
	} {
		rs := newRuns(nestedRuns)
		for _, in := range nestedRuns[:slices.IndexFunc(nestedRuns, func(in source.Input) bool { return in.Name == firstUnread })] {
			if r := rs.of(in.Name); r != nil {
				r.addUnread(-1)
			}
		}
		if got := filesWhere(rs, (*run).isUndecided); got != want {
			t.Errorf("before %s, %q are undecided, want %q", firstUnread, got, want)
		}
	}
}

func TestDamagedOrOther(t *testing.T) {
	for _, c := range []struct {
		kindCount
		partial, stays bool
	}{
		{kindCount{tables: 0, others: 1}, false, false},
		{kindCount{tables: 1, others: 1}, false, false},
		{kindCount{tables: 2, others: 1}, false, true},
		{kindCount{tables: 3, others: 90}, false, false},
		{kindCount{tables: 0, others: 1}, true, true},
		{kindCount{tables: 0, others: 3}, true, false},
		{kindCount{tables: 1, others: 3}, true, true},
	} {
		if objection := c.objection("a.dat", c.partial); (objection != "") != c.stays {
			t.Errorf("%+v: the objection is %q", c, objection)
		}
	}
}
