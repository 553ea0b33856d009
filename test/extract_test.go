package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// expectRoundTrip collects the files in dir, extracts them, and has cmp compare.
func expectRoundTrip(t *testing.T, dir string, flags ...string) {
	t.Helper()
	names, away := FilesIn(t, dir), t.TempDir()
	h5 := filepath.Join(away, "c.h5")
	Run(t, dir, append(append(flags, "-k", "-o", h5), names...)...).Expect(t, 0)
	Run(t, away, "extract", "-j2", h5, "-C", "back").Expect(t, 0, english.Plural(len(names), "file", "")+" byte for byte.")
	ExpectFiles(t, filepath.Join(away, "back"), names...)
	for _, name := range names {
		testenv.Run(t, dir, "cmp", name, filepath.Join(away, "back", name))
	}
}

func TestExtractWorkloads(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		for _, style := range workload.Styles {
			dir := t.TempDir()
			_, err := workload.Write(dir, style, 5, 1, 1024)
			Check(t, err)
			Check(t, os.Remove(filepath.Join(dir, "params.list")))
			expectRoundTrip(t, dir, layout)
		}
	})
}

func TestExtractOutputOfAwk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Run(t, dir, "awk", `BEGIN {
		n = split("%d %.18e %.18e|%6d %+15.7E %+15.7E|%d\t%g\t%g|%d %.6f %.6f|%d,%.17g,%.17g|%-6d %12.4f %10.3e", formats, "|")
		for (f = 1; f <= n; f++) {
			out = "awk" f ".dat"
			print "# made by awk" > out
			for (i = 0; i < 200; i++) {
				if (i == 100) print "\n# second half" > out
				printf formats[f] "\n", i, 1000 * sin(i), exp(i / 5 - 20) > out
			}
			print "# done" > out
		}
		for (i = 1; i < 200; i++) print i, sqrt(i), 1 / i^3 > "print.dat"
	}`)
	expectRoundTrip(t, dir)
}

func TestExtractOutputOfGfortran(t *testing.T) {
	t.Parallel()
	build := WriteFiles(t, t.TempDir(), map[string]string{"sim.f90": `
program sim
  character(len=30) :: formats(6) = [character(len=30) :: "(I6,2E15.7)", "(I6,2ES24.16)", "(I4,1X,F12.5,D18.9)", &
    "(I6,1P,2E14.6)", "(I6,2ES16.7E3)", "(I0,1X,F10.3,1X,E12.4)"]
  integer :: f, i
  do f = 1, size(formats)
    open(10, file="fortran" // achar(48 + f) // ".dat")
    write(10, "(A)") "# step x y"
    do i = 0, 199
      write(10, formats(f)) i, 1000 * sin(dble(i)), exp(2d0 * i - 300)
    end do
    close(10)
  end do
end program
`})
	testenv.Run(t, build, "gfortran", "-o", "sim", "sim.f90")
	dir := t.TempDir()
	testenv.Run(t, dir, filepath.Join(build, "sim"))
	expectRoundTrip(t, dir)
}

func TestExtractOddTables(t *testing.T) {
	t.Parallel()
	expectRoundTrip(t, WriteFiles(t, t.TempDir(), map[string]string{
		"row.dat": "1.5 2.5 3.5\n", "a/b/column.dat": "1.5\n2.5\n", "one.dat": "7\n", "records.dat": "1 ising 0.5\n2 xy 1.5\n3 xy 2.5\n",
		"crlf.csv": "t,x\r\n1,0.50\r\n2,1.25\r\n", "long.dat": string(workload.Text("fortran", 1, 50_000)),
	}))
}

