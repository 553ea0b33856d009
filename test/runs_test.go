package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// cutTable is what a run leaves that was killed in the middle of a row.
const cutTable = "1 2\n3 4\n5 6\n7"

// sweepOf returns the given files for each run, whose name takes the place of @. Those called *.dat are tables.
func sweepOf(runs string, files ...string) map[string]string {
	texts := map[string]string{}
	for i, run := range strings.Fields(runs) {
		for _, file := range files {
			text := "of " + run + "\n"
			if strings.HasSuffix(file, ".dat") {
				text = TableText(i, 4)
			}
			texts[strings.ReplaceAll(file, "@", run)] = text
		}
	}
	return texts
}

func TestTheShapeOfTheTreeSaysWhatStays(t *testing.T) {
	t.Parallel()
	inFolders := []string{"runs/@/out.dat", "runs/@/state.chk", "runs/@/job.sh"}
	for name, c := range map[string]struct {
		runs        string
		files       []string
		cut, queued string
		stay        []string
	}{
		"units":  {"280K 300K 320K", inFolders, "runs/300K/out.dat", "runs/340K/job.sh", []string{"runs/300K/", "runs/340K/"}},
		"words":  {"baseline tuned wide", inFolders, "runs/baseline/out.dat", "runs/deep/job.sh", []string{"runs/baseline/", "runs/deep/"}},
		"hashes": {"9f3cab 1234e8 abcdef", inFolders, "runs/abcdef/out.dat", "runs/00ff00/job.sh", []string{"runs/abcdef/", "runs/00ff00/"}},
		"deep": {
			"caseA caseB caseC", []string{"runs/@/postProcessing/forces/0/force.dat", "runs/@/0/U", "runs/@/1/U"},
			"runs/caseB/postProcessing/forces/0/force.dat", "runs/caseD/0/U", []string{"runs/caseB/", "runs/caseD/"},
		},
		"flat": {"1 2 3 4", []string{"runs/out_@.dat", "runs/ck_@.bin"}, "runs/out_3.dat", "runs/ck_5.bin", []string{"runs/out_3", "runs/ck_3", "runs/ck_5"}},
		"frames": {
			"seed1 seed2", []string{"runs/@/dump_1.dat", "runs/@/dump_2.dat", "runs/@/log"},
			"runs/seed1/dump_2.dat", "runs/seed3/log", []string{"runs/seed1/", "runs/seed3/"},
		},
	} {
		for _, flag := range []string{"--jobs=2", "--part-size=1"} {
			t.Run(name+flag, func(t *testing.T) {
				t.Parallel()
				texts := Union(sweepOf(c.runs, c.files...), map[string]string{c.cut: cutTable, c.queued: "soon\n"})
				dir := WriteFiles(t, t.TempDir(), texts)
				for range 2 { // The second job knows the other runs only from the collection.
					result := Run(t, dir, "--all", flag, "runs")
					if result.Code != 1 { // The second job of a flat sweep has nothing to show.
						result.Expect(t, 3)
					}
					result.Expect(t, result.Code, c.cut, "unlike other")
					expectOnlyBelow(t, dir, texts, c.stay...)
					ExpectSame(t, strings.Count(result.Stderr, "/state.chk"), 0)
				}
			})
		}
	}
}

func TestRunsThatDiedBeforeTheirFirstRowStayEvenIfMostDid(t *testing.T) {
	t.Parallel()
	texts := sweepOf("1 2 3 4", "runs/T@/out.dat", "runs/T@/state.chk")
	blank := map[string]string{"runs/T1/out.dat": "", "runs/T2/out.dat": "# t E\n", "runs/T3/out.dat": "\x00\x00"}
	dir := WriteFiles(t, t.TempDir(), Union(texts, blank))
	Run(t, dir, "--all", "runs").Expect(t, 3, "runs/T1/out.dat: the file is empty")
	expectOnlyBelow(t, dir, texts, "runs/T1/", "runs/T2/", "runs/T3/")

	// Beside another result they are lists of what did not happen.
	dir = WriteFiles(t, t.TempDir(), Union(Union(texts, blank), sweepOf("1 2 3 4", "runs/T@/energy.dat")))
	Run(t, dir, "--all", "runs").Expect(t, 0)
}

