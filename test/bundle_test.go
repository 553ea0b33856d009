package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestBundlesOfEveryKind(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		long := Under(strings.Repeat("long", 40), TableSet(2, 3))
		dir := WriteFiles(t, t.TempDir(), map[string]string{
			"gnu.tar.gz":  GnuBundle(t, Union(TableSet(0, 2), long, map[string]string{"._output_0.dat": "\x00\x05\x16\x07"}), "-z", "--format=gnu"),
			"sub/pax.tgz": GnuBundle(t, Union(TableSet(0, 2), long), "-z", "--format=pax"),
			"ustar.tar":   GnuBundle(t, TableSet(0, 2), "--format=ustar"),
			"joined.tar":  GnuBundle(t, TableSet(0, 1), "-z") + GnuBundle(t, TableSet(1, 2), "-z"),
			"odd.tar":     OddBundle(t, "../../output_0.dat", TableText(0, 4), "/etc/output_1.dat", TableText(1, 4), "output_0.dat", TableText(0, 4)),
		})
		Run(t, dir, "gnu.tar.gz", "ustar.tar").Expect(t, 1, "gnu.tar.gz: it is a bundle", "ustar.tar: it is a bundle", "--from-tars")
		Run(t, dir, layout, "-j4", "--from-tars", "-r", ".").Expect(t, 0)
		ExpectFiles(t, dir, "collect.h5")
		ExpectStored(t, dir, Union(Under("gnu", Union(TableSet(0, 2), long)), Under("sub/pax", Union(TableSet(0, 2), long)),
			Under("ustar", TableSet(0, 2)), Under("joined", TableSet(0, 2)), Under("odd", TableSet(0, 1)), Under("odd/etc", TableSet(1, 2))))
		Run(t, dir, "--from-tars", "gnu.tar.gz").Expect(t, 0, "Already done")
	})
}

func TestATableWithAnAppleNameIsNotDropped(t *testing.T) {
	t.Parallel()
	fork := "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X"
	dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tar": OddBundle(t,
		"._a.dat", fork, "a.dat", TableText(0, 4), "._1.dat", TableText(1, 4),
		"._empty.dat", "", "._job.log", fork, "._large.dat", fork+strings.Repeat("\x00", 5<<20))})
	Run(t, dir, "--from-tars", "n.tar").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
	ExpectStored(t, dir, map[string]string{"n/a.dat": TableText(0, 4), "n/._1.dat": TableText(1, 4)})

	WriteFiles(t, dir, map[string]string{"m.tar": OddBundle(t, "._cut.dat", "1 2\n3 4\n5\n", "._job.log", "took 5 s\n", "a.dat", TableText(0, 4))})
	Run(t, dir, "--from-tars", "m.tar").Expect(t, 3, "m.tar: ._cut.dat:3: ", "m.tar: ._job.log: ")
	ExpectFiles(t, dir, "collect.h5", "m.tar")

	WriteFiles(t, dir, map[string]string{"o.tar": OddBundle(t, "._notes", "words", "._a.dat", fork)})
	Run(t, dir, "--from-tars", "--store-other", "o.tar").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `print(list(h5py.File("collect.h5")["_files/o"]))`), "['._notes']")
}

func TestZerosAreNoBundle(t *testing.T) {
	t.Parallel()
	good := GnuBundle(t, TableSet(0, 1))
	dir := WriteFiles(t, t.TempDir(), map[string]string{"..tar": good, "b.tgz": strings.Repeat("\x00", 1<<20), "c.tar": strings.Repeat("\x00", 1024) + good})
	Run(t, dir, "--from-tars", "..tar", "b.tgz", "c.tar").Expect(t, 3, "b.tgz: it starts with zeros", "c.tar: it starts with zeros")
	ExpectFiles(t, dir, "b.tgz", "c.tar", "collect.h5")
}

