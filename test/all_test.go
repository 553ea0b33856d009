package test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// runFolders returns n runs in the folders runs/T1 and so on, each with a deck, a log and a table.
func runFolders(n int) map[string]string {
	texts := map[string]string{}
	for i := 1; i <= n; i++ {
		folder := fmt.Sprintf("runs/T%d/", i)
		texts[folder+"deck.in"] = "run away\n"
		texts[folder+"energy.dat"] = TableText(i, 4)
		texts[folder+"job.log"] = "all went well\n"
	}
	return texts
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // It cannot fail.
	return string(data)
}

// newStudy returns a folder whose runs/ has all that a study may have.
func newStudy(t *testing.T) string {
	t.Helper()
	texts := map[string]string{"runs/potential": "soft spheres\n", "runs/.hidden/note": "\xff\xfe odd", "runs/large.chk": noise(5<<20 + 1)}
	for i, folder := range []string{"T0.8_rho0.5/seed1", "T0.8_rho0.5/seed2", "T1.2_rho0.5/seed1"} {
		run := map[string]string{"energy.dat": TableText(i, 4), "job.sh": "#!/bin/sh\n", "job.err": "", "state.chk": noise(1000 + i)}
		texts = Union(texts, Under("runs/"+folder, run))
	}
	dir := WriteFiles(t, t.TempDir(), texts)
	testenv.Run(t, dir, "sh", "-ec", `
		for run in runs/T*/seed*; do
			chmod 750 $run/job.sh; chmod 400 $run/state.chk; chmod 666 $run/energy.dat
			mkdir -m 700 $run/plots
			ln -s ../../potential $run/potential
		done
		ln -s T1.2_rho0.5 runs/latest; ln -s /nowhere runs/dangling; chmod 750 runs`)
	moment := time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC)
	Check(t, filepath.WalkDir(filepath.Join(dir, "runs"), func(path string, _ fs.DirEntry, err error) error {
		Check(t, err)
		moment = moment.Add(time.Hour)
		spec := unix.NsecToTimespec(moment.UnixNano())
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{spec, spec}, unix.AT_SYMLINK_NOFOLLOW)
	}))
	return dir
}

// treeOf describes a folder and all in it: names, modes, times and contents.
func treeOf(t *testing.T, top string) string {
	t.Helper()
	var tree strings.Builder
	Check(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		Check(t, err)
		info, err := entry.Info()
		Check(t, err)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = ContentOf(t, "", path)
		}
		fmt.Fprintf(&tree, "%s %v %d %.60q %x\n", path[len(top):], info.Mode(), info.ModTime().UnixNano(), content, crc32.ChecksumIEEE([]byte(content)))
		return nil
	}))
	return tree.String()
}

// expectEntries ends the test unless dir has exactly these entries, folders too.
func expectEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	var names []string
	for _, path := range Glob(t, dir, "*") {
		names = append(names, filepath.Base(path))
	}
	ExpectSame(t, names, want)
}

// expectOnlyBelow ends the test unless, of the texts, exactly those below the given folders are left.
func expectOnlyBelow(t *testing.T, dir string, texts map[string]string, folders ...string) {
	t.Helper()
	want := slices.DeleteFunc(NamesOf(texts), func(name string) bool {
		return !slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder) })
	})
	left := slices.DeleteFunc(FilesIn(t, dir), func(name string) bool { return Matches("collect*.h5", name) })
	slices.Sort(left)
	ExpectSame(t, left, want)
}