func TestAWrongFlagCostsNoQueuedRun(t *testing.T) {
	t.Parallel()
	texts := Union(sweepOf("1 2", "runs/T@/out.dat", "runs/T@/job.sh"), sweepOf("3", "runs/T@/job.sh"))
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "--expect-shape=9x9", "runs").Expect(t, 1)
	expectOnlyBelow(t, dir, texts, "runs/")
}

func TestARunKeepsWhatItsLinksLeadToByAnyWay(t *testing.T) {
	t.Parallel()
	texts := Union(sweepOf("1 2 3 4 5", "runs/T@/out.dat", "runs/T@/state.chk"), map[string]string{"runs/T1/out.dat": cutTable})
	dir, elsewhere := WriteFiles(t, t.TempDir(), texts), t.TempDir()
	Check(t, os.Symlink(dir, filepath.Join(elsewhere, "scratch")))
	for link, target := range map[string]string{
		"runs/T1/first":  filepath.Join(elsewhere, "scratch/runs/T2/state.chk"),
		"runs/T1/second": "../T3/start",
		"runs/T3/start":  "../T4/state.chk",
		"runs/T1/loop":   "loop",
		"runs/T1/home":   dir,
	} {
		Check(t, os.Symlink(target, filepath.Join(dir, link)))
		texts[link] = ""
	}
	Run(t, dir, "--all", "runs").Expect(t, 3)
	expectOnlyBelow(t, dir, texts, "runs/T1/", "runs/T2/state.chk", "runs/T3/start", "runs/T4/state.chk")
}

func TestATableThatRunsHaveInCommonOutlivesTheFirst(t *testing.T) {
	t.Parallel()
	texts := Union(sweepOf("1 2 3 4", "L@/out_@.dat"), map[string]string{"L1/out_1.dat": cutTable})
	for i := range 4 {
		texts[fmt.Sprintf("L%d/same.dat", i+1)] = TableText(9, 4)
	}
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "--flat", "L1", "L2", "L3", "L4").Expect(t, 3)
	expectOnlyBelow(t, dir, texts, "L1/")
	ExpectText(t, Run(t, dir, "extract", "collect.h5", "same.dat", "--stdout").Expect(t, 0).Stdout, TableText(9, 4))
}

func TestMergeAndExtractSelectTheSameFiles(t *testing.T) {
	t.Parallel()
	for _, files := range [][]string{{"runs/@/out.dat", "runs/@/log", "runs/@/deck"}, {"runs/out_@.dat", "runs/log_@", "runs/deck_@"}} {
		texts := Union(sweepOf("1 2 3", files...), map[string]string{"runs/in.melt": "for all\n", "runs/slurm-71.out": "a\n", "runs/slurm-72.out": "b\n"})
		for _, run := range []string{"1", "2", "3"} {
			texts[strings.ReplaceAll(files[0], "@", run)] = "# T = " + run + "\n1 2\n"
		}
		want := append(NamesOf(sweepOf("2", files...)), "runs/in.melt")
		slices.Sort(want)
		dir := WriteFiles(t, t.TempDir(), texts)
		Run(t, dir, "--all", "runs").Expect(t, 0)
		Run(t, dir, "extract", "collect.h5", "--where", "T=2", "-C", "direct").Expect(t, 0)
		Run(t, dir, "merge", "--where", "T=2", "-o", "two.h5", "collect.h5").Expect(t, 0)
		Run(t, dir, "extract", "two.h5", "-C", "merged").Expect(t, 0)
		ExpectFiles(t, filepath.Join(dir, "direct"), want...)
		ExpectFiles(t, filepath.Join(dir, "merged"), want...)
	}
}

func TestTheSummaryCountsRuns(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ flag, a, b string }{{"--all", "r/L@/a.dat", "r/L@/b.dat"}, {"-r", "r/a_L@.dat", "r/b_L@.dat"}} {
		texts := sweepOf("8 16 32", c.a, c.b)
		for _, size := range []string{"8", "16", "32"} {
			texts[strings.ReplaceAll(c.b, "@", size)] = "# t E\n1 2\n3 4\n\n\n# t E\n5 6\n7 8\n"
		}
		dir := WriteFiles(t, t.TempDir(), texts)
		Run(t, dir, c.flag, "r").Expect(t, 0)
		summary := strings.Join(strings.Fields(Run(t, dir, "ls", "--summary", "collect.h5").Expect(t, 0).Stdout), " ")
		for _, want := range []string{"runs 3 ", ".dat 3 2 without names", " t E", "L 8 (1), 16 (1), 32 (1)"} {
			if !strings.Contains(summary, want) {
				t.Errorf("%s: %q is not in %s", c.flag, want, summary)
			}
		}
		Run(t, dir, "merge", "--keep", "-o", "copy.h5", "collect.h5").Expect(t, 0)
		ExpectSame(t, strings.Fields(Run(t, dir, "ls", "--summary", "collect.h5", "copy.h5").Stdout)[1], "6")
	}
}