func TestThePiecesOfAMemberGoTogether(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{
		"a.tar": OddBundle(t, "x.dat", TableText(1, 4)),
		"b.tar": OddBundle(t, "w.dat", TableText(3, 2), "x.dat", TableText(2, 6), "y.dat", TableText(4, 2)),
	})
	Run(t, dir, "--from-tars", "--flat", "--split-rows=2", "*.tar").Expect(t, 3, "b.tar: x.dat: another input")
	before := StoredIn(t, dir, "collect.h5")
	ExpectSame(t, NamesOf(before), []string{"w.dat/0", "x.dat/0", "x.dat/1", "y.dat/0"})
	WriteFiles(t, dir, map[string]string{"c.tar": OddBundle(t, "w.dat", TableText(3, 2), "x.dat", TableText(5, 2)+"ERROR\n"+TableText(5, 2))})
	Run(t, dir, "--from-tars", "--split-rows=2", "--replace", "c.tar").Expect(t, 3)
	ExpectStored(t, dir, before)
}

func TestASalvagedTableBesideOtherCopies(t *testing.T) {
	t.Parallel()
	plain := GnuBundle(t, TableSet(0, 3), "-b1")
	cut, good := Gzipped(t, plain[:4*512]), Gzipped(t, plain)
	flipped := Flipped(good, len(good)-6, 1) // in the checksum

	dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tar.gz": cut, "n.tgz": flipped, "o.tgz": good})
	Run(t, dir, "--from-tars", "--salvage", "n.tar.gz", "n.tgz", "o.tgz").Expect(t, 3, "n/output_0.dat: not stored after all")

	dir = WriteFiles(t, t.TempDir(), map[string]string{"n.tar.gz": cut, "n.tgz": good})
	args := []string{"--from-tars", "--salvage", "--part-size=1", "n.tar.gz", "n.tgz"}
	Run(t, dir, args...).Expect(t, 3, "run again to replace")
	ExpectFiles(t, dir, "collect.0001.h5", "collect.0002.h5", "n.tar.gz", "n.tgz")
	ExpectSame(t, Run(t, dir, append(args, "--json")...).Expect(t, 3).Outcome(t).Replaced, 1)
	ExpectFiles(t, dir, "collect.0001.h5", "collect.0002.h5", "n.tar.gz")

	dir = WriteFiles(t, t.TempDir(), map[string]string{"day1/n.tgz": cut, "day2/n.tgz": OddBundle(t, "output_0.dat", TableText(7, 4))})
	Run(t, dir, "--from-tars", "--flat", "--salvage", "day1/n.tgz").Expect(t, 3)
	Run(t, dir, "--from-tars", "day2/n.tgz").Expect(t, 1, "--replace")
}

func TestMembersKeepTheirOrderWhateverTheJobs(t *testing.T) {
	t.Parallel()
	bundles, want := map[string]string{}, []string(nil)
	for node := range 12 {
		var members []string
		for id := 40; id > 0; id-- {
			name := fmt.Sprintf("output_%d_%d.dat", node, id)
			members, want = append(members, name, TableText(id, 4)), append(want, name)
		}
		bundles[fmt.Sprintf("node%d.tgz", node)] = Gzipped(t, OddBundle(t, members...))
	}
	for _, jobs := range []string{"-j1", "-j8"} {
		dir := WriteFiles(t, t.TempDir(), bundles)
		Run(t, dir, jobs, "--flat", "--from-tars", "*.tgz").Expect(t, 0)
		ExpectSame(t, StoredOrder(t, filepath.Join(dir, "collect.h5")), want)
	}
}

func TestOtherMembersKeepABundle(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		scratch := WriteFiles(t, t.TempDir(), Union(TableSet(0, 1), map[string]string{"job.log": "done\n", "empty": ""}))
		Check(t, os.Link(filepath.Join(scratch, "output_0.dat"), filepath.Join(scratch, "output_1.dat")))
		Check(t, os.Symlink("output_0.dat", filepath.Join(scratch, "last.dat")))
		dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tgz": testenv.Run(t, scratch, "tar", "czf", "-", ".")})
		Run(t, dir, layout, "--from-tars", "n.tgz").Expect(t, 3, "n.tgz: ./job.log: ", "n.tgz: ./last.dat: ", "--store-other")
		ExpectFiles(t, dir, "collect.h5", "n.tgz")
		Run(t, dir, "--from-tars", "--store-other", "n.tgz").Expect(t, 0)
		ExpectFiles(t, dir, "collect.h5")
		ExpectStored(t, dir, map[string]string{"n/output_0.dat": TableText(0, 4), "n/output_1.dat": TableText(0, 4)})
		ExpectSame(t, testenv.Python(t, dir, `g = h5py.File("collect.h5")["_files/n"]; print([g[n][...].tobytes() for n in sorted(g)])`),
			`[b'', b'done\n', b'output_0.dat']`)
	})
}

