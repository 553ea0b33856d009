package main

import (
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestSignals(t *testing.T) {
	t.Parallel()
	texts := TableSet(0, 60)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2} {
		dir := WriteFiles(t, t.TempDir(), texts)
		o := trappedProcess(t, dir, signal, 1, "open", "output_30.dat", "--dtype=float64", "--in-flight=1", "--json", "*.dat").Finish(t).Expect(t, 4, "again").Outcome(t)
		ExpectSame(t, []int{o.Collected, o.Deleted, o.Unread}, []int{30, 30, 30})
		ExpectFiles(t, dir, append(NamesOf(TableSet(30, 60)), "collect.h5")...)
		Run(t, dir, "*.dat").Expect(t, 0)
		ExpectStored(t, dir, texts)
	}
	dir := WriteFiles(t, t.TempDir(), texts)
	trappedProcess(t, dir, syscall.SIGTERM, 1, "open", "output_30.dat", "--strict", "*.dat").Finish(t).Expect(t, 1, "--strict")
	trappedProcess(t, dir, syscall.SIGINT, 1, "open", "output_30.dat", "*.dat").Finish(t).Expect(t, 130)
	trappedProcess(t, dir, syscall.SIGINT, 1, "sync", "*.tmp", "*.dat").Finish(t).Expect(t, 130)
	ExpectFiles(t, dir, NamesOf(texts)...)
	trappedProcess(t, dir, syscall.SIGINT, 5, "delete", "*.dat", "--in-flight=1", "*.dat").Finish(t).Expect(t, 130)
	ExpectNothingLost(t, dir, texts)
}

func TestNohupOutlivesAHangup(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
	trapped := trappedProcess(t, dir, syscall.SIGHUP, 1, "open", "output_1.dat", "--in-flight=1", "*.dat")
	p := NewProcess(dir, "nohup", trapped.Args...)
	p.Env = trapped.Env
	p.Finish(t).Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
}

func TestAStoppedRunKeepsWhatTheNextCouldReplace(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a/x.dat": TableText(1, 2), "b/stop.dat": TableText(2, 2), "c/x.dat": TableText(3, 2)})
	args := []string{"--flat", "--replace", "--in-flight=1", "--dtype=float64", "-r", "."}
	ExpectSame(t, trappedProcess(t, dir, syscall.SIGTERM, 1, "open", "stop.dat", append(args, "--json")...).Finish(t).Expect(t, 4).Outcome(t).Collected, 1)
	Run(t, dir, args...).Expect(t, 3)
	ExpectFiles(t, dir, "a/x.dat", "c/x.dat", "collect.h5")
}

func TestAStopDoesNotLetAShortTableThrough(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 30), map[string]string{"output_1.dat": TableText(1, 2)}))
	trappedProcess(t, dir, syscall.SIGTERM, 1, "open", "output_4.dat", "--dtype=float64", "--in-flight=1", "*.dat").Finish(t).Expect(t, 4, "output_1.dat: only 2 rows")
	trappedProcess(t, dir, syscall.SIGTERM, 1, "sync", "*.tmp", "--strict", "output_2?.dat").Finish(t).Expect(t, 1, "--strict")
	ExpectStored(t, dir, Union(TableSet(0, 1), TableSet(2, 4)))
}

func TestASignalInsideABundleTakesItsMembersBack(t *testing.T) {
	t.Parallel()
	// The signal comes before the second read of b.tar, which is too large for one.
	large := OddBundle(t, "first.dat", TableText(1, 4), "second.dat", TableText(2, 4), "last.dat", strings.Repeat(TableText(3, 100), 5000))
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.tar": GnuBundle(t, TableSet(0, 1)), "b.tar": large})
	trappedProcess(t, dir, syscall.SIGTERM, 2, "read", "b.tar", "--dtype=float64", "-j1", "--from-tars", "*.tar").Finish(t).Expect(t, 4)
	ExpectFiles(t, dir, "b.tar", "collect.h5")
	ExpectStored(t, dir, Under("a", TableSet(0, 1)))
}

func TestASignalEndsTheWaitForAList(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := trappedProcess(t, dir, syscall.SIGTERM, 1, "list", "*", "-T", "-")
	stalled, err := p.StdinPipe()
	Check(t, err)
	p.Finish(t).Expect(t, 4)
	_ = stalled.Close()
	ExpectFiles(t, dir)
}

func TestPackSignals(t *testing.T) {
	t.Parallel()
	dir, texts := NodeScratch(t, 5)
	signalled := func(signal syscall.Signal) Result {
		return trappedProcess(t, dir, signal, 1, "open", "output_3.dat", "pack", "--in-flight", "1", "-o", "a.tar.gz", "*.dat").Finish(t)
	}
	signalled(syscall.SIGINT).Expect(t, exitInterrupted)
	ExpectFiles(t, dir, slices.Collect(maps.Keys(texts))...)

	signalled(syscall.SIGTERM).Expect(t, exitStopped, "under another name")
	ExpectFiles(t, dir, "a.tar.gz", "output_3.dat", "output_4.dat")
	Run(t, dir, "pack", "-o", "b.tar.gz", "*.dat").Expect(t, exitOK)
	ExpectFiles(t, dir, "a.tar.gz", "b.tar.gz")
	ExpectPacked(t, dir, texts)
}