func TestExtractJoinsPieces(t *testing.T) {
	t.Parallel()
	const text = "# sim\n# T = 1\n1 0.5\n2 1.5\n\n# T = 2\n1 2.5\n2 3.5\n\n# T = 1\n1 4.5\n2 5.5\n# end\n"
	InBothLayouts(t, func(t *testing.T, layout string) {
		expectRoundTrip(t, WriteFiles(t, t.TempDir(), map[string]string{"all.dat": text}), layout, "--split-rows=2")
		dir := collected(t, map[string]string{"all.dat": text}, layout, "--split-rows=2")
		Run(t, dir, "extract", "collect.h5", "all.dat/[01]").Expect(t, 0)
		ExpectFiles(t, dir, "collect.h5", "all.dat/0", "all.dat/1")
	})
	dir := collected(t, map[string]string{"all.dat": text}, "--split-rows=2", "--group-by=T")
	Run(t, dir, "extract", "collect.h5", "--where", "T=1").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5", "T=1/all.dat/0", "T=1/all.dat/2")
	Run(t, dir, "extract", "collect.h5", "-C", "whole").Expect(t, 0, "1 file byte for byte")
	ExpectText(t, ContentOf(t, dir, "whole/all.dat"), text)
}

func TestExtractSaysWhichFilesDiffer(t *testing.T) {
	t.Parallel()
	// The first release stored no differences.
	dir := WriteFiles(t, t.TempDir(), map[string]string{"even.dat": "1.0 2.0\n3.0 4.0\n", "uneven.dat": "# x\n1.50 2e0\n3.125  .1\n"})
	RunReleased(t, dir, "even.dat", "uneven.dat").Expect(t, 0)
	Run(t, dir, "verify", "--thorough", "collect.h5").Expect(t, 0, "2 datasets verified")
	Run(t, dir, "extract", "collect.h5").Expect(t, 0, "uneven.dat: with identical values", "1 file byte for byte; 1 file with identical")
	ExpectText(t, testenv.Python(t, dir, `print(np.loadtxt("uneven.dat").tolist(), open("uneven.dat").readline(), end="")`),
		"[[1.5, 2.0], [3.125, 0.1]] # x\n")

	dir = collectedByRecipe(t, map[string]string{"a.dat": string(workload.Text("savetxt", 1, 100))})
	Run(t, dir, "extract", "collect.h5").Expect(t, 0, "1 file with identical values")
	testenv.Python(t, dir, `assert np.loadtxt("a.dat").tobytes() == h5py.File("collect.h5")["a.dat"][...].tobytes()`)
}

func TestExtractNeverOverwrites(t *testing.T) {
	t.Parallel()
	texts := fourRuns()
	dir := WriteFiles(t, collected(t, texts), map[string]string{"o_L6_T0.5.dat": texts["o_L6_T0.5.dat"] + "mine\n"})
	Check(t, os.Symlink("elsewhere", filepath.Join(dir, "o_L6_T1.5.dat")))
	Run(t, dir, "extract", "collect.h5").Expect(t, 3, "o_L6_T0.5.dat: not written", "o_L6_T1.5.dat: not written", "2 files byte for byte")
	Run(t, dir, "extract", "collect.h5", "--where", "L=8").Expect(t, 0, "2 files already there")
	Run(t, dir, "extract", "collect.h5", "--where", "L=6").Expect(t, 1)
	ExpectText(t, ContentOf(t, dir, "o_L6_T0.5.dat"), texts["o_L6_T0.5.dat"]+"mine\n")
	ExpectFiles(t, dir, "collect.h5", "o_L6_T0.5.dat", "o_L6_T1.5.dat", "o_L8_T0.5.dat", "o_L8_T1.5.dat")
}

func TestExtractStaysInItsFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Python(t, dir, `
import os
os.makedirs("a/out")
os.mkdir("other")
os.symlink("../../other", "a/out/link")
with h5py.File("collect.h5", "w") as f:
    for name in "../../up.dat", "link/x.dat", "link/y/z.dat", "named.dat":
        f[name] = [1.5]
        f[name].attrs["filename"] = "../../named.dat"
`)
	Run(t, dir, "extract", "collect.h5", "-C", "a/out").Expect(t, 3, "link/x.dat: not written", "link/y/z.dat: not written")
	ExpectFiles(t, dir, "collect.h5", "a/out/link", "a/out/named.dat", "a/out/up.dat")
}

func TestExtractLeavesNoHalfFile(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"big.dat": string(workload.Text("savetxt", 1, 2000))})
	NewProcess(dir, "sh", "-c", `ulimit -f 100; exec "$0" extract collect.h5`, Binary(t)).Finish(t).Expect(t, 1, "big.dat", "too large")
	ExpectFiles(t, dir, "collect.h5")
}

