package test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestAnIDIsTextInAllFilesOfItsKind(t *testing.T) {
	t.Parallel()
	texts := map[string]string{
		"out_1.dat": "id,n,x\n1234e5,7,0.5\n",
		"out_2.dat": "id,n,x\nab12cd,8,1.5\n",
		"out_3.dat": "id,n,x\n001200,9,2.5\n",
		"sum_1.dat": "id,n,x\n1234e5,7,0.5\n",
	}
	bundle := map[string]string{"a.tar": GnuBundle(t, texts)}
	for flag, files := range map[string]map[string]string{"--strict": texts, "--from-tars": bundle} {
		dir := WriteFiles(t, t.TempDir(), files)
		Run(t, dir, append([]string{flag}, NamesOf(files)...)...).Expect(t, 0)
		for _, name := range NamesOf(texts) {
			typeName := "records"
			if name == "sum_1.dat" { // It is of another kind.
				typeName = "float64"
			}
			expectPrinted(t, Run(t, dir, "ls", "collect.h5", "*"+name), typeName)
		}
		expectPrinted(t, Run(t, dir, "table", "collect.h5", "*out_*"), "1234e5", "ab12cd", "001200")
	}
}

func TestALogThatEndsInAnErrorIsUnfinished(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for i := 1; i <= 3; i++ {
		texts[fmt.Sprintf("run_%d.log", i)] = logOf(i) + fmt.Sprintf("Error: %d.2e-05\n", i)
	}
	texts["run_4.log"] = logOf(4) + "ERROR: Lost atoms\nLast command: run 100\n"
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "run_*.log").Expect(t, 3, "run_4.log:12", "ERROR: Lost atoms", "unfinished", "--accept-short")
	ExpectFiles(t, dir, "collect.h5", "run_4.log")
	Run(t, dir, "--accept-short", "run_4.log").Expect(t, 0, "ERROR: Lost atoms")
	expectBack(t, filepath.Join(dir, "collect.h5"), texts)
}

func expectPrinted(t *testing.T, r Result, phrases ...string) {
	t.Helper()
	r.Expect(t, 0)
	for _, phrase := range phrases {
		if !strings.Contains(r.Stdout, phrase) {
			t.Errorf("the output lacks %q:\n%s", phrase, r.Stdout)
		}
	}
}
