package test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestAFileSizeLimit(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		names, err := workload.Write(dir, "fixed", 60, 1, 1024)
		Check(t, err)
		for _, existing := range []bool{false, true} {
			if existing {
				Run(t, dir, layout, names[0], names[1]).Expect(t, 0)
			}
			before := FilesIn(t, dir)
			for _, blocks := range []string{"2", "400", "2500"} {
				NewProcess(dir, "sh", "-c", `ulimit -f $0 && exec "$@"`, blocks, Binary(t), layout, "*.dat").Finish(t).
					Expect(t, 1, "cannot write collect.h5: file too large", "--part-size")
				ExpectFiles(t, dir, before...)
			}
		}
		ExpectSame(t, len(StoredIn(t, dir, "collect.h5")), 2)
	})
}

func TestALimitOnAddresses(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2000))
	NewProcess(dir, "sh", "-c", `ulimit -v 1500000 && "$0" 'output_1*.dat' && "$0" '*.dat' && "$0" verify collect.h5`, Binary(t)).Finish(t).Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	dir, disk := t.TempDir(), t.TempDir()
	if exec.Command("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk).Run() != nil {
		t.Skip("mounting a tmpfs needs root")
	}
	defer func() { Check(t, exec.Command("umount", disk).Run()) }()
	names, err := workload.Write(dir, "fixed", 40, 1, 1024)
	Check(t, err)
	out := filepath.Join(disk, "collect.h5")
	Run(t, dir, "-o", out, "*.dat").Expect(t, 1, "cannot write "+out+": no space left", "--part-size")
	ExpectFiles(t, disk)
	Run(t, dir, append([]string{"-o", out}, names[:15]...)...).Expect(t, 0)
	before := ContentOf(t, disk, "collect.h5")
	Run(t, dir, "-o", out, "*.dat").Expect(t, 1, "takes a copy of", "are free")
	ExpectFiles(t, disk, "collect.h5")
	ExpectFiles(t, dir, append(names[15:], "params.list")...)
	ExpectSame(t, ContentOf(t, disk, "collect.h5") == before, true)
}

func TestManyBundlesNeedFewOpenFiles(t *testing.T) {
	t.Parallel()
	bundles, one := map[string]string{}, GnuBundle(t, TableSet(0, 2), "-z")
	for i := range 1000 {
		bundles[fmt.Sprintf("n%d.tgz", i)] = one
	}
	dir := WriteFiles(t, t.TempDir(), bundles)
	p := NewProcess(dir, "sh", "-c", `ulimit -n 64 && exec "$0" "$@"`, Binary(t), "-j8", "--from-tars", "*.tgz")
	p.Finish(t).Expect(t, 0, "2,000 tables")
	ExpectFiles(t, dir, "collect.h5")
}

func TestPackNeedsFewOpenFiles(t *testing.T) {
	t.Parallel()
	// A file this large stays open until it is written to the bundle.
	texts := TableSet(0, 300)
	for i := range 80 {
		texts[fmt.Sprintf("large_%d.dat", i)] = strings.Repeat("0 0\n", 300_000)
	}
	dir := WriteFiles(t, t.TempDir(), texts)
	NewProcess(dir, "sh", "-c", `ulimit -n 64 && exec "$0" pack -j8 -o node.tar.gz '*.dat'`, Binary(t)).
		Finish(t).Expect(t, 0, "380 files")
	ExpectFiles(t, dir, "node.tar.gz")
}

// This is where `tar --remove-files` deletes what it has not archived.
func TestPackUnderFileSizeLimit(t *testing.T) {
	t.Parallel()
	dir, texts := NodeScratch(t, 40)
	NewProcess(dir, "sh", "-c", `ulimit -f 2 && exec "$0" pack -o node.tar.gz *.dat`, Binary(t)).
		Finish(t).Expect(t, 1, "cannot write node.tar.gz: file too large")
	ExpectFiles(t, dir, slices.Collect(maps.Keys(texts))...)
}

func TestAClosedStandardErrorDoesNotEndTheRun(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
	r, w, err := os.Pipe()
	Check(t, err)
	Check(t, r.Close())
	p := NewProcess(dir, Binary(t), "-v", "*.dat")
	p.Stderr = w
	p.Finish(t).Expect(t, 0)
	Check(t, w.Close())
	ExpectFiles(t, dir, "collect.h5")
}
