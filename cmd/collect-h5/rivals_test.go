package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestAPartIsDeletedOnlyUnderItsLock(t *testing.T) {
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	t.Chdir(dir)
	Run(t, dir, "-opart.h5", "output_0.dat").Expect(t, 0)
	adder := suspended(t, dir, "rename", "part.h5", "-opart.h5", "output_1.dat")
	runOn(fsystest.Hook(func(op, path string) error {
		if op == "read" && path == ".part.h5.lock" {
			return adder.Process.Signal(syscall.SIGCONT)
		}
		return nil
	}), "merge", "part.h5").Expect(t, 3, "changed after it was read")
	adder.Finish(t).Expect(t, 0)
	Run(t, dir, "merge", "part.h5").Expect(t, 0)
	ExpectStored(t, dir, TableSet(0, 2))
}

func TestTwoMergesDoNotDeleteEachOthersOutput(t *testing.T) {
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	Run(t, dir, "-oa.h5", "*.dat").Expect(t, 0)
	Run(t, dir, "merge", "-kob.h5", "a.h5").Expect(t, 0)
	Run(t, dir, "merge", "-koa.h5", "b.h5").Expect(t, 0)
	Run(t, dir, "merge", "-kob.h5", "a.h5").Expect(t, 0)
	first := suspended(t, dir, "open", ".b.h5.lock", "merge", "-oa.h5", "b.h5")
	Run(t, dir, "merge", "-ob.h5", "a.h5").Expect(t, 0)
	Check(t, first.Process.Signal(syscall.SIGCONT))
	first.Finish(t).Expect(t, 3, "changed after it was read")
	ExpectNothingLost(t, dir, TableSet(0, 2))
}

func TestASuspendedCollectorCannotPublish(t *testing.T) {
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "300ms")
	// The last two are after all its checks: only the loss of its draft stops it there.
	for _, at := range [][2]string{{"open", "output_1.dat"}, {"open", "*.tmp"}, {"sync", "*.tmp"}, {"rename", "collect.h5"}, {"link", "collect.h5"}} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
		if at[0] != "link" {
			Run(t, dir, "output_0.dat").Expect(t, 0)
		}
		first := suspended(t, dir, at[0], at[1], "output_1.dat")
		Run(t, dir, "output_2.dat").Expect(t, 0, "waiting")
		Check(t, first.Process.Signal(syscall.SIGCONT))
		first.Finish(t).Expect(t, 1, "run again")
		ExpectNothingLost(t, dir, TableSet(0, 3))
		Run(t, dir, "*.dat").Expect(t, 0)
		ExpectStored(t, dir, TableSet(0, 3))
		ExpectFiles(t, dir, "collect.h5")
	}
}

func TestAnOutputChangedBehindTheLockIsNotOverwritten(t *testing.T) {
	for _, existing := range []bool{false, true} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
		t.Chdir(dir)
		if existing {
			Run(t, dir, "output_0.dat").Expect(t, 0)
		}
		Run(t, dir, "-o", "theirs.h5", "output_2.dat").Expect(t, 0)
		runOn(fsystest.Hook(func(op, path string) error {
			if op == "sync" && strings.HasSuffix(path, ".tmp") {
				return os.Rename("theirs.h5", "collect.h5")
			}
			return nil
		}), "output_1.dat").Expect(t, 1, "another program")
		ExpectStored(t, dir, TableSet(2, 3))
		ExpectNothingLost(t, dir, TableSet(1, 2))
	}
}

func TestOddFileSystems(t *testing.T) {
	for name, hook := range map[string]fsystest.Hook{
		"no hard links": func(op, _ string) error {
			if op == "link" {
				return syscall.EPERM
			}
			return nil
		},
		"a call that works and reports failure": func(op, path string) error {
			drafts, _ := filepath.Glob(".*.tmp")
			switch {
			case filepath.Base(path) != "collect.h5": // The job first tries a link between two names of its own.
			case op == "link":
				_ = os.Link(drafts[0], "collect.h5")
			case op == "rename":
				_ = os.Rename(drafts[0], "collect.h5")
			}
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
			t.Chdir(dir)
			runOn(hook, "output_0.dat").Expect(t, 0)
			runOn(hook, "output_1.dat").Expect(t, 0)
			ExpectStored(t, dir, TableSet(0, 2))
			ExpectFiles(t, dir, "collect.h5")
		})
	}
}

// An NFS client may take the old version's name away before it renames the draft: see commit/replace.go.
func TestAJobKilledInTheMiddleOfARename(t *testing.T) {
	for output, flags := range map[string][]string{"collect.h5": nil, "collect.0001.h5": {"--part-size=1G"}} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
		args := append(flags, "--replace", "*.dat")
		Run(t, dir, args...).Expect(t, 0)
		changed := texts{"output_1.dat": TableText(7, 4)}
		WriteFiles(t, dir, changed)
		trappedProcess(t, dir, syscall.SIGKILL, 1, "rename", output, args...).Finish(t).Expect(t, killed)
		Check(t, os.Remove(filepath.Join(dir, output)))

		Run(t, dir, args...).Expect(t, 0)
		ExpectStored(t, dir, Union(TableSet(0, 1), changed))
		ExpectFiles(t, dir, output)
	}
}
