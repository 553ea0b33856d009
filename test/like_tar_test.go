package test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// These tests are about what tar gives back, and so --all must too.

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	return strings.TrimSpace(testenv.Run(t, dir, "sh", "-ec", script))
}

func TestACompressedTableComesBackWithItsBytes(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--layout=tree", "--layout=stack", "--part-size=1"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			dir := WriteFiles(t, t.TempDir(), runFolders(2))
			shell(t, dir, `cd runs; gzip -1 T1/energy.dat; bzip2 T2/energy.dat; echo sums of $(cksum */*) > SUMS`)
			before := treeOf(t, filepath.Join(dir, "runs"))
			Run(t, dir, "--all", "--keep", flag, "runs").Expect(t, 0, "2 tables")
			Run(t, dir, "--all", "--replace", flag, "runs").Expect(t, 0, "stored already")
			Run(t, dir, "extract", "collect.h5").Expect(t, 0, "7 files byte for byte")
			ExpectText(t, treeOf(t, filepath.Join(dir, "runs")), before)

			out := t.TempDir()
			Run(t, dir, "extract", "collect.h5", "energy.dat.gz", "-C", out).Expect(t, 0)
			ExpectText(t, ContentOf(t, out, "runs/T1/energy.dat.gz"), ContentOf(t, dir, "runs/T1/energy.dat.gz"))

			// The same text in other bytes is another version, and so is another text.
			for _, change := range []string{`gunzip energy.dat.gz; gzip -9 energy.dat`, `gunzip energy.dat.gz; sed -i 's/1/7/' energy.dat; gzip energy.dat`} {
				shell(t, filepath.Join(dir, "runs/T1"), change)
				want := ContentOf(t, dir, "runs/T1/energy.dat.gz")
				Run(t, dir, "--all", "--keep", flag, "runs").Expect(t, 3, "--replace")
				Run(t, dir, "--all", "--replace", flag, "runs").Expect(t, 0)
				Run(t, dir, "extract", "collect.h5").Expect(t, 0, "7 files byte for byte")
				ExpectText(t, ContentOf(t, dir, "runs/T1/energy.dat.gz"), want)
			}
		})
	}
}

const linkedSize = 300_000

// newLinkedStudy returns a folder whose four runs share a file and a table through hard links, beside a file with holes.
func newLinkedStudy(t *testing.T) string {
	t.Helper()
	dir := WriteFiles(t, t.TempDir(), Union(runFolders(4), map[string]string{"runs/T1/mesh.bin": noise(linkedSize), "runs/T1/grid.txt": TableText(9, 4)}))
	shell(t, dir, `cd runs
		for run in T2 T3 T4; do ln T1/mesh.bin T1/grid.txt $run; done
		truncate -s 2M sparse; echo middle >> sparse; truncate -s 4M sparse`)
	return dir
}

// expectLinked ends the test unless the named runs come back with one mesh between them, and the rest takes little room.
func expectLinked(t *testing.T, dir, top string, runs ...string) {
	t.Helper()
	if size := len(ContentOf(t, dir, "collect.h5")); size > 2*linkedSize {
		t.Errorf("the collection has %d bytes", size)
	}
	Run(t, dir, "verify", "--thorough", "collect.h5").Expect(t, 0)
	out := t.TempDir()
	Run(t, dir, "extract", "collect.h5", "-C", out).Expect(t, 0)
	for _, name := range []string{"mesh.bin", "grid.txt"} {
		first, err := os.Stat(filepath.Join(out, top, runs[0], name))
		Check(t, err)
		for _, run := range runs {
			other, err := os.Stat(filepath.Join(out, top, run, name))
			Check(t, err)
			ExpectSame(t, os.SameFile(first, other), true)
		}
	}
	ExpectText(t, ContentOf(t, filepath.Join(out, top, runs[0]), "mesh.bin"), noise(linkedSize))
	if kB, _ := strconv.Atoi(shell(t, out, "du -sk . | cut -f1")); kB == 0 || kB > 3*linkedSize/1000 {
		t.Errorf("what comes back takes %d kB", kB)
	}
}

func TestHardLinksAndHolesDoNotSwell(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := newLinkedStudy(t)
		before := treeOf(t, filepath.Join(dir, "runs"))
		Run(t, dir, "--all", layout, "-o", "part.h5", "runs").Expect(t, 0)
		Run(t, dir, "merge", "part.h5").Expect(t, 0)
		expectLinked(t, dir, "runs", "T1", "T2", "T3", "T4")
		Run(t, dir, "extract", "collect.h5").Expect(t, 0)
		ExpectText(t, treeOf(t, filepath.Join(dir, "runs")), before)
		shell(t, dir, "touch runs/T1/mesh.bin")
		Run(t, dir, "--all", "runs").Expect(t, 0, "stored already")

		edit(t, dir, "--where T=1 --remove --yes").Expect(t, 0)
		expectLinked(t, dir, "runs", "T2", "T3", "T4")
	})
}

func TestHardLinksOutliveTheRunThatHadTheirFirstName(t *testing.T) {
	t.Parallel()
	dir := newLinkedStudy(t)
	WriteFiles(t, dir, map[string]string{"runs/T1/energy.dat": TableText(1, 4) + "1.5"})
	Run(t, dir, "--all", "runs").Expect(t, 3)
	expectLinked(t, dir, "runs", "T2", "T3", "T4")

	out := t.TempDir()
	Run(t, dir, "extract", "collect.h5", "--where", "T=3", "-C", out).Expect(t, 0)
	ExpectText(t, ContentOf(t, out, "runs/T3/mesh.bin"), noise(linkedSize))
}

func TestTheHardLinksOfABundleDoNotSwell(t *testing.T) {
	t.Parallel()
	dir := newLinkedStudy(t)
	shell(t, dir, "tar czf n.tgz --exclude sparse runs")
	Run(t, dir, "--all", "--from-tars", "n.tgz").Expect(t, 0)
	expectLinked(t, dir, "n/runs", "T1", "T2", "T3", "T4")
}

func TestTheLatestTimeComesBack(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), Union(runFolders(2), map[string]string{"runs/frames.dat": "# a\n" + TableText(1, 4) + "\n\n# b\n" + TableText(2, 4)}))
		Run(t, dir, "--all", "--keep", layout, "runs").Expect(t, 0)
		shell(t, dir, "touch -d @0 runs/T1/*; touch -d @2000000000 runs/T2/* runs/frames.dat")
		before := treeOf(t, filepath.Join(dir, "runs"))
		Run(t, dir, "--all", "--min-age=0", "runs").Expect(t, 0)
		Run(t, dir, "extract", "collect.h5").Expect(t, 0)
		ExpectText(t, treeOf(t, filepath.Join(dir, "runs")), before)
	})
}
