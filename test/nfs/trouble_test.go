//go:build deploy

package nfs

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// impatient makes a job take over a lock whose holder has been still for a second.
const impatient = "COLLECT_H5_LOCK_TIMEOUT=1s"

func TestRivalsWithTheirOwnInputs(t *testing.T) {
	onBothVersions(t, func(s share) {
		WriteFiles(s, s.dir, TableSet(10, 50))
		together(s, s.a.job("output_1?.dat"), s.b.job("output_2?.dat"), s.a.job("output_3?.dat"), s.b.job("output_4?.dat"))
		s.expectOnly(TableSet(10, 50))
	})
}

func TestRivalsWithTheSameInputs(t *testing.T) {
	onBothVersions(t, func(s share) {
		WriteFiles(s, s.dir, TableSet(0, 100))
		together(s, s.a.job("*.dat"), s.b.job("*.dat"))
		s.expectOnly(TableSet(0, 100))
	})
}

func TestTheOtherClientFinishesAKilledJob(t *testing.T) {
	for name, call := range map[string]struct {
		n        int
		op, glob string
	}{
		"before the sync":   {1, "sync", "*.tmp"},
		"before publishing": {1, "rename", "collect.h5"},
		"while deleting":    {5, "delete", "*.dat"},
	} {
		t.Run(name, func(t *testing.T) {
			onBothVersions(t, func(s share) {
				WriteFiles(s, s.b.dir, TableSet(0, 10))
				s.b.run("*.dat").Expect(s, 0)
				WriteFiles(s, s.b.dir, TableSet(10, 20))

				s.a.trapped(syscall.SIGKILL, call.n, call.op, call.glob, "*.dat").Finish(s).Expect(s, -1)
				ExpectNothingLost(s, s.dir, TableSet(0, 20))
				s.b.job("*.dat").With(impatient).Finish(s).Expect(s, 0)
				s.expectOnly(TableSet(0, 20))
			})
		})
	}
}

func TestAStalledJobCannotPublishOverItsSuccessor(t *testing.T) {
	for name, withReader := range map[string]bool{"alone": false, "beside a reader": true} {
		t.Run(name, func(t *testing.T) {
			onBothVersions(t, func(s share) {
				WriteFiles(s, s.dir, TableSet(10, 40))
				s.a.run("output_1?.dat").Expect(s, 0)
				release := func() {}
				if withReader {
					release = holdOpen(s.a)
				}
				stalled := s.a.suspended("rename", "collect.h5", "output_2?.dat")
				s.b.job("output_3?.dat").With(impatient).Finish(s).Expect(s, 0)
				s.a.resume(stalled).Expect(s, 1, "run again")
				release()

				ExpectNothingLost(s, s.dir, TableSet(10, 40))
				s.a.run("output_2?.dat").Expect(s, 0)
				s.expectOnly(TableSet(10, 40))
			})
		})
	}
}

func TestASourceThatTheOtherClientChangesStays(t *testing.T) {
	const source = "output_3.dat"
	for name, change := range map[string]string{
		"a row is appended": `echo 9.5 9.25 >>"$0"`,
		"a digit changes":   `printf 7 | dd of="$0" conv=notrunc status=none`,
		"it is replaced":    `cp -p "$0" new && mv new "$0"`,
	} {
		t.Run(name, func(t *testing.T) {
			onBothVersions(t, func(s share) {
				for output, command := range map[string][]string{
					"collect.h5": {"*.dat"},
					"all.tar.gz": {"pack", "-o", "all.tar.gz", "*.dat"},
				} {
					WriteFiles(s, s.a.dir, TableSet(0, 10))
					job := s.a.suspended("link", output, command...)
					s.b.process("sh", "-c", change, source).Finish(s).Expect(s, 0)
					changed := ContentOf(s, s.dir, source)

					s.a.resume(job).Expect(s, 3, source, "changed")
					ExpectFiles(s, s.dir, output, source)
					ExpectText(s, ContentOf(s, s.dir, source), changed)
					Check(s, os.Remove(filepath.Join(s.a.dir, output)))
				}
			})
		})
	}
}