func TestExtractBundle(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"a.dat": "1 2\n3 4\n", "b.dat": "5 6\n7 8\n", "logs/job.log": "\x00\xffdone", "empty": ""}
	node, dir := WriteFiles(t, t.TempDir(), texts), t.TempDir()
	then := time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)
	for name := range texts {
		Check(t, os.Chtimes(filepath.Join(node, name), then, then))
	}
	Check(t, os.Symlink("logs/job.log", filepath.Join(node, "near")))
	Check(t, os.Symlink("../../far", filepath.Join(node, "far")))
	testenv.Run(t, node, "gzip", "b.dat")
	testenv.Run(t, node, "tar", "czf", filepath.Join(dir, "node.tar.gz"), ".")
	InBothLayouts(t, func(t *testing.T, layout string) {
		h5, back := filepath.Join(t.TempDir(), "c.h5"), t.TempDir()
		Run(t, dir, layout, "-k", "-o", h5, "--from-tars", "--store-other", "--include=*.dat*", "node.tar.gz").Expect(t, 0)
		Run(t, back, "extract", h5).Expect(t, 0, "6 files byte for byte", "node/far: ")
		for name, text := range texts {
			ExpectText(t, ContentOf(t, back, "node/"+name), text)
			if info, err := os.Stat(filepath.Join(back, "node", name)); err != nil || !info.ModTime().Equal(then) {
				t.Errorf("%s has another time (%v)", name, err)
			}
		}
		ExpectText(t, ContentOf(t, back, "node/near")+ContentOf(t, back, "node/far"), texts["logs/job.log"]+"../../far")
		Run(t, back, "extract", h5).Expect(t, 0, "6 files already there")
		ExpectText(t, Run(t, back, "extract", h5, "--stdout", "job.log").Stdout, texts["logs/job.log"])
		if all := Run(t, back, "extract", h5, "--stdout").Stdout; strings.Contains(all, "done") {
			t.Errorf("a log is among the tables: %q", all)
		}
	})
}

func TestExtractToStdout(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		texts := fourRuns()
		dir := collected(t, texts, layout)
		r := Run(t, dir, "extract", "collect.h5", "--stdout", "--where", "L=8").Expect(t, 0)
		ExpectText(t, r.Stdout+r.Stderr, texts["o_L8_T0.5.dat"]+"\n\n"+texts["o_L8_T1.5.dat"])
		Run(t, dir, "extract", "collect.h5", "--where", "L=7", "-C", "out").Expect(t, 1, "no table")
		Run(t, dir, "extract", "collect.h5", "--format", "xls").Expect(t, 2)
		ExpectFiles(t, dir, "collect.h5")
	})
}

func TestExport(t *testing.T) {
	t.Parallel()
	texts := map[string]string{
		"floats.dat": "# t @x\n0.1 -1e-300\nnan inf\n", "row.dat": "1.5 2.5 3.5\n", "one.dat": "2.5\n",
		"records.dat": "# n β's x\n18446744073709551615 =a 0.5\n1 é 1.5\n2 b 2.5\n",
	}
	integers := map[string]string{"integers.dat": "1 2\n3 4\n"}
	for _, dir := range []string{
		collected(t, texts), collected(t, integers, "--dtype=int32"), collected(t, integers, "--dtype=float32"), collectedByRecipe(t, integers),
	} {
		Run(t, dir, "extract", "collect.h5", "--format", "npy").Expect(t, 0, "exported")
		testenv.Python(t, dir, `
for name, d in h5py.File("collect.h5").items():
    a = np.load(name.replace(".dat", ".npy"))
    assert (a.dtype, a.shape, a.tobytes()) == (d.dtype, d.shape, d[...].tobytes()), name
`)
	}
	dir := collected(t, texts)
	Run(t, dir, "extract", "collect.h5", "--format", "csv").Expect(t, 0, "4 files exported")
	ExpectText(t, ContentOf(t, dir, "floats.csv"), "t,'@x\n0.1,-1e-300\nNaN,Inf\n")
	ExpectText(t, ContentOf(t, dir, "row.csv"), "1.5,2.5,3.5\n")
	ExpectText(t, ContentOf(t, dir, "records.csv"), "n,β's,x\n18446744073709551615,'=a,0.5\n1,é,1.5\n2,b,2.5\n")
}