func TestAStudyBecomesOneFileAndComesBack(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--layout=tree", "--layout=stack", "--part-size=1", "--jobs=1"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			dir := newStudy(t)
			before := treeOf(t, filepath.Join(dir, "runs"))
			Run(t, dir, "--all", "-n", flag, "runs/").Expect(t, 0, "3 tables and 17 other files", "3 energy.dat", "4×2", "T=0.8…1.2", "kept as bytes")
			ExpectText(t, treeOf(t, filepath.Join(dir, "runs")), before)

			Run(t, dir, "--all", flag, "runs/").Expect(t, 0, "3 tables and 17 other files", "Deleted 20 sources and 10 folders")
			Run(t, dir, "--all", flag, "runs/").Expect(t, 0, "Already done")
			if flag == "--part-size=1" {
				Run(t, dir, "merge", "collect.0*.h5").Expect(t, 0)
			}
			expectEntries(t, dir, "collect.h5")
			ExpectSame(t, len(StoredIn(t, dir, "collect.h5")), 3)
			Run(t, dir, "verify", "--thorough", "collect.h5").Expect(t, 0)

			Run(t, dir, "extract", "collect.h5").Expect(t, 0, "20 files byte for byte; 10 folders")
			Run(t, dir, "extract", "collect.h5").Expect(t, 0, "20 files already there")
			ExpectText(t, treeOf(t, filepath.Join(dir, "runs")), before)
		})
	}
}

func TestWhereGivesAllOfARun(t *testing.T) {
	t.Parallel()
	dir := newStudy(t)
	const run = "runs/T0.8_rho0.5/seed2"
	before := treeOf(t, filepath.Join(dir, run))
	Run(t, dir, "--all", "runs").Expect(t, 0)
	Run(t, dir, "extract", "collect.h5", "--where", "T=0.8", "--where", "seed=2").Expect(t, 0, "9 files")
	ExpectText(t, treeOf(t, filepath.Join(dir, run)), before)
}

func TestWhereOnAHeaderGivesAllOfARun(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"runs/README": "hello\n", "runs/L8/deck.in": "shared\n"}
	for _, n := range []string{"1", "2"} {
		texts = Union(texts, Under("runs/L8/run"+n, map[string]string{"e.dat": "# T = " + n + "\n1 2\n", "g.dat": "3 4\n", "try1/log": "fine\n"}))
	}
	for _, layout := range []string{"--layout=tree", "--layout=stack"} {
		dir := WriteFiles(t, t.TempDir(), texts)
		Run(t, dir, "--all", layout, "runs").Expect(t, 0)
		Run(t, dir, "extract", "collect.h5", "--where", "T=2").Expect(t, 0, "5 files byte for byte")
		expectOnlyBelow(t, dir, texts, "runs/L8/run2/", "runs/L8/deck.in", "runs/README")
	}
}

func TestABundleOfAStudyComesBack(t *testing.T) {
	t.Parallel()
	dir := newStudy(t)
	before := treeOf(t, filepath.Join(dir, "runs"))
	testenv.Run(t, dir, "tar", "--format=pax", "--remove-files", "-cf", "node.tar", "runs")
	Run(t, dir, "--all", "--exclude", "job.err", "-o", "less.h5", "node.tar").Expect(t, 3, "--exclude leaves this member out")
	Run(t, dir, "--all", "node.tar").Expect(t, 0, "3 tables and 17 other files")
	expectEntries(t, dir, "collect.h5", "less.h5")
	Run(t, dir, "extract", "collect.h5").Expect(t, 0)
	ExpectText(t, treeOf(t, filepath.Join(dir, "node/runs")), before)
}

func TestARunInTroubleStaysWhole(t *testing.T) {
	t.Parallel()
	const table = "runs/T2/energy.dat"
	cases := map[string]struct {
		text, flag string // an empty text is for a run without its table
		code       int
		says       string
	}{
		"damaged":  {"1 2\n3 4\n5\n7 8\n", "", 3, "11 of 12 files like energy.dat are tables"},
		"zeros":    {"\x00\x00\x00\x00", "", 3, "counts as damaged"},
		"short":    {TableText(2, 2), "", 3, "may be unfinished"},
		"queued":   {"", "", 3, "it has no table"},
		"young":    {TableText(2, 4), "--min-age=1h", 0, "Passed over 1 input"},
		"open log": {TableText(2, 4), "", 3, "open for writing"},
	}
	for name, c := range cases {
		for _, parts := range []string{"", "--part-size=1"} {
			t.Run(name+parts, func(t *testing.T) {
				t.Parallel()
				texts := Union(runFolders(12), map[string]string{table: c.text})
				if c.text == "" {
					delete(texts, table)
				}
				dir := WriteFiles(t, t.TempDir(), texts)
				testenv.Run(t, dir, "sh", "-c", "touch -t 202001010000 runs/*/*; touch runs/T2/job.log")
				if name == "open log" {
					if runtime.GOOS != "linux" {
						t.Skip("only Linux shows that a file is open")
					}
					writer := exec.Command("sh", "-c", "exec 3>>runs/T2/job.log; echo open; read x")
					writer.Dir = dir
					holdOpen(t, writer)
				}

				args := strings.Fields("--all runs/ " + c.flag + " " + parts)
				for range 2 {
					Run(t, dir, args...).Expect(t, c.code, c.says, "whole folder of 1 run, for a restart: runs/T2/")
					expectOnlyBelow(t, dir, texts, "runs/T2/")
					expectEntries(t, filepath.Join(dir, "runs"), "T2")
				}

				// Nothing of it was stored, so the new results meet no old ones.
				again := map[string]string{table: TableText(20, 4), "runs/T2/deck.in": "run again\n"}
				if name != "open log" {
					Run(t, WriteFiles(t, dir, again), strings.Fields("--all runs/ "+parts)...).Expect(t, 0)
					expectOnlyBelow(t, dir, texts)
				}
			})
		}
	}
}

