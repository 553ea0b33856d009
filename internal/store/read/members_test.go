package read

import (
	"testing"

	"github.com/collecth5/collect-h5/internal/store/schema"
)

func TestWhichPartsAreMissing(t *testing.T) {
	merged := schema.Root{Merged: []string{"c.0002.h5"}, History: []string{"2030-01-02T00:00:00Z host: collect-h5 merged 3 into c.h5"}}
	written := func(day string) schema.Root {
		return schema.Root{History: []string{"2030-01-" + day + "T00:00:00Z host: collect-h5 collected 1 into c.0004.h5"}}
	}
	for want, missing := range map[string]MissingParts{
		"the part c.0003.h5 is missing":              MissingBetween("c.h5", 1, 4, nil, merged, written("01")),
		"the parts c.0002.h5, c.0003.h5 are missing": MissingBetween("c.h5", 1, 4, nil, merged, written("03")),
		"the part c.0002.h5 is missing":              MissingBetween("c.h5", 1, 4, []int{3}, schema.Root{}, written("01")),
	} {
		if missing.String() != want {
			t.Errorf("got %q, want %q", missing, want)
		}
	}
	for path, want := range map[string]string{"a.b/c.0012.h5": "a.b/c.h5", "c.0001": "c", "c.12.h5": "", "c.0000.h5": "", "c.h5": ""} {
		if got := WholeOf(path); got != want {
			t.Errorf("%s is taken for a part of %q", path, got)
		}
	}
}
