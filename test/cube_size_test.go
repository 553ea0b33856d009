package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestACubeStaysSmallAsItGrows(t *testing.T) {
	t.Parallel()
	const jobs = 12
	fresh := collectionOf(t, TableSet(0, 3*jobs), "--layout=stack")
	testenv.Python(t, fresh, addUsersThings)
	limit := 2 * len(ContentOf(t, fresh, "collect.h5"))

	dir := collectionOf(t, TableSet(0, 3), "--layout=stack")
	testenv.Python(t, dir, addUsersThings)
	for job := 1; job < jobs; job++ {
		Run(t, WriteFiles(t, dir, TableSet(3*job, 3*job+3)), "*.dat").Expect(t, 0)
		if size := len(ContentOf(t, dir, "collect.h5")); size > limit {
			t.Fatalf("after job %d it has %d bytes, and a fresh one with all runs %d", job, size, limit/2)
		}
	}
	ExpectSame(t, expectAllBack(t, dir, "", TableSet(0, 3*jobs)), 3*jobs)
	testenv.Python(t, dir, expectUsersThings+fmt.Sprintf(`    assert len(f.attrs["history"].splitlines()) == %d`, jobs), "p1")
}

func TestACubeThatCannotBeRebuiltStillGrows(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, TableSet(0, 1), "--layout=stack")
	testenv.Python(t, dir, `with h5py.File("collect.h5", "a") as f: f.attrs["cube"] = f["data"].ref`)
	for id := 1; id < 6; id++ {
		Run(t, WriteFiles(t, dir, TableSet(id, id+1)), "*.dat").Expect(t, 0)
	}
	testenv.Python(t, dir, `with h5py.File("collect.h5") as f: assert len(f[f.attrs["cube"]]) == 6`)
}

func TestOneLongHeaderInACube(t *testing.T) {
	t.Parallel()
	for _, lines := range []int{500, 30_000} {
		texts := TableSet(0, 20)
		texts["output_3.dat"] = strings.Repeat("# echoed\n", lines) + texts["output_3.dat"]
		texts["output_4.dat"] = "# four\n" + texts["output_4.dat"]
		dir := collectionOf(t, texts, "--layout=stack", "--thorough")
		testenv.Python(t, dir, `
headers = h5py.File("collect.h5")["header"][:]
assert headers[3].count(b"# echoed") == int(sys.argv[1]) and headers[4] == b"# four" and not any(headers[5:])`, fmt.Sprint(lines))

		Run(t, WriteFiles(t, dir, TableSet(20, 22)), "*.dat").Expect(t, 0)
		ExpectSame(t, expectAllBack(t, dir, "", Union(texts, TableSet(20, 22))), 22)
	}
}
