package main

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// gnuBundle returns what GNU tar makes of texts, in the order of their names.
func gnuBundle(t *testing.T, texts map[string]string, flags ...string) string {
	t.Helper()
	return testenv.Run(t, writeFiles(t, t.TempDir(), texts), "tar", append(flags, "--sort=name", "-cf", "-", ".")...)
}

// oddBundle takes names and texts in turn, for what GNU tar will not write.
func oddBundle(t *testing.T, members ...string) string {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for ; len(members) > 0; members = members[2:] {
		check(t, w.WriteHeader(&tar.Header{Name: members[0], Size: int64(len(members[1]))}))
		_, err := w.Write([]byte(members[1]))
		check(t, err)
	}
	check(t, w.Close())
	return b.String()
}

func under(folder string, texts map[string]string) map[string]string {
	moved := map[string]string{}
	for name, text := range texts {
		moved[folder+"/"+name] = text
	}
	return moved
}

func TestBundlesOfEveryKind(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		long := under(strings.Repeat("long", 40), tableSet(2, 3))
		dir := writeFiles(t, t.TempDir(), map[string]string{
			"gnu.tar.gz":  gnuBundle(t, union(tableSet(0, 2), long, map[string]string{"._output_0.dat": "\x00\x05"}), "-z", "--format=gnu"),
			"sub/pax.tgz": gnuBundle(t, union(tableSet(0, 2), long), "-z", "--format=pax"),
			"ustar.tar":   gnuBundle(t, tableSet(0, 2), "--format=ustar"),
			"joined.tar":  gnuBundle(t, tableSet(0, 1), "-z") + gnuBundle(t, tableSet(1, 2), "-z"),
			"odd.tar":     oddBundle(t, "../../output_0.dat", tableText(0, 4), "/etc/output_1.dat", tableText(1, 4), "output_0.dat", tableText(0, 4)),
		})
		run(t, dir, "gnu.tar.gz", "ustar.tar").expect(t, 1, "gnu.tar.gz: it is a tar bundle", "ustar.tar: it is a tar bundle", "--from-tars")
		run(t, dir, layout, "-j4", "--from-tars", "-r", ".").expect(t, 0)
		expectFiles(t, dir, "collect.h5")
		expectStored(t, dir, union(under("gnu", union(tableSet(0, 2), long)), under("sub/pax", union(tableSet(0, 2), long)),
			under("ustar", tableSet(0, 2)), under("joined", tableSet(0, 2)), under("odd", tableSet(0, 1)), under("odd/etc", tableSet(1, 2))))
		run(t, dir, "--from-tars", "gnu.tar.gz").expect(t, 0, "Already done")
	})
}

func TestATableWithAnAppleNameIsNotDropped(t *testing.T) {
	fork := "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X"
	dir := writeFiles(t, t.TempDir(), map[string]string{"n.tar": oddBundle(t,
		"._a.dat", fork, "a.dat", tableText(0, 4), "._1.dat", tableText(1, 4),
		"._empty.dat", "", "._job.log", fork, "._large.dat", fork+strings.Repeat("\x00", 5<<20))})
	run(t, dir, "--from-tars", "n.tar").expect(t, 0)
	expectFiles(t, dir, "collect.h5")
	expectStored(t, dir, map[string]string{"n/a.dat": tableText(0, 4), "n/._1.dat": tableText(1, 4)})

	writeFiles(t, dir, map[string]string{"m.tar": oddBundle(t, "._cut.dat", "1 2\n3 4\n5\n", "._job.log", "took 5 s\n", "a.dat", tableText(0, 4))})
	run(t, dir, "--from-tars", "m.tar").expect(t, 3, "m.tar: ._cut.dat:3: ", "m.tar: ._job.log: ")
	expectFiles(t, dir, "collect.h5", "m.tar")

	writeFiles(t, dir, map[string]string{"o.tar": oddBundle(t, "._notes", "words", "._a.dat", fork)})
	run(t, dir, "--from-tars", "--store-other", "o.tar").expect(t, 0)
	expectSame(t, testenv.Python(t, dir, `print(list(h5py.File("collect.h5")["_files/o"]))`), "['._notes']")
}

func TestZerosAreNoBundle(t *testing.T) {
	good := gnuBundle(t, tableSet(0, 1))
	dir := writeFiles(t, t.TempDir(), map[string]string{"..tar": good, "b.tgz": strings.Repeat("\x00", 1<<20), "c.tar": strings.Repeat("\x00", 1024) + good})
	run(t, dir, "--from-tars", "..tar", "b.tgz", "c.tar").expect(t, 3, "b.tgz: it starts with zeros", "c.tar: it starts with zeros")
	expectFiles(t, dir, "b.tgz", "c.tar", "collect.h5")
}

