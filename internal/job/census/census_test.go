package census

import (
	"testing"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// group is some tables of two columns. Each has its own seed, and L if that is set.
type group struct {
	count, rows int
	step        int // each is so many rows longer than the one before
	kind        string
	l           int64
	marked      bool
	want        Result
}

func TestCompare(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rules  Rules
		groups []group
	}{
		"nine in ten":        {groups: []group{{count: 9, rows: 50}, {count: 1, rows: 7, want: Short}}},
		"too few to tell":    {groups: []group{{count: 8, rows: 50}, {count: 1, rows: 7, want: Odd}}},
		"a longer one":       {groups: []group{{count: 20, rows: 50}, {count: 1, rows: 90, want: Odd}}},
		"no usual length":    {groups: []group{{count: 20, rows: 5, step: 1}}},
		"many crashes":       {groups: []group{{count: 211, rows: 99}, {count: 25, rows: 3, step: 2, want: Short}}},
		"exactly half whole": {groups: []group{{count: 10, rows: 99}, {count: 10, rows: 3, step: 2}}},
		"beside summaries": {groups: []group{
			{count: 20, rows: 1, kind: "summary"}, {count: 19, rows: 50}, {count: 1, rows: 7, want: Short},
		}},
		"a small kind of its own": {groups: []group{{count: 97, rows: 50}, {count: 3, rows: 2, kind: "summary"}}},
		"a lone file is compared by all": {groups: []group{
			{count: 20, rows: 50}, {count: 1, rows: 2, kind: "other", want: Short},
		}},
		"rows grow with L": {groups: []group{
			{count: 4, rows: 8, l: 8}, {count: 1, rows: 3, l: 8, want: Short}, {count: 4, rows: 16, l: 16}, {count: 12, rows: 32, l: 32},
		}},
		"one run for each small L": {groups: []group{{count: 1, rows: 8, l: 8}, {count: 1, rows: 16, l: 16}, {count: 12, rows: 32, l: 32}}},
		"all runs of one L crash somewhere": {groups: []group{
			{count: 12, rows: 32, l: 8}, {count: 4, rows: 5, step: 1, l: 16, want: Short},
		}},
		"only whole runs have the parameter": {groups: []group{{count: 12, rows: 32, l: 8}, {count: 4, rows: 5, want: Short}}},
		"accepted":                           {Rules{AcceptShort: true}, []group{{count: 9, rows: 50}, {count: 1, rows: 7, want: Odd}}},
		"any shape":                          {Rules{AnyShape: true}, []group{{count: 9, rows: 50}, {count: 1, rows: 7}}},
		"after a stop":                       {Rules{Partial: true}, []group{{count: 2, rows: 50}, {count: 1, rows: 7, want: Short}}},
		"the mark outranks the length": {Rules{Mark: "done"}, []group{
			{count: 20, rows: 50, marked: true}, {count: 1, rows: 7, marked: true}, {count: 1, rows: 50, want: Unmarked},
			{count: 19, rows: 4, kind: "summary"}, {count: 1, rows: 2, kind: "summary", want: Short},
		}},
		"nobody has the mark": {Rules{Mark: "done"}, []group{{count: 3, rows: 50, want: Unmarked}}},
	} {
		var census Census
		var want []Result
		for _, g := range c.groups {
			for i := range g.count {
				parameters := []attr.Attr{{Name: "seed", Value: int64(len(want))}, {Name: "model", Value: "ising"}}
				if g.l > 0 {
					parameters = append(parameters, attr.Attr{Name: "L", Value: g.l})
				}
				census.Count(census.Note(Table{Kind: g.kind, Shape: schema.Shape{Rows: g.rows + i*g.step, Cols: 2}, Marked: g.marked}, parameters))
				want = append(want, g.want)
			}
		}
		norms := census.Norms(c.rules)
		for id, result := range want {
			if got := norms.Compare(ID(id)); got.Result != result {
				t.Errorf("%s: table %d is found to be %+v, want result %d", name, id, got, result)
			}
		}
	}
}

func TestStubsDoNotOutvoteWhatTheyReplace(t *testing.T) {
	t.Parallel()
	var census Census
	var stubs []ID
	for range 20 {
		whole := census.Note(Table{Shape: schema.Shape{Rows: 50, Cols: 2}})
		census.Count(whole)
		stub := census.Note(Table{Shape: schema.Shape{Rows: 6, Cols: 2}})
		census.CountLonger(whole, stub)
		stubs = append(stubs, stub)
	}
	norms := census.Norms(Rules{})
	for _, id := range stubs {
		if f := norms.Compare(id); f.Result != Short || f.Count != 20 {
			t.Errorf("a stub is found to be %+v", f)
		}
	}
}

func TestUsualLengths(t *testing.T) {
	t.Parallel()
	// A group is usual if it is marked here.
	for name, groups := range map[string][]group{
		"alone":              {{count: 1, rows: 5, marked: true}},
		"two that differ":    {{count: 2, rows: 5, step: 1}},
		"most":               {{count: 3, rows: 50, marked: true}, {count: 1, rows: 7}, {count: 1, rows: 90}},
		"half":               {{count: 2, rows: 50}, {count: 2, rows: 7}},
		"three for each L":   {{count: 3, rows: 8, l: 8, marked: true}, {count: 2, rows: 16, l: 16, marked: true}, {count: 1, rows: 9, l: 16}},
		"two for each L":     {{count: 2, rows: 8, l: 8}, {count: 2, rows: 16, l: 16}, {count: 2, rows: 32, l: 32}},
		"started one by one": {{count: 12, rows: 5, step: 3}},
	} {
		var census Census
		var want []bool
		for _, g := range groups {
			for i := range g.count {
				parameters := []attr.Attr{{Name: "seed", Value: int64(len(want))}, {Name: "L", Value: g.l}}
				census.Count(census.Note(Table{Shape: schema.Shape{Rows: g.rows + i*g.step, Cols: 2}}, parameters))
				want = append(want, g.marked)
			}
		}
		norms := census.Norms(Rules{})
		for id, isUsual := range want {
			if norms.HasUsualLength(ID(id), 0) != isUsual {
				t.Errorf("%s: table %d is usual: %v", name, id, !isUsual)
			}
		}
	}
}
