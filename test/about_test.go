package test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestACollectionTellsHowItWasMade(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
		Run(t, dir, layout, "--attr", "model=ising", "--attr", "J=1", "*.dat").Expect(t, 0)
		Run(t, dir, "edit", "collect.h5", "--attr", "J=0.5", "--attr", "paper=figure 3").Expect(t, 0, "Changed the attributes")
		Run(t, dir, "edit", "collect.h5", "--attr", "J=0.5").Expect(t, 0, "Nothing to change")
		Run(t, dir, "edit", "collect.h5", "--attr", "J=2", "output_1.dat").Expect(t, 2, "--set")
		Run(t, dir, "verify", "collect.h5").Expect(t, 0)
		ExpectStored(t, dir, TableSet(0, 2))

		text := strings.Join(strings.Fields(Run(t, dir, "ls", "--summary", "collect.h5").Expect(t, 0).Stdout), " ")
		for _, want := range []string{"model ising J 0.5 paper figure 3", "collect-h5 " + layout + " --attr model=ising --attr J=1 '*.dat'", "--attr J=0.5"} {
			if !strings.Contains(text, want) {
				t.Errorf("no %q in %s", want, text)
			}
		}
		var summary struct {
			Attributes map[string]any
			History    []string
		}
		Check(t, json.Unmarshal([]byte(Run(t, dir, "ls", "--summary", "--json", "collect.h5").Stdout), &summary))
		ExpectSame(t, summary.Attributes, map[string]any{"model": "ising", "J": 0.5, "paper": "figure 3"})
		ExpectSame(t, len(summary.History), 2)
	})
}