func TestTheSummaryCountsRunsWithoutTables(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), sweepOf("L8 L16", "r/@/result.json", "r/@/log"))
	Run(t, dir, "--all", "r").Expect(t, 0)
	summary := Run(t, dir, "ls", "--summary", "collect.h5").Expect(t, 0).Stdout
	ExpectSame(t, strings.Fields(summary)[1], "2")
	ExpectSame(t, strings.Contains(summary, "8 (1), 16 (1)"), true)
}

func TestAFewTablesAmongManyOfTheirKindAreFound(t *testing.T) {
	t.Parallel()
	for _, files := range []int{99, 100} {
		texts := map[string]string{}
		for i := range files {
			texts[fmt.Sprintf("runs/%d.out", i)] = "all went well\n"
		}
		texts = Union(texts, map[string]string{"runs/3.out": "1 2\n", "runs/30.out": "1 2\n", "runs/60.out": "1 2\n", "runs/90.out": "1 2\n"})
		Run(t, WriteFiles(t, t.TempDir(), texts), "--all", "--dry-run", "runs").Expect(t, 0, fmt.Sprintf("4 tables and %d other files", files-4))
	}
}

func TestRunsThatAreAllCutStay(t *testing.T) {
	t.Parallel()
	texts := sweepOf("a b c d e f g h i j", "runs/@/out.dat", "runs/@/log")
	for name := range texts {
		if strings.HasSuffix(name, ".dat") {
			texts[name] += "7"
		}
	}
	for _, flag := range []string{"--strict", "--jobs=2"} {
		dir := WriteFiles(t, t.TempDir(), texts)
		Run(t, dir, "--all", flag, "runs").Expect(t, 1, "counts as damaged")
		ExpectFiles(t, dir, NamesOf(texts)...)
	}
}

func TestCompressedTablesThatAreAllCutStay(t *testing.T) {
	t.Parallel()
	texts := sweepOf("a b c", "runs/@/log")
	for i, run := range []string{"a", "b", "c"} {
		whole := Gzipped(t, TableText(i, 40))
		texts["runs/"+run+"/out.dat.gz"] = whole[:len(whole)-20]
	}
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "runs").Expect(t, 1, "cut short", "counts as damaged")
	ExpectFiles(t, dir, NamesOf(texts)...)
}

func TestShardsAgreeInAnyOrder(t *testing.T) {
	t.Parallel()
	texts := sweepOf("a b c d e f", "runs/@/post/0/out.dat", "runs/@/0/U", "runs/@/job.sh")
	texts = Union(texts, map[string]string{"runs/c/post/0/out.dat": cutTable, "runs/queued/job.sh": "soon\n", "runs/README": "hello\n"})
	var listings []string
	for _, order := range []string{"012", "210"} {
		dir := WriteFiles(t, t.TempDir(), texts)
		for _, shard := range strings.Split(order, "") {
			Run(t, dir, "--all", "--shard", shard+"/3", "-o", "collect-"+shard+".h5", "runs")
		}
		expectOnlyBelow(t, dir, texts, "runs/c/", "runs/queued/", "runs/README")
		listings = append(listings, Run(t, dir, "ls", "--csv", "collect-0.h5", "collect-1.h5", "collect-2.h5").Stdout)
	}
	ExpectText(t, listings[0], listings[1])
	ExpectSame(t, strings.Count(listings[0], "out.dat"), 5)
}

func TestARunStaysWhileAProcessWorksInItsFolder(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows where a process works")
	}
	for _, c := range []struct{ flag, runs, folder, stays string }{
		{"--all", "a b c", "runs/b", "runs/b/"},
		{"--all", "a b c", "runs/b/tmp", "runs/b/"},
		{"--all", "b", "runs/b", "runs/b/"},
		{"--all", "a b c", "runs", "nothing"},
		{"-r", "a b c", "runs/b", "runs/b/"},
	} {
		texts := sweepOf(c.runs, "runs/@/out.dat", "runs/@/tmp/more.dat")
		dir := WriteFiles(t, t.TempDir(), texts)
		run := exec.Command("sh", "-c", "echo ready; read x")
		run.Dir = filepath.Join(dir, c.folder)
		holdOpen(t, run)
		for range 2 {
			if result := Run(t, dir, c.flag, "runs"); c.stays != "nothing" {
				result.Expect(t, 3, "(sh) works in its folder")
			}
			expectOnlyBelow(t, dir, texts, c.stays)
		}
	}
}