func TestABadMemberKeepsItsBundle(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{
		"ragged.tar": OddBundle(t, "a.dat", "1 2 3\n4 5 6\n7\n", "b.dat", TableText(1, 4)),
		"twice.tar":  OddBundle(t, "a.dat", TableText(1, 4), "./a.dat", TableText(2, 4)),
		"clash.tar":  OddBundle(t, "a.dat", TableText(1, 4), "a.dat/b.dat", TableText(2, 4), "c.dat/d.dat", TableText(1, 4), "c.dat", TableText(1, 4)),
		"short.tar":  GnuBundle(t, Union(TableSet(0, 20), map[string]string{"x.dat": TableText(1, 2)})),
	})
	Run(t, dir, "--from-tars", "*.tar").Expect(t, 3, "ragged.tar: a.dat:3: ", "twice.tar: a.dat: this member is an older copy",
		"clash.tar: a.dat/b.dat: ", "clash.tar: c.dat: ", "short.tar: short/x.dat: only 2 rows")
	ExpectFiles(t, dir, "clash.tar", "collect.h5", "ragged.tar", "short.tar", "twice.tar")
}

// damagedCopies returns a bundle of these tables cut between its blocks, cut in
// the trailer of gzip, and with single bytes changed.
func damagedCopies(t *testing.T, tables map[string]string) (copies []string) {
	plain, packed := GnuBundle(t, tables, "-b1"), GnuBundle(t, tables, "-z")
	for cut := 512; cut < len(plain)-512; cut += 512 {
		copies = append(copies, plain[:cut], Gzipped(t, plain[:cut]))
	}
	for cut := 1; cut <= 9; cut++ {
		copies = append(copies, packed[:len(packed)-cut])
	}
	for at := 12; at < len(packed); at += 19 {
		copies = append(copies, Flipped(packed, at, 0xff))
	}
	return copies
}

func TestNothingComesFromADamagedBundle(t *testing.T) {
	t.Parallel()
	damaged, sound := damagedCopies(t, TableSet(0, 3)), GnuBundle(t, TableSet(0, 3), "-z")
	// With --flat, the member of c.tgz has the name of one that is taken back.
	neighbours := map[string]string{"a.tgz": GnuBundle(t, TableSet(5, 6)), "c.tgz": GnuBundle(t, TableSet(0, 1))}
	InBothLayouts(t, func(t *testing.T, layout string) {
		for _, bad := range Thinned(damaged) {
			dir := WriteFiles(t, t.TempDir(), Union(neighbours, map[string]string{"b.tgz": bad}))
			o := Run(t, dir, layout, "--json", "--flat", "--from-tars", "*.tgz").Expect(t, 3, "b.tgz: ", "nothing is taken from it").Outcome(t)
			ExpectSame(t, []int{o.Collected, o.AlreadyPresent, len(o.Refused)}, []int{2, 0, 1})
			ExpectFiles(t, dir, "b.tgz", "collect.h5")
			ExpectStored(t, dir, Union(TableSet(0, 1), TableSet(5, 6)))

			WriteFiles(t, dir, map[string]string{"b.tgz": sound})
			Run(t, dir, "--from-tars", "*.tgz").Expect(t, 0)
			ExpectStored(t, dir, Union(TableSet(0, 3), TableSet(5, 6)))
		}
	})
}

