//go:build deploy

package deploy

import (
	"regexp"
	"strings"
	"testing"
)

// The two versions print the references of dimension scales in different ways.
var references = regexp.MustCompile(`(?ms)^      ATTRIBUTE "(DIMENSION|REFERENCE)_LIST" \{.*?^      \}`)

// HDF5 1.8 must read the same from both layouts as HDF5 2 does.
func TestOldReader(t *testing.T) {
	const files = 20
	binary := inRepository("bin/collect-h5")
	for _, layout := range []string{"tree", "stack"} {
		t.Run(layout, func(t *testing.T) {
			s := generated(t, t.TempDir(), files)
			s.run(binary, "--layout", layout, "--params", "params.list", "--param-names", "L,seed", "output_*.dat")
			dump := func(version string) []string {
				text := s.run(inRepository(".tools/hdf5-"+version+"/bin/h5dump"), "-y", "-m", "%.17g", "collect.h5")
				return strings.Fields(references.ReplaceAllString(text, ""))
			}
			old, recent := dump("1.8"), dump("2")
			if len(old) < files*1024*6 {
				t.Fatalf("h5dump 1.8 printed only %d words", len(old))
			}
			if len(old) != len(recent) {
				t.Errorf("h5dump 1.8 printed %d words, and h5dump 2 printed %d", len(old), len(recent))
			}
			for i := range min(len(old), len(recent)) {
				if old[i] != recent[i] {
					t.Fatalf("h5dump 1.8 prints %q where h5dump 2 prints %q, after %v", old[i], recent[i], old[max(i-20, 0):i])
				}
			}
		})
	}
}