func TestThePiecesOfAMemberGoTogether(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{
		"a.tar": oddBundle(t, "x.dat", tableText(1, 4)),
		"b.tar": oddBundle(t, "w.dat", tableText(3, 2), "x.dat", tableText(2, 6), "y.dat", tableText(4, 2)),
	})
	run(t, dir, "--from-tars", "--flat", "--split-rows=2", "*.tar").expect(t, 3, "b.tar: x.dat: another input")
	before := storedIn(t, dir, "collect.h5")
	expectSame(t, namesOf(before), []string{"w.dat/0", "x.dat/0", "x.dat/1", "y.dat/0"})
	writeFiles(t, dir, map[string]string{"c.tar": oddBundle(t, "w.dat", tableText(3, 2), "x.dat", tableText(5, 2))})
	run(t, dir, "--from-tars", "--split-rows=2", "--replace", "c.tar").expect(t, 3, "holds more tables")
	writeFiles(t, dir, map[string]string{"c.tar": oddBundle(t, "w.dat", tableText(3, 2), "x.dat", tableText(5, 2)+"ERROR\n"+tableText(5, 2))})
	run(t, dir, "--from-tars", "--split-rows=2", "--replace", "c.tar").expect(t, 3)
	expectStored(t, dir, before)
}

func TestASalvagedTableBesideOtherCopies(t *testing.T) {
	plain := gnuBundle(t, tableSet(0, 3), "-b1")
	cut, good := gzipped(t, plain[:4*512]), gzipped(t, plain)
	flipped := good[:len(good)-6] + string([]byte{good[len(good)-6] ^ 1}) + good[len(good)-5:]

	dir := writeFiles(t, t.TempDir(), map[string]string{"n.tar.gz": cut, "n.tgz": flipped, "o.tgz": good})
	run(t, dir, "--from-tars", "--salvage", "n.tar.gz", "n.tgz", "o.tgz").expect(t, 3, "n/output_0.dat: not stored after all")

	dir = writeFiles(t, t.TempDir(), map[string]string{"n.tar.gz": cut, "n.tgz": good})
	args := []string{"--from-tars", "--salvage", "--part-size=1", "n.tar.gz", "n.tgz"}
	run(t, dir, args...).expect(t, 3, "run again to replace")
	expectFiles(t, dir, "collect.0001.h5", "collect.0002.h5", "n.tar.gz", "n.tgz")
	expectSame(t, run(t, dir, append(args, "--json")...).expect(t, 3).outcome(t).Replaced, 1)
	expectFiles(t, dir, "collect.0001.h5", "collect.0002.h5", "n.tar.gz")

	dir = writeFiles(t, t.TempDir(), map[string]string{"day1/n.tgz": cut, "day2/n.tgz": oddBundle(t, "output_0.dat", tableText(7, 4))})
	run(t, dir, "--from-tars", "--flat", "--salvage", "day1/n.tgz").expect(t, 3)
	run(t, dir, "--from-tars", "day2/n.tgz").expect(t, 1, "--replace")
}

func TestMembersKeepTheirOrderWhateverTheJobs(t *testing.T) {
	bundles, want := map[string]string{}, []string(nil)
	for node := range 12 {
		var members []string
		for id := 40; id > 0; id-- {
			name := fmt.Sprintf("output_%d_%d.dat", node, id)
			members, want = append(members, name, tableText(id, 4)), append(want, name)
		}
		bundles[fmt.Sprintf("node%d.tgz", node)] = gzipped(t, oddBundle(t, members...))
	}
	for _, jobs := range []string{"-j1", "-j8"} {
		dir := writeFiles(t, t.TempDir(), bundles)
		run(t, dir, jobs, "--flat", "--from-tars", "*.tgz").expect(t, 0)
		expectSame(t, storedOrder(t, filepath.Join(dir, "collect.h5")), want)
	}
}