func TestADamagedBundleReplacesNothing(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tar": GnuBundle(t, TableSet(0, 1))})
		Run(t, dir, layout, "--from-tars", "n.tar").Expect(t, 0)
		WriteFiles(t, dir, map[string]string{"n.tar": OddBundle(t, "output_0.dat", TableText(9, 4), "x.dat", "1")[:1200], "o.tar": GnuBundle(t, TableSet(0, 1))})
		Run(t, dir, "--replace", "--from-tars", "*.tar").Expect(t, 3, "cut short")
		Run(t, dir, "--replace", "--salvage", "--from-tars", "*.tar").Expect(t, 1, "never replaces")
		ExpectStored(t, dir, Union(Under("n", TableSet(0, 1)), Under("o", TableSet(0, 1))))
	})
}

func TestSalvage(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		wrong := map[string]string{"output_0.dat": TableText(9, 4)}
		cut := Gzipped(t, GnuBundle(t, Union(TableSet(0, 3), wrong))[:6*512+10])
		dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tgz": cut})
		Run(t, dir, layout, "--from-tars", "n.tgz").Expect(t, 1, "--salvage")
		for range 2 {
			Run(t, dir, layout, "--from-tars", "--salvage", "n.tgz").Expect(t, 3, "unchecked")
			ExpectFiles(t, dir, "collect.h5", "n.tgz")
			ExpectStored(t, dir, Under("n", Union(TableSet(0, 2), wrong)))
		}
		o := Run(t, WriteFiles(t, dir, map[string]string{"n.tgz": GnuBundle(t, TableSet(0, 3), "-z")}), "--json", "--from-tars", "n.tgz").Expect(t, 0).Outcome(t)
		ExpectSame(t, o.Replaced, 2)
		ExpectStored(t, dir, Under("n", TableSet(0, 3)))

		dir = WriteFiles(t, t.TempDir(), map[string]string{"a/n.tgz": cut, "b/n.tgz": GnuBundle(t, TableSet(0, 3))})
		Run(t, dir, layout, "--flat", "--from-tars", "--salvage", "*/n.tgz").Expect(t, 3)
		ExpectStored(t, dir, TableSet(0, 3))
	})
}

func TestOnlyACopyOfTheSameRunReplacesASalvagedTable(t *testing.T) {
	t.Parallel()
	cut := GnuBundle(t, TableSet(0, 1))[:3*512]
	dir := WriteFiles(t, t.TempDir(), map[string]string{"n1.tar": cut, "n2.tar": OddBundle(t, "output_0.dat", TableText(9, 4))})
	Run(t, dir, "--flat", "--from-tars", "--salvage", "*.tar").Expect(t, 3, "n2.tar: output_0.dat: another input")
	Run(t, dir, "--from-tars", "n2.tar").Expect(t, 1, `from "n1/output_0.dat"`)
	testenv.Python(t, dir, `h5py.File("collect.h5", "a")["output_0.dat"].attrs["mine"] = 7`)
	Run(t, WriteFiles(t, dir, map[string]string{"n1.tar": GnuBundle(t, TableSet(0, 1))}), "--from-tars", "n1.tar").Expect(t, 0, "replacing")
	runs, _ := Collection(t, filepath.Join(dir, "collect.h5"))
	ExpectSame(t, runs[0].Params["mine"], any(7))
}

func TestADamagedBundleDoesNotShapeTheCube(t *testing.T) {
	t.Parallel()
	bad := Gzipped(t, OddBundle(t, "a.dat", "1 2\n", "b.dat", "1 2\n", "c.dat", "1 2\n"))
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.tgz": bad[:len(bad)-2], "b.tgz": GnuBundle(t, TableSet(0, 2))})
	Run(t, dir, "--layout=stack", "--from-tars", "*.tgz").Expect(t, 3)
	ExpectStored(t, dir, Under("b", TableSet(0, 2)))
}

func TestALargeMemberIsSpooled(t *testing.T) {
	t.Parallel()
	large := strings.Repeat(TableText(1, 100), 5000)
	dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tgz": Gzipped(t, OddBundle(t, "large.dat", large, "large.log", large))})
	Run(t, dir, "--from-tars", "--store-other", "n.tgz").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
	ExpectStored(t, dir, map[string]string{"n/large.dat": large})
}
