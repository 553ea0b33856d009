package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
)

func TestFourCollectorsAtOnce(t *testing.T) {
	for name, glob := range map[string]func(int) string{
		"their own inputs": func(i int) string { return fmt.Sprintf("output_%d??.dat", i+1) },
		"the same inputs":  func(int) string { return "output_*.dat" },
	} {
		t.Run(name, func(t *testing.T) {
			dir := writeFiles(t, t.TempDir(), tableSet(100, 500))
			var rivals []*process
			for i := range 4 {
				rivals = append(rivals, newProcess(dir, binary(t), glob(i)))
				check(t, rivals[i].Start())
			}
			for _, p := range rivals {
				p.finish(t).expect(t, 0)
			}
			expectStored(t, dir, tableSet(100, 500))
			expectFiles(t, dir, "collect.h5")
		})
	}
}

// suspended starts a run, and returns when it has stopped itself before the given call.
func suspended(t *testing.T, dir, op, glob string, args ...string) *process {
	t.Helper()
	p := trappedProcess(t, dir, syscall.SIGSTOP, 1, op, glob, args...)
	check(t, p.Start())
	t.Cleanup(func() { _ = p.Process.Kill() })
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(p.Process.Pid, &status, syscall.WUNTRACED, nil); err != nil || !status.Stopped() {
		t.Fatalf("the run did not reach %s %s: %v", op, glob, err)
	}
	return p
}

func TestASuspendedCollectorCannotPublish(t *testing.T) {
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "300ms")
	// The last two are after all its checks: only the loss of its draft stops it there.
	for _, at := range [][2]string{{"open", "output_1.dat"}, {"open", "*.tmp"}, {"sync", "*.tmp"}, {"rename", "collect.h5"}, {"link", "collect.h5"}} {
		dir := writeFiles(t, t.TempDir(), tableSet(0, 3))
		if at[0] != "link" {
			run(t, dir, "output_0.dat").expect(t, 0)
		}
		first := suspended(t, dir, at[0], at[1], "output_1.dat")
		run(t, dir, "output_2.dat").expect(t, 0, "waiting")
		check(t, first.Process.Signal(syscall.SIGCONT))
		first.finish(t).expect(t, 1, "run again")
		expectNothingLost(t, dir, tableSet(0, 3))
		run(t, dir, "*.dat").expect(t, 0)
		expectStored(t, dir, tableSet(0, 3))
		expectFiles(t, dir, "collect.h5")
	}
}

func TestALockFromAnotherHost(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), union(tableSet(0, 1), map[string]string{
		".collect.h5.lock": `{"host":"far","pid":4194305,"token":"T"}`, ".collect.h5.AAAAAAAAAAAA.tmp": "",
	}))
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "2s")
	p := newProcess(dir, binary(t), "*.dat")
	check(t, p.Start())
	for range 150 {
		check(t, os.Chtimes(filepath.Join(dir, ".collect.h5.lock"), time.Now(), time.Now()))
		time.Sleep(20 * time.Millisecond)
	}
	expectFiles(t, dir, ".collect.h5.lock", ".collect.h5.AAAAAAAAAAAA.tmp", "output_0.dat")
	p.finish(t).expect(t, 0, "process 4194305 on far")
	expectFiles(t, dir, "collect.h5")
}

func TestAnOutputChangedBehindTheLockIsNotOverwritten(t *testing.T) {
	for _, existing := range []bool{false, true} {
		dir := writeFiles(t, t.TempDir(), tableSet(0, 3))
		t.Chdir(dir)
		if existing {
			run(t, dir, "output_0.dat").expect(t, 0)
		}
		run(t, dir, "-o", "theirs.h5", "output_2.dat").expect(t, 0)
		runOn(fsystest.Hook(func(op, path string) error {
			if op == "sync" && strings.HasSuffix(path, ".tmp") {
				return os.Rename("theirs.h5", "collect.h5")
			}
			return nil
		}), "output_1.dat").expect(t, 1, "another program")
		expectStored(t, dir, tableSet(2, 3))
		expectNothingLost(t, dir, tableSet(1, 2))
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
		"a call that works and reports failure": func(op, _ string) error {
			drafts, _ := filepath.Glob(".*.tmp")
			switch op {
			case "link":
				_ = os.Link(drafts[0], "collect.h5")
			case "rename":
				_ = os.Rename(drafts[0], "collect.h5")
			}
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := writeFiles(t, t.TempDir(), tableSet(0, 2))
			t.Chdir(dir)
			runOn(hook, "output_0.dat").expect(t, 0)
			runOn(hook, "output_1.dat").expect(t, 0)
			expectStored(t, dir, tableSet(0, 2))
			expectFiles(t, dir, "collect.h5")
		})
	}
}