func TestOtherMembersKeepABundle(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		scratch := writeFiles(t, t.TempDir(), union(tableSet(0, 1), map[string]string{"job.log": "done\n", "empty": ""}))
		check(t, os.Link(filepath.Join(scratch, "output_0.dat"), filepath.Join(scratch, "output_1.dat")))
		check(t, os.Symlink("output_0.dat", filepath.Join(scratch, "last.dat")))
		dir := writeFiles(t, t.TempDir(), map[string]string{"n.tgz": testenv.Run(t, scratch, "tar", "czf", "-", ".")})
		run(t, dir, layout, "--from-tars", "n.tgz").expect(t, 3, "n.tgz: ./job.log: ", "n.tgz: ./last.dat: ", "--store-other")
		expectFiles(t, dir, "collect.h5", "n.tgz")
		run(t, dir, "--from-tars", "--store-other", "n.tgz").expect(t, 0)
		expectFiles(t, dir, "collect.h5")
		expectStored(t, dir, map[string]string{"n/output_0.dat": tableText(0, 4), "n/output_1.dat": tableText(0, 4)})
		expectSame(t, testenv.Python(t, dir, `g = h5py.File("collect.h5")["_files/n"]; print([g[n][...].tobytes() for n in sorted(g)])`),
			`[b'', b'done\n', b'output_0.dat']`)
	})
}

func TestABadMemberKeepsItsBundle(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{
		"ragged.tar": oddBundle(t, "a.dat", "1 2 3\n4 5 6\n7\n", "b.dat", tableText(1, 4)),
		"twice.tar":  oddBundle(t, "a.dat", tableText(1, 4), "./a.dat", tableText(2, 4)),
		"clash.tar":  oddBundle(t, "a.dat", tableText(1, 4), "a.dat/b.dat", tableText(2, 4), "c.dat/d.dat", tableText(1, 4), "c.dat", tableText(1, 4)),
		"short.tar":  gnuBundle(t, union(tableSet(0, 20), map[string]string{"x.dat": tableText(1, 2)})),
	})
	run(t, dir, "--from-tars", "*.tar").expect(t, 3, "ragged.tar: a.dat:3: ", "twice.tar: ./a.dat: another input",
		"clash.tar: a.dat/b.dat: ", "clash.tar: c.dat: ", "short.tar: short/x.dat: only 2 rows")
	expectFiles(t, dir, "clash.tar", "collect.h5", "ragged.tar", "short.tar", "twice.tar")
}

func TestNothingComesFromADamagedBundle(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		plain, packed := gnuBundle(t, tableSet(0, 3), "-b1"), gnuBundle(t, tableSet(0, 3), "-z")
		var spoiled []string
		for cut := 512; cut < len(plain)-512; cut += 512 {
			spoiled = append(spoiled, plain[:cut], gzipped(t, plain[:cut]))
		}
		for cut := 1; cut <= 9; cut++ {
			spoiled = append(spoiled, packed[:len(packed)-cut])
		}
		for at := 12; at < len(packed); at += 19 {
			spoiled = append(spoiled, packed[:at]+string([]byte{packed[at] ^ 0xff})+packed[at+1:])
		}
		// With --flat, the good bundle's members are no duplicates of the provisional ones.
		for _, bad := range spoiled {
			dir := writeFiles(t, t.TempDir(), map[string]string{"a.tgz": gnuBundle(t, tableSet(5, 6)), "b.tgz": bad, "c.tgz": gnuBundle(t, tableSet(0, 1))})
			t.Chdir(dir)
			o := runOn(fsys.OS{}, layout, "--json", "--flat", "--from-tars", "*.tgz").expect(t, 3, "b.tgz: ", "nothing is taken from it").outcome(t)
			expectSame(t, []int{o.Collected, o.AlreadyPresent, len(o.Refused)}, []int{2, 0, 1})
			expectFiles(t, dir, "b.tgz", "collect.h5")
			expectStored(t, dir, union(tableSet(0, 1), tableSet(5, 6)))

			writeFiles(t, dir, map[string]string{"b.tgz": packed})
			runOn(fsys.OS{}, "--from-tars", "*.tgz").expect(t, 0)
			expectStored(t, dir, union(tableSet(0, 3), tableSet(5, 6)))
		}
	})
}

func TestADamagedBundleReplacesNothing(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := writeFiles(t, t.TempDir(), map[string]string{"n.tar": gnuBundle(t, tableSet(0, 1))})
		run(t, dir, layout, "--from-tars", "n.tar").expect(t, 0)
		writeFiles(t, dir, map[string]string{"n.tar": oddBundle(t, "output_0.dat", tableText(9, 4), "x.dat", "1")[:1200], "o.tar": gnuBundle(t, tableSet(0, 1))})
		run(t, dir, "--replace", "--from-tars", "*.tar").expect(t, 3, "cut short")
		run(t, dir, "--replace", "--salvage", "--from-tars", "*.tar").expect(t, 1, "never replaces")
		expectStored(t, dir, union(under("n", tableSet(0, 1)), under("o", tableSet(0, 1))))
	})
}

