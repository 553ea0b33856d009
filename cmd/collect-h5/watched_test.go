package main

import (
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestRerunningAFinishedJob(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
		t.Chdir(dir)
		Run(t, dir, layout, "--keep", "*.dat").Expect(t, 0)
		var drafts atomic.Int32
		watch := fsystest.Hook(func(_, path string) error {
			if strings.HasSuffix(path, ".tmp") {
				drafts.Add(1)
			}
			return nil
		})
		o := runOn(watch, "--json", "*.dat").Expect(t, 0).Outcome(t)
		ExpectSame(t, []int{o.Collected, o.AlreadyPresent, o.Deleted, int(drafts.Load())}, []int{0, 3, 3, 0})
		Run(t, dir, "output_0.dat", "./output_1.dat").Expect(t, 0, "Already done: 2 inputs")
		Run(t, dir, "output_*.dat").Expect(t, 0, "nothing left to collect")
		Run(t, dir, "output_0.dat", "output_9.dat").Expect(t, 3, "output_9.dat: no such file")
		ExpectFiles(t, dir, "collect.h5")
	})
}

func TestParts(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		short := map[string]string{"output_0.dat": TableText(0, 2)}
		dir := WriteFiles(t, t.TempDir(), Union(TableSet(1, 60), short))
		t.Chdir(dir)
		var freedEarly atomic.Bool
		watch := fsystest.Hook(func(op, path string) error {
			if op == "open" && strings.HasPrefix(path, ".collect.0002.h5") {
				_, err := os.Stat("output_1.dat")
				freedEarly.Store(err != nil)
			}
			return nil
		})
		args := []string{layout, "--json", "--part-size=30k", "*"}
		parts := runOn(watch, args...).Expect(t, 3, "output_0.dat: ").Outcome(t).Written
		if len(parts) < 2 || !freedEarly.Load() {
			t.Fatalf("parts %q; the first one's sources were deleted before the second began: %v", parts, freedEarly.Load())
		}
		ExpectFiles(t, dir, append(parts, "output_0.dat")...)

		first := ContentOf(t, dir, "collect.0001.h5")
		o := Run(t, WriteFiles(t, dir, Union(TableSet(0, 3), TableSet(58, 61))), args...).Expect(t, 0).Outcome(t)
		ExpectSame(t, []int{o.Collected, o.AlreadyPresent, len(o.Written)}, []int{2, 4, 1})
		ExpectSame(t, ContentOf(t, dir, "collect.0001.h5") == first, true)

		other := map[string]string{"output_1.dat": TableText(99, 4)}
		Run(t, WriteFiles(t, dir, other), append(args, "--replace")...).Expect(t, 0)
		ExpectFiles(t, dir, append(parts, o.Written...)...)
		ExpectStored(t, dir, Union(TableSet(0, 61), other))
	})
}

func TestAChangedSourceIsNotDeleted(t *testing.T) {
	for name, change := range map[string]func(){
		"appended": func() { WriteFiles(t, ".", map[string]string{"output_1.dat": TableText(1, 5)}) },
		"same size and time": func() {
			info, err := os.Stat("output_1.dat")
			Check(t, err)
			WriteFiles(t, ".", map[string]string{"output_1.dat": TableText(2, 4)})
			Check(t, os.Chtimes("output_1.dat", info.ModTime(), info.ModTime()))
		},
		"now a pipe": func() {
			Check(t, os.Remove("output_1.dat"))
			Check(t, syscall.Mkfifo("output_1.dat", 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
			t.Chdir(dir)
			runOn(fsystest.Hook(func(op, _ string) error {
				if op == "link" {
					change()
				}
				return nil
			}), "*.dat").Expect(t, 3, "output_1.dat: stored, but not deleted: it changed")
			ExpectFiles(t, dir, "collect.h5", "output_1.dat")
		})
	}
}

// This one runs inside the test's process, where the race detector can see it.
func TestThePipelineUnderLoad(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		texts, members := TableSet(0, 300), TableSet(0, 100)
		dir := WriteFiles(t, t.TempDir(), Union(texts, map[string]string{"a.tgz": GnuBundle(t, members, "-z"), "b.tgz": GnuBundle(t, members, "-z")}))
		t.Chdir(dir)
		for _, args := range []string{"-k output_1*.dat " + layout, "*.dat", "-opart.h5 --from-tars *.tgz", "merge part.h5", "verify collect.h5"} {
			runOn(fsys.OS{}, append(strings.Fields(args), "-j4")...).Expect(t, 0)
		}
		ExpectStored(t, dir, Union(texts, Under("a", members), Under("b", members)))
	})
}
