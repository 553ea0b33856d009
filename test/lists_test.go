package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

var twoLists = map[string]string{"first": "L seed T\n6 1 0.5\n6 2 0.6\n", "second": "L seed T\n8 1 0.7\n8 2 0.8\n"}

func removeLists(t *testing.T, dir string) {
	for name := range twoLists {
		Check(t, os.Remove(filepath.Join(dir, name)))
	}
}

// expectMissing asks ls, which knows only the stored lists.
func expectMissing(t *testing.T, dir, want string) {
	t.Helper()
	out := t.TempDir()
	Run(t, dir, "ls", "collect.h5", "--missing-out", filepath.Join(out, "again")).Expect(t, 0)
	ExpectText(t, ContentOf(t, out, "again"), want)
}

func TestAllListsAreStored(t *testing.T) {
	t.Parallel()
	inLayoutsAndParts(t, func(t *testing.T, flag string) {
		dir := collectionOf(t, Union(twoLists, runsOf("6_1")), flag, "--params=first")
		Run(t, WriteFiles(t, dir, runsOf("8_1")), flag, "--params=second", "*.dat").Expect(t, 0, "first:3: 6 2 0.6", "second:3: 8 2 0.8")
		removeLists(t, dir)
		Run(t, dir, "ls", "collect.h5").Expect(t, 0, "no result for 2 rows")
		expectMissing(t, dir, "L seed T\n6 2 0.6\n8 2 0.8\n")

		Run(t, WriteFiles(t, dir, runsOf("6_2", "8_2")), flag, "*.dat").Expect(t, 0)
		expectMissing(t, dir, "")
		expectParameters(t, dir, "out_6_1.dat L=6 T=0.5 model=xy seed=1; out_6_2.dat L=6 T=0.6 model=xy seed=2; "+
			"out_8_1.dat L=8 T=0.7 model=xy seed=1; out_8_2.dat L=8 T=0.8 model=xy seed=2")
	})
}

func TestAListThatIsOverwrittenOrGrows(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, Union(map[string]string{"list": twoLists["first"]}, runsOf("6_1")), "--params=list")
	WriteFiles(t, dir, Union(map[string]string{"list": twoLists["first"] + "6 3 0.1\n"}, runsOf("6_3")))
	Run(t, dir, "*.dat").Expect(t, 0, "no result for 1 row", "list:3: 6 2 0.6")
	WriteFiles(t, dir, Union(map[string]string{"list": twoLists["second"]}, runsOf("8_1")))
	Run(t, dir, "*.dat").Expect(t, 0, "no result for 2 rows", "list (as it was):3: 6 2 0.6", "list:3: 8 2 0.8")

	// The rows that are run again are missing only once.
	WriteFiles(t, dir, Union(map[string]string{"again": "L seed T\n6 2 0.6\n8 2 0.8\n"}, runsOf("8_2")))
	Run(t, dir, "--params=again", "*.dat").Expect(t, 0, "no result for 1 row")
	edit(t, dir, "--rename L=size").Expect(t, 0)
	expectMissing(t, dir, "L seed T\n6 2 0.6\n")
}

func TestEachListCountsItsOwnRows(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(twoLists, map[string]string{"a/out_1.dat": TableText(1, 4), "b/out_2.dat": TableText(2, 4)}))
	Run(t, dir, "--pattern=out_{#}.dat", "--params=first", "a/*.dat").Expect(t, 0)
	Run(t, dir, "--params=second", "b/*.dat").Expect(t, 0, "first:3: 6 2 0.6   ({#} = 2)", "second:2: 8 1 0.7   ({#} = 1)", "for 2 rows")
	expectParameters(t, dir, "a/out_1.dat L=6 T=0.5 line=1 seed=1; b/out_2.dat L=8 T=0.8 line=2 seed=2")
}

func TestMergeJoinsLists(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(twoLists, runsOf("6_1", "8_1", "8_2")))
	Run(t, dir, "-o", "a.h5", "--params=first", "out_6_1.dat").Expect(t, 0)
	Run(t, dir, "-o", "b.h5", "--params=second", "out_8_1.dat").Expect(t, 0)
	Run(t, dir, "-o", "c.h5", "--params=second", "out_8_2.dat").Expect(t, 0)
	removeLists(t, dir)
	Run(t, dir, "merge", "?.h5").Expect(t, 0, "Deleted 3")
	expectMissing(t, dir, "L seed T\n6 2 0.6\n")
	Run(t, WriteFiles(t, dir, runsOf("6_2")), "--strict", "*.dat").Expect(t, 0)
}

func TestListsAndTheFirstRelease(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), Union(twoLists, runsOf("6_1")))
		RunReleased(t, dir, layout, "--params=first", "*.dat").Expect(t, 0)
		Run(t, WriteFiles(t, dir, runsOf("8_1")), "--params=second", "*.dat").Expect(t, 0, "no result for 2 rows")
		Run(t, WriteFiles(t, dir, runsOf("8_2")), "*.dat").Expect(t, 0)
		removeLists(t, dir)
		expectMissing(t, dir, "L seed T\n6 2 0.6\n")
		edit(t, dir, "--where L=8 --set note=x").Expect(t, 0)
		Run(t, dir, "verify", "collect.h5").Expect(t, 0)
	})
}

func TestADamagedListIsNotUsed(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, Union(twoLists, runsOf("6_1")), "--params=first")
	WriteFiles(t, dir, Union(runsOf("6_2"), map[string]string{"collect.h5": strings.Replace(ContentOf(t, dir, "collect.h5"), "6 2 0.6", "6 2 0.9", 1)}))
	Run(t, dir, "verify", "collect.h5").Expect(t, 1, "collect_params")
	Run(t, dir, "*.dat").Expect(t, 1, "edit --params")
	edit(t, dir, "--params first").Expect(t, 0)
	Run(t, dir, "--strict", "*.dat").Expect(t, 0)
}

func TestAListThatIsTooLong(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(runsOf("6_1"), map[string]string{"list": strings.Repeat("6 1\n", 2_000_000)}))
	for _, list := range []string{"list", "/dev/zero"} {
		Run(t, dir, "--params", list, "*.dat").Expect(t, 2, list+" is too long", "million lines")
	}
}
