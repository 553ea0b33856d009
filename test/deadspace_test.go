package test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// noisyTables do not compress, so that the space of each shows.
func noisyTables(from, to int) map[string]string {
	random := rand.New(rand.NewPCG(uint64(from), 0))
	texts := map[string]string{}
	for i := from; i < to; i++ {
		var text strings.Builder
		for range 500 {
			fmt.Fprintf(&text, "%.6f %.6f\n", random.Float64(), random.Float64())
		}
		texts[fmt.Sprintf("output_%d.dat", i)] = text.String()
	}
	return texts
}

func TestACutBundleLeavesNoDeadSpace(t *testing.T) {
	t.Parallel()
	whole := GnuBundle(t, noisyTables(100, 200))
	cut := whole[:len(whole)*9/10]
	InBothLayouts(t, func(t *testing.T, layout string) {
		with, without := t.TempDir(), t.TempDir()
		WriteFiles(t, with, map[string]string{"m.tar": cut})
		// The first try makes the collection, and the others add to it.
		for try, names := range [][]string{{"a.tar", "z.tar"}, {"b.tar"}, {"y.tar"}} {
			for i, name := range names {
				first := 10*try + 5*i
				good := map[string]string{name: GnuBundle(t, noisyTables(first, first+5))}
				WriteFiles(t, with, good)
				WriteFiles(t, without, good)
			}
			Run(t, with, layout, "--from-tars", "*.tar").Expect(t, 3, "m.tar")
			Run(t, without, layout, "--from-tars", "*.tar").Expect(t, 0)

			slack := 1000
			if strings.Contains(layout, "stack") { // A cube is rebuilt only once a third of it is dead.
				slack = len(cut) / 8
			}
			if dead := len(ContentOf(t, with, "collect.h5")) - len(ContentOf(t, without, "collect.h5")); dead > slack {
				t.Errorf("after try %d, a cut bundle of %d bytes has left %d", try+1, len(cut), dead)
			}
		}
		Run(t, with, "verify", "collect.h5").Expect(t, 0, "20 ")
	})
}