// A client learns of a full disk late: when it syncs or closes.
func TestAFullExport(t *testing.T) {
	onBothVersions(t, func(s share) {
		old := TableSet(0, 10)
		WriteFiles(s, s.dir, old)
		s.a.run("*.dat").Expect(s, 0)
		before := ContentOf(s, s.dir, "collect.h5")
		large := texts{"large.dat": TableText(1, 20_000)}
		WriteFiles(s, s.a.dir, large)

		free := fillDisk(s, 32<<10)
		for _, command := range [][]string{
			{"large.dat"},
			{"--level=0", "-o", "new.h5", "large.dat"},
			{"pack", "-o", "new.tar.gz", "large.dat"},
		} {
			s.a.run(command...).Expect(s, 1, "space")
			ExpectFiles(s, s.dir, "collect.h5", "large.dat")
			ExpectText(s, ContentOf(s, s.dir, "collect.h5"), before)
		}
		free()
		s.b.run("large.dat").Expect(s, 0)
		s.expectOnly(Union(old, large))
	})
}

// fillDisk takes all but some bytes of the export, until free is called or the test ends.
func fillDisk(s share, leave int64) (free func()) {
	syscall.Sync() // the blocks of deleted files count as free only after that
	var disk syscall.Statfs_t
	Check(s, syscall.Statfs(serverDisk, &disk))
	filler, err := os.CreateTemp(serverDisk, "")
	Check(s, err)
	free = func() { _ = os.Remove(filler.Name()) }
	s.Cleanup(free)
	Check(s, syscall.Fallocate(int(filler.Fd()), 0, 0, int64(disk.Bavail)*disk.Bsize-leave))
	Check(s, filler.Close())
	return free
}

// holdOpen keeps the output open on a client, as a notebook would, until release is called.
func holdOpen(c client) (release func()) {
	f, err := os.Open(filepath.Join(c.dir, "collect.h5"))
	Check(c, err)
	return func() { Check(c, f.Close()) }
}

// The client moves a file that is open out of the way before it renames another over it.
func TestAddingTakesOneRename(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		onBothVersions(t, func(s share) {
			WriteFiles(s, s.dir, TableSet(10, 30))
			s.a.run(layout, "output_1?.dat").Expect(s, 0)
			before := s.a.calls()["RENAME"]
			s.a.run("output_2?.dat").Expect(s, 0)
			ExpectSame(s, s.a.calls()["RENAME"]-before, 1)
		})
	})
}

func TestAFailedRenameUnderAReaderLosesNothing(t *testing.T) {
	onBothVersions(t, func(s share) {
		WriteFiles(s, s.dir, TableSet(10, 30))
		s.a.run("output_1?.dat").Expect(s, 0)
		release := holdOpen(s.a)
		job := s.a.suspended("rename", "collect.h5", "output_2?.dat")
		Check(s, os.Remove(Glob(s, s.dir, ".*.tmp")[0]))
		s.a.resume(job).Expect(s, 1)
		release()

		s.b.run("output_2?.dat").Expect(s, 0)
		s.expectOnly(TableSet(10, 30))
	})
}

// A client remembers which file a name leads to, and opening it asks the server only about that file.
func TestANewFileUnderASourcesNameStays(t *testing.T) {
	const source = "run/output_0.dat"
	for name, call := range map[string]struct{ op, glob string }{
		"before it is read": {"open", "output_0.dat"},
		"after it is read":  {"link", "collect.h5"},
	} {
		t.Run(name, func(t *testing.T) {
			onBothVersions(t, func(s share) {
				// In another folder than the output's, no other call shows the client that the folder has changed.
				WriteFiles(s, s.a.dir, Under("run", TableSet(0, 1)))
				job := s.a.suspended(call.op, call.glob, source)
				s.b.process("sh", "-c", `mv "$0" run/backup && echo 1 2 >"$0"`, source).Finish(s).Expect(s, 0)
				s.a.resume(job)
				ExpectNothingLost(s, s.dir, texts{source: "1 2\n"})
			})
		})
	}
}

func TestANewFileUnderTheOutputsNameStays(t *testing.T) {
	onBothVersions(t, func(s share) {
		WriteFiles(s, s.dir, TableSet(0, 2))
		s.a.run("output_0.dat").Expect(s, 0)
		job := s.a.suspended("sync", "*.tmp", "output_1.dat")
		s.b.process("sh", "-c", "mv collect.h5 backup && echo theirs >collect.h5").Finish(s).Expect(s, 0)

		s.a.resume(job).Expect(s, 1, "another program")
		ExpectText(s, ContentOf(s, s.dir, "collect.h5"), "theirs\n")
	})
}
