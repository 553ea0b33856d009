package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestFormatVersion1StaysReadable(t *testing.T) {
	t.Parallel()
	fixtures := filepath.Join(Root, "testdata/v1")
	sources := filepath.Join(fixtures, "sources")
	for layout, files := range map[string]int{"tree": 9, "stack": 5} {
		t.Run(layout, func(t *testing.T) {
			dir := WriteFiles(t, t.TempDir(), map[string]string{"collect.h5": ContentOf(t, fixtures, layout+".h5")})
			extractsWhole := func(want int) {
				out := t.TempDir()
				Run(t, dir, "verify", "collect.h5").Expect(t, 0)
				Run(t, dir, "extract", "collect.h5", "-C", out).Expect(t, 0)
				ExpectSame(t, len(FilesIn(t, out)), want)
				for _, name := range FilesIn(t, out) {
					if name != "output_L12_1.dat" && ContentOf(t, out, name) != ContentOf(t, sources, name) {
						t.Errorf("%s comes back as %q", name, ContentOf(t, out, name))
					}
				}
			}
			extractsWhole(files)
			if listed := Run(t, dir, "ls", "--where=L=8", "collect.h5").Expect(t, 0).Stdout; !strings.Contains(listed, "output_L8_1.dat") {
				t.Errorf("ls shows:\n%s", listed)
			}

			Check(t, os.CopyFS(dir, os.DirFS(sources)))
			o := Run(t, WriteFiles(t, dir, map[string]string{"output_L12_1.dat": TableText(1, 3)}), "--json", "output_*.dat").Expect(t, 0).Outcome(t)
			ExpectSame(t, []int{o.Collected, o.AlreadyPresent}, []int{1, 3})
			extractsWhole(files + 1)
		})
	}
}
