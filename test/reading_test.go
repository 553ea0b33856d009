package test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestTheManualsLoopReadsWholeFolders(t *testing.T) {
	t.Parallel()
	table := "# t e\n" + strings.Repeat("1 2.5\n", 101)
	dir := WriteFiles(t, t.TempDir(), map[string]string{
		"runs/L8_T2/seed1/out.dat": table, "runs/L8_T2/seed1/job.sh": "run it\n",
		"runs/L8_T2/seed2/out.dat": table, "runs/L8_T2/seed2/job.sh": "run it\n",
	})
	Run(t, dir, "--all", "runs").Expect(t, 0)
	loop := regexp.MustCompile("(?s)```python\n(.*?)```").FindStringSubmatch(ContentOf(t, Root, "docs/reading.md"))[1]
	ExpectText(t, testenv.Python(t, dir, loop), "/runs/L8_T2/seed1/out.dat ['t' 'e'] 2.5\n")
}
