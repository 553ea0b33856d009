//go:build deploy

package nfs

import (
	"fmt"
	"path/filepath"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

type texts = map[string]string

func TestCollectAndAdd(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		onBothVersions(t, func(s share) { collectAndAdd(s, layout) })
	})
}

// On sshfs the two names of a hard link show different inodes.
func TestCollectAndAddOnSSHFS(t *testing.T) {
	s := newShare(t, "/mnt/sshfs", "/mnt/sshfs")
	collectAndAdd(s, "--layout=tree")
}

// collectAndAdd lets the clients take turns, so each finds in its cache an output that the other has replaced.
func collectAndAdd(s share, layout string) {
	for turn, c := range []client{s.a, s.b, s.a} {
		WriteFiles(s, c.dir, TableSet(10*turn, 10*turn+10))
		c.run(layout, "*.dat").Expect(s, 0)
		s.expectOnly(TableSet(0, 10*turn+10))
	}
	s.b.run("verify", "collect.h5").Expect(s, 0)
}

func TestPackAndCollectTheBundles(t *testing.T) {
	onBothVersions(t, func(s share) {
		WriteFiles(s, s.dir, TableSet(10, 30))
		s.a.run("pack", "-o", "a.tar.gz", "output_1?.dat").Expect(s, 0)
		s.b.run("pack", "-o", "b.tar.gz", "output_2?.dat").Expect(s, 0)
		ExpectFiles(s, s.dir, "a.tar.gz", "b.tar.gz")

		s.a.run("--from-tars", "--flat", "a.tar.gz", "b.tar.gz").Expect(s, 0)
		s.expectOnly(TableSet(10, 30))
	})
}

func TestShardsAndMerge(t *testing.T) {
	onBothVersions(t, func(s share) {
		WriteFiles(s, s.dir, TableSet(0, 40))
		together(s,
			s.a.job("--shard=0/2", "-o", "shard0.h5", "*.dat"),
			s.b.job("--shard=1/2", "-o", "shard1.h5", "*.dat"))
		s.a.run("merge", "-o", "collect.h5", "shard0.h5", "shard1.h5").Expect(s, 0)
		s.expectOnly(TableSet(0, 40))
	})
}

func TestAFolderForEachRun(t *testing.T) {
	onBothVersions(t, func(s share) {
		files := texts{}
		for seed := range 4 {
			run := Union(TableSet(seed, seed+1), texts{"job.log": "done\n", "empty": ""})
			files = Union(files, Under(fmt.Sprint("runs/seed=", seed), run))
		}
		WriteFiles(s, s.b.dir, files)
		s.a.run("--all", "runs").Expect(s, 0)
		ExpectSame(s, Glob(s, s.dir, "*"), []string{filepath.Join(s.dir, "collect.h5")})

		s.b.run("extract", "collect.h5").Expect(s, 0)
		for name, text := range files {
			ExpectText(s, ContentOf(s, s.dir, name), text)
		}
	})
}

func TestAFolderThatTheOtherClientAddsToStays(t *testing.T) {
	onBothVersions(t, func(s share) {
		WriteFiles(s, s.a.dir, Under("runs/a", TableSet(0, 1)))
		job := s.a.suspended("link", "collect.h5", "--all", "runs")
		WriteFiles(s, s.b.dir, Under("runs/a", TableSet(1, 2)))
		s.a.resume(job)
		ExpectFiles(s, s.dir, "collect.h5", "runs/a/output_0.dat", "runs/a/output_1.dat")
	})
}

func TestEdit(t *testing.T) {
	InBothLayouts(t, func(t *testing.T, layout string) {
		onBothVersions(t, func(s share) {
			WriteFiles(s, s.dir, TableSet(0, 10))
			s.a.run(layout, "*.dat").Expect(s, 0)
			renames := s.b.calls()["RENAME"]
			s.b.run("edit", "collect.h5", "--rename", "p1=seed").Expect(s, 0)
			ExpectSame(s, s.b.calls()["RENAME"]-renames, 1) // see TestAddingTakesOneRename
			s.a.run("edit", "collect.h5", "--where", "seed>6", "--remove", "--yes").Expect(s, 0)
			s.expectOnly(TableSet(0, 7))
		})
	})
}

func TestExtract(t *testing.T) {
	onBothVersions(t, func(s share) {
		tables := TableSet(0, 10)
		WriteFiles(s, s.dir, tables)
		s.a.run("*.dat").Expect(s, 0)
		s.b.run("extract", "collect.h5").Expect(s, 0)
		ExpectFiles(s, s.dir, append(NamesOf(tables), "collect.h5")...)
		for name, text := range tables {
			ExpectText(s, ContentOf(s, s.dir, name), text)
		}
	})
}

// together starts all jobs at once. Each must succeed.
func together(s share, jobs ...*Process) {
	s.Helper()
	for _, job := range jobs {
		Check(s, job.Start())
	}
	for _, job := range jobs {
		job.Finish(s).Expect(s, 0)
	}
}
