package test

import (
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestOneTableAndSeveralNeverReplaceEachOther(t *testing.T) {
	t.Parallel()
	one := map[string]string{"a.dat": "1 0.5\n2 0.7\n"}
	several := map[string]string{"a.dat": "# Row c\n100 2\n1 0.5\n2 0.7\n200 2\n1 0.9\n2 1.1\n"}
	for _, texts := range [][2]map[string]string{{one, several}, {several, one}} {
		dir := WriteFiles(t, t.TempDir(), texts[0])
		Run(t, dir, "a.dat").Expect(t, 0)
		WriteFiles(t, dir, texts[1])
		Run(t, dir, "--replace", "a.dat").Expect(t, 1, "edit --remove")
		ExpectFiles(t, dir, "a.dat", "collect.h5")

		Run(t, dir, "edit", "collect.h5", "a.dat", "--remove", "--yes").Expect(t, 0)
		Run(t, dir, "a.dat").Expect(t, 0)
		Run(t, dir, "extract", "collect.h5").Expect(t, 0)
		ExpectText(t, ContentOf(t, dir, "a.dat"), texts[1]["a.dat"])
	}
}
