package main

import (
	"os"
	"syscall"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

var twoRuns = texts{
	"runs/T1/a.in": "go\n", "runs/T1/out.dat": TableText(1, 4), "runs/T1/z.log": "busy\n",
	"runs/T2/a.in": "go\n", "runs/T2/out.dat": TableText(2, 4), "runs/T2/z.log": "done\n",
}

func TestARunThatStirsBeforeTheDeletionStaysWhole(t *testing.T) {
	dir := WriteFiles(t, t.TempDir(), twoRuns)
	t.Chdir(dir)
	stir := call{1, "link", "collect.h5"}.hook(func() error { return os.WriteFile("runs/T1/z.log", []byte("busy again\n"), 0o666) })
	runOn(stir, "--all", "runs").Expect(t, exitPartial, "z.log: stored, but not deleted", "for a restart: runs/T1/")
	ExpectFiles(t, dir, "collect.h5", "runs/T1/a.in", "runs/T1/out.dat", "runs/T1/z.log")
}

func TestASignalLeavesNoHalfRun(t *testing.T) {
	files := texts{}
	for _, run := range []string{"T1", "T2", "T3", "T4", "T5"} {
		files = Union(files, Under("runs/"+run, texts{"a.in": "go\n", "out.dat": TableText(1, 4), "z" + run + ".log": "done\n", "zz": "end\n"}))
	}
	dir := WriteFiles(t, t.TempDir(), files)
	trappedProcess(t, dir, syscall.SIGTERM, 1, "open", "zT4.log", "--all", "--in-flight=1", "runs").Finish(t).Expect(t, exitStopped)
	ExpectFiles(t, dir, "collect.h5", "runs/T4/a.in", "runs/T4/out.dat", "runs/T4/zT4.log", "runs/T4/zz",
		"runs/T5/a.in", "runs/T5/out.dat", "runs/T5/zT5.log", "runs/T5/zz")
	Run(t, dir, "--all", "runs").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
}

func TestARunInWhichAFileAppearsStaysWhole(t *testing.T) {
	dir := WriteFiles(t, t.TempDir(), twoRuns)
	t.Chdir(dir)
	appear := call{1, "link", "collect.h5"}.hook(func() error { return os.WriteFile("runs/T1/new.chk", nil, 0o666) })
	runOn(appear, "--all", "runs").Expect(t, exitPartial, "runs/T1/new.chk has appeared", "for a restart: runs/T1/")
	ExpectFiles(t, dir, "collect.h5", "runs/T1/a.in", "runs/T1/new.chk", "runs/T1/out.dat", "runs/T1/z.log")
}
