//go:build deploy

package nfs

import (
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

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

func TestExtract(t *testing.T) {
	onBothVersions(t, func(s share) {
		texts := TableSet(0, 10)
		WriteFiles(s, s.dir, texts)
		s.a.run("*.dat").Expect(s, 0)
		s.b.run("extract", "collect.h5").Expect(s, 0)
		ExpectFiles(s, s.dir, append(NamesOf(texts), "collect.h5")...)
		for name, text := range texts {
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