// holdOpen starts a program that prints a line when it is ready, and ends with its standard input.
func holdOpen(t *testing.T, program *exec.Cmd) {
	t.Helper()
	in, err := program.StdinPipe()
	Check(t, err)
	out, err := program.StdoutPipe()
	Check(t, err)
	Check(t, program.Start())
	t.Cleanup(func() { _, _ = in.Close(), program.Wait() })
	_, err = out.Read(make([]byte, 1))
	Check(t, err)
}

func TestARunThatStaysKeepsWhatItNeeds(t *testing.T) {
	t.Parallel()
	for _, parts := range []string{"--jobs=2", "--part-size=1"} {
		texts := map[string]string{"runs/A/potential": "soft\n", "runs/README": "hello\n"}
		for i, folder := range []string{"runs/T1/", "runs/T2/"} {
			texts[folder+"deck.in"] = "for both seeds\n"
			texts[folder+"seed1/energy.dat"] = TableText(i, 4)
			texts[folder+"seed2/energy.dat"] = TableText(i+2, 4)
		}
		texts["runs/T2/seed2/energy.dat"] = ""
		dir := WriteFiles(t, t.TempDir(), texts)
		Check(t, os.Symlink("../../A", filepath.Join(dir, "runs/T2/seed2/shared")))
		texts["runs/T2/seed2/shared"] = ""
		Run(t, dir, "--all", parts, "runs").Expect(t, 3, "runs/T2/seed2/energy.dat: the file is empty")
		expectOnlyBelow(t, dir, texts, "runs/T2/seed2/", "runs/T2/deck.in", "runs/A/", "runs/README")
	}
}

func TestNoCollectionIsMadeOfFoldersAlone(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), runFolders(2))
	Run(t, dir, "--all", "--min-age=1h", "runs").Expect(t, 0, "Passed over 6 inputs")
	expectEntries(t, dir, "runs")
}

func TestWhatAllLeaves(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(runFolders(2), map[string]string{"params.list": "T\n1\n2\n", "runs/T1/core": "x", "src/main.c": "int x;\n"}))
	Check(t, syscall.Mkfifo(filepath.Join(dir, "runs/T2/pipe"), 0o666))
	for range 2 {
		Run(t, dir, "--all", "--exclude", "core", "--exclude", "src", "--params", "params.list", "--pattern", "T{T}/energy.dat", ".").
			Expect(t, 3, "runs/T2/pipe: it is a pipe")
		ExpectFiles(t, dir, "collect.h5", "params.list", "runs/T1/core", "runs/T2/pipe", "src/main.c")
	}
}

func TestTheWorkingDirectoryStays(t *testing.T) {
	t.Parallel()
	for _, input := range []string{".", "../T1", "..", "../../runs/"} {
		dir := WriteFiles(t, t.TempDir(), runFolders(1))
		Run(t, filepath.Join(dir, "runs/T1"), "--all", "-o", "../../collect.h5", input).Expect(t, 0)
		expectEntries(t, filepath.Join(dir, "runs"), "T1")
		ExpectFiles(t, dir, "collect.h5")
	}
}