func TestAProcessInARunsFolderIsFoundHoweverThatIsNamed(t *testing.T) {
	t.Parallel()
	texts := sweepOf("a b", "runs/@/out.dat", "runs/@/log")
	dir := WriteFiles(t, t.TempDir(), texts)
	Check(t, os.Symlink("runs/a", filepath.Join(dir, "try1")))
	Check(t, os.Symlink("runs/b", filepath.Join(dir, "try2")))
	run := exec.Command("sh", "-c", "echo ready; read x")
	run.Dir = filepath.Join(dir, "runs/b")
	holdOpen(t, run)

	Run(t, dir, "try*/out.dat").Expect(t, 3, "works in its folder")
	Run(t, dir, "--all", "try2/").Expect(t, 3, "works in its folder")
	ExpectFiles(t, run.Dir, "log", "out.dat")
}

func TestOurOwnShellAndPipelineHoldNoRun(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), sweepOf("T1", "@/out.dat", "@/log"))
	NewProcess(filepath.Join(dir, "T1"), "sh", "-c", `"$0" --all . 2>&1 | cat >&2; true`, Binary(t)).Finish(t).Expect(t, 0, "Deleted 2 sources")
	ExpectFiles(t, dir, "T1/collect.h5")
}

func TestAPatternThatMatchesNothingIsDoneOnlyIfItDidOnce(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 2), sweepOf("a b", "plots/@.dat"), map[string]string{"n1.tar": GnuBundle(t, TableSet(5, 6))}))
	for _, command := range []string{"output_*.dat", "--all plots", "--from-tars n*.tar", "merge -o all.h5 c*.h5"} {
		Run(t, dir, strings.Fields(command)...).Expect(t, 0, "Deleted")
		Run(t, dir, strings.Fields(command)...).Expect(t, 0)
	}
	for _, command := range []string{"-o all.h5 outptu_*.dat", "-o all.h5 --from-tars m*.tar", "merge -o all.h5 d*.h5"} {
		Run(t, dir, strings.Fields(command)...).Expect(t, 1, "no file matches")
	}
	Run(t, dir, "-o", "all.h5", "--shard=0/2", "outptu_*.dat").Expect(t, 0)
	Run(t, dir, "-o", "all.h5", "--all", "plto").Expect(t, 2, "did you mean plot?")

	WriteFiles(t, dir, TableSet(0, 2))
	for range 2 {
		Run(t, dir, "pack", "-o", "p.tar", "output_*.dat").Expect(t, 0)
	}
	Run(t, dir, "pack", "-o", "p.tar", "outptu_*.dat").Expect(t, 1, "no file matches")
}

func TestLinksOnTheWayToTheOutputStay(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(sweepOf("a b", "runs/@/out.dat"), map[string]string{"safe/note": ""}))
	Check(t, os.Symlink("../safe", filepath.Join(dir, "runs/far")))
	Check(t, os.Symlink("far", filepath.Join(dir, "runs/near")))
	Run(t, dir, "--all", "-o", "runs/near/c.h5", "runs").Expect(t, 0)
	ExpectFiles(t, dir, "runs/far", "runs/near", "safe/c.h5", "safe/note")
}

func TestRowsOfTheListAreFoundInFolders(t *testing.T) {
	t.Parallel()
	texts := sweepOf("L8/seed1 L8/seed2 L16/seed1", "runs/@/out.dat", "runs/@/log")
	texts["list.csv"] = "L,seed\n8,1\n8,2\n16,1\n16,2\n"
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "runs", "--params", "list.csv", "--missing-out", "again").Expect(t, 0, "no result for 1 row")
	ExpectText(t, ContentOf(t, dir, "again"), "L,seed\n16,2\n")
}

func TestAShortDeckWithoutALineEndIsNoDamagedTable(t *testing.T) {
	t.Parallel()
	texts := Union(sweepOf("a b", "runs/@/out.dat"), map[string]string{"runs/a/input": "16 16\n0.5 0.1\n1000", "runs/b/input": "16 16\n0.6 0.1\n1000"})
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "runs").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
}