func TestSalvage(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		wrong := map[string]string{"output_0.dat": tableText(9, 4)}
		cut := gzipped(t, gnuBundle(t, union(tableSet(0, 3), wrong))[:6*512+10])
		dir := writeFiles(t, t.TempDir(), map[string]string{"n.tgz": cut})
		run(t, dir, layout, "--from-tars", "n.tgz").expect(t, 1, "--salvage")
		for range 2 {
			run(t, dir, layout, "--from-tars", "--salvage", "n.tgz").expect(t, 3, "unchecked")
			expectFiles(t, dir, "collect.h5", "n.tgz")
			expectStored(t, dir, under("n", union(tableSet(0, 2), wrong)))
		}
		o := run(t, writeFiles(t, dir, map[string]string{"n.tgz": gnuBundle(t, tableSet(0, 3), "-z")}), "--json", "--from-tars", "n.tgz").expect(t, 0).outcome(t)
		expectSame(t, o.Replaced, 2)
		expectStored(t, dir, under("n", tableSet(0, 3)))

		dir = writeFiles(t, t.TempDir(), map[string]string{"a/n.tgz": cut, "b/n.tgz": gnuBundle(t, tableSet(0, 3))})
		run(t, dir, layout, "--flat", "--from-tars", "--salvage", "*/n.tgz").expect(t, 3)
		expectStored(t, dir, tableSet(0, 3))
	})
}

func TestOnlyACopyOfTheSameRunReplacesASalvagedTable(t *testing.T) {
	cut := gnuBundle(t, tableSet(0, 1))[:3*512]
	dir := writeFiles(t, t.TempDir(), map[string]string{"n1.tar": cut, "n2.tar": oddBundle(t, "output_0.dat", tableText(9, 4))})
	run(t, dir, "--flat", "--from-tars", "--salvage", "*.tar").expect(t, 3, "n2.tar: output_0.dat: another input")
	run(t, dir, "--from-tars", "n2.tar").expect(t, 1, `from "n1/output_0.dat"`)
	testenv.Python(t, dir, `h5py.File("collect.h5", "a")["output_0.dat"].attrs["mine"] = 7`)
	run(t, writeFiles(t, dir, map[string]string{"n1.tar": gnuBundle(t, tableSet(0, 1))}), "--from-tars", "n1.tar").expect(t, 0, "replacing")
	runs, _ := collection(t, filepath.Join(dir, "collect.h5"))
	expectSame(t, runs[0].Params["mine"], any(7))
}

func TestADamagedBundleDoesNotShapeTheCube(t *testing.T) {
	bad := gzipped(t, oddBundle(t, "a.dat", "1 2\n", "b.dat", "1 2\n", "c.dat", "1 2\n"))
	dir := writeFiles(t, t.TempDir(), map[string]string{"a.tgz": bad[:len(bad)-2], "b.tgz": gnuBundle(t, tableSet(0, 2))})
	run(t, dir, "--layout=stack", "--from-tars", "*.tgz").expect(t, 3)
	expectStored(t, dir, under("b", tableSet(0, 2)))
}

func TestALargeMemberIsSpooled(t *testing.T) {
	large := strings.Repeat(tableText(1, 100), 5000)
	dir := writeFiles(t, t.TempDir(), map[string]string{"n.tgz": gzipped(t, oddBundle(t, "large.dat", large, "large.log", large))})
	run(t, dir, "--from-tars", "--store-other", "n.tgz").expect(t, 0)
	expectFiles(t, dir, "collect.h5")
	expectStored(t, dir, map[string]string{"n/large.dat": large})
}

func TestManyBundlesNeedFewOpenFiles(t *testing.T) {
	bundles, one := map[string]string{}, gnuBundle(t, tableSet(0, 2), "-z")
	for i := range 1000 {
		bundles[fmt.Sprintf("n%d.tgz", i)] = one
	}
	dir := writeFiles(t, t.TempDir(), bundles)
	p := newProcess(dir, "sh", "-c", `ulimit -n 64 && exec "$0" "$@"`, binary(t), "-j8", "--from-tars", "*.tgz")
	p.finish(t).expect(t, 0, "2,000 tables")
	expectFiles(t, dir, "collect.h5")
}

func TestASignalInsideABundleTakesItsMembersBack(t *testing.T) {
	members := tableSet(0, 3000)
	dir := writeFiles(t, t.TempDir(), map[string]string{"a.tar": gnuBundle(t, tableSet(0, 1)), "b.tar": gnuBundle(t, members)})
	trappedProcess(t, dir, syscall.SIGTERM, 2, "read", "b.tar", "--dtype=float64", "-j1", "--from-tars", "*.tar").finish(t).expect(t, 4)
	expectFiles(t, dir, "b.tar", "collect.h5")
	expectStored(t, dir, under("a", tableSet(0, 1)))
}