func TestFoldersStayWithoutAll(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"runs/T1/a.dat": TableText(1, 2)})
	Run(t, dir, "-r", "runs").Expect(t, 0)
	expectEntries(t, filepath.Join(dir, "runs"), "T1")
}

func TestAllFollowsNoLink(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(runFolders(1), map[string]string{"shared/a.dat": TableText(1, 2)}))
	testenv.Run(t, dir, "sh", "-c", "ln -s ../shared runs/shared; ln -s runs way")
	Run(t, dir, "--all", "way").Expect(t, 1, "write way/")
	Run(t, dir, "--all", "way/*").Expect(t, 0)
	Run(t, dir, "--all", "way/").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5", "shared/a.dat", "way")
}

func TestExtractRestoresNoSetIDBitAndStaysInside(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"runs/program": "binary"})
	Check(t, os.Chmod(filepath.Join(dir, "runs/program"), 0o755|fs.ModeSetuid|fs.ModeSetgid))
	Check(t, os.Symlink(outside, filepath.Join(dir, "runs/out")))
	Run(t, dir, "--all", "runs").Expect(t, 0)
	// Later, a folder of tables has the name that the link had.
	Run(t, WriteFiles(t, dir, Under("runs/out", TableSet(0, 3))), "-r", "runs").Expect(t, 0)

	Run(t, dir, "extract", "-j1", "collect.h5", "-C", "back").Expect(t, 0, "in the way")
	ExpectFiles(t, outside)
	ExpectFiles(t, filepath.Join(dir, "back/runs/out.~1~"), NamesOf(TableSet(0, 3))...)
	info, err := os.Stat(filepath.Join(dir, "back/runs/program"))
	Check(t, err)
	ExpectSame(t, info.Mode(), 0o755)
}

func TestAllAfterKeepRecordsTheMode(t *testing.T) {
	t.Parallel()
	dir := newStudy(t)
	before := treeOf(t, filepath.Join(dir, "runs"))
	Run(t, dir, "--keep", "-r", "runs").Expect(t, 0)
	Run(t, dir, "--all", "runs").Expect(t, 0, "Found 3 tables stored already")
	Run(t, dir, "extract", "collect.h5").Expect(t, 0)
	ExpectText(t, treeOf(t, filepath.Join(dir, "runs")), before)
}

func TestIncludeChoosesTheTables(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(runFolders(2), map[string]string{"runs/T1/box.txt": "1 2 3\n"}))
	var outcome struct {
		OtherFiles int `json:"other_files"`
		Kinds      []json.RawMessage
	}
	Check(t, json.Unmarshal([]byte(Run(t, dir, "--all", "--include", "*.dat", "--json", "runs").Expect(t, 0).Stdout), &outcome))
	ExpectSame(t, outcome.OtherFiles, 5)
	ExpectSame(t, fmt.Sprintf("%s", outcome.Kinds[1:]), `[{"kind":"energy.dat","count":2,"tables":true,"rows":[4,4],"columns":[2,2],"parameters":{"T":[1,2]}} `+
		`{"kind":"job.log","count":2,"tables":false} {"kind":"box.txt","count":1,"tables":false}]`)
	expectEntries(t, dir, "collect.h5")
}

func TestShardsTakeWholeRuns(t *testing.T) {
	t.Parallel()
	texts := Union(runFolders(12), map[string]string{"runs/T5/energy.dat": "1 2\n3\n4 5\n"})
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "--shard=0/2", ".").Expect(t, 2, "each other's outputs")
	for _, shard := range []string{"0", "1"} {
		Run(t, dir, "--all", "--shard", shard+"/2", "-o", "collect-"+shard+".h5", "runs")
	}
	expectOnlyBelow(t, dir, texts, "runs/T5/")
	Run(t, dir, "merge", "collect-*.h5").Expect(t, 0)
	ExpectSame(t, len(StoredIn(t, dir, "collect.h5")), 11)
}

func TestPiecesThatFailGiveWayToBytes(t *testing.T) {
	t.Parallel()
	text := "1 2\n3 4\n5 6\n7 8.5\n"
	dir := WriteFiles(t, t.TempDir(), map[string]string{"runs/a.txt": text, "runs/b.dat": "1 2\n"})
	Run(t, dir, "--all", "--split-rows=1", "--dtype=int64", "runs").Expect(t, 0, "a.txt:4: kept as bytes", "1 table and 1 other file")
	Run(t, dir, "extract", "collect.h5").Expect(t, 0)
	ExpectText(t, ContentOf(t, dir, "runs/a.txt"), text)
}

func TestYoungTablesShowThatAnOldFileIsDamaged(t *testing.T) {
	t.Parallel()
	for _, parts := range []string{"--jobs=2", "--part-size=1"} {
		texts := Union(runFolders(6), map[string]string{"runs/T1/energy.dat": ""})
		dir := WriteFiles(t, t.TempDir(), texts)
		testenv.Run(t, dir, "sh", "-c", "touch -t 202001010000 runs/T[12]/*")
		Run(t, dir, "--all", "--min-age=1h", parts, "runs").Expect(t, 3, "runs/T1/energy.dat", "5 of 6 files")
		expectOnlyBelow(t, dir, texts, "runs/T1", "runs/T3", "runs/T4", "runs/T5", "runs/T6")
	}
}

func TestAKindThatIsMostlyNoTableIsNotDamaged(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for i := range 100 {
		texts[fmt.Sprintf("runs/%d.log", i)] = "all went well\n"
		texts[fmt.Sprintf("runs/%d.dat", i)] = "crashed\n"
		texts[fmt.Sprintf("runs/%d.out", i)] = []string{"crashed\n", TableText(i, 2)}[i%2]
		texts[fmt.Sprintf("runs/%d.txt", i)] = ""
	}
	texts["runs/7.dat"] = TableText(7, 2)
	texts["runs/7.txt"] = TableText(7, 2)
	Run(t, WriteFiles(t, t.TempDir(), texts), "--all", "--dry-run", "runs").Expect(t, 0, "52 tables and 348 other files")
}

func TestAFlagThatNothingFitsTurnsNoTableIntoBytes(t *testing.T) {
	t.Parallel()
	texts := runFolders(2)
	for _, flag := range []string{"--pattern=energy_{T}.dat", "--group-by=L", "--expect-shape=9x9"} {
		dir := WriteFiles(t, t.TempDir(), texts)
		Run(t, dir, "--all", flag, "runs").Expect(t, 1, "runs/T1/energy.dat")
		ExpectFiles(t, dir, NamesOf(texts)...)
	}
}

func TestACompressedTwinComesBackToo(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"runs/a.dat": TableText(1, 2), "runs/a.dat.gz": Gzipped(t, TableText(2, 2))})
	Run(t, dir, "--all", "runs").Expect(t, 0)
	Run(t, dir, "extract", "collect.h5").Expect(t, 0)
	ExpectText(t, testenv.Run(t, dir, "sh", "-c", "cat runs/a.dat; gzip -dc runs/a.dat.gz"), TableText(1, 2)+TableText(2, 2))
}

func TestAFileNamedLikeAFolderMarkStays(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"runs/a_1.dat": TableText(1, 2), "runs/a_2.dat": TableText(2, 2), "runs/.this-folder": ""})
	Run(t, dir, "--all", "runs").Expect(t, 3, "rename the file")
	ExpectFiles(t, dir, "collect.h5", "runs/.this-folder")
}

func TestAStudyCanBeEdited(t *testing.T) {
	t.Parallel()
	dir := newStudy(t)
	const run = "runs/T1.2_rho0.5"
	before := treeOf(t, filepath.Join(dir, run))
	Run(t, dir, "--all", "runs").Expect(t, 0)
	Run(t, dir, "edit", "collect.h5", "--rename", "rho=density").Expect(t, 0)
	Run(t, dir, "edit", "collect.h5", "--where", "T=0.8", "--remove", "--yes").Expect(t, 0)
	Run(t, dir, "extract", "collect.h5", "--where", "density=0.5").Expect(t, 0, "10 files") // All that is left is one run.
	ExpectText(t, treeOf(t, filepath.Join(dir, run)), before)
}
