package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	. "github.com/collecth5/collect-h5/test/harness"
)

type texts = map[string]string

// A scenario is a job that must survive any fault. The sweeps of faults_test.go
// try each of [scenarios], so a new way to store and delete needs only a new entry.
type scenario struct {
	name string

	files   texts    // are written first
	links   texts    // are made with these targets
	folders []string // and these are empty
	earlier []string // these commands run next
	later   texts    // and these files are written last
	command string

	// The rest is how the command ends, with or without a fault in an earlier try.
	code        int
	tables      texts    // in the collection
	storedFiles texts    // below its /_files
	left        []string // beside the collection
	where       string   // if set, a condition that all of those tables meet
}

func scenarios(t *testing.T) []scenario {
	five := TableSet(0, 5)
	changed := texts{"output_1.dat": TableText(7, 4), "output_2.dat": TableText(8, 4), "output_5.dat": TableText(5, 4)}
	log := texts{"job.log": "done\n"}
	// Each member takes two blocks, and the folder takes one. So the cut is inside the third.
	cutBundle := Gzipped(t, GnuBundle(t, TableSet(0, 3))[:6*512+10])
	runTables := texts{"runs/T1/e.dat": TableText(1, 4), "runs/T2/e.dat": TableText(2, 4)}
	runLog := Under("runs/T1", log)
	runLink := texts{"runs/T2/previous": "../T1"}
	damagedRun := texts{"runs/T3/deck.in": "go\n", "runs/T3/e.dat": "1 2\n3\n4 5\n"}

	return []scenario{{
		name: "new", files: five, command: "*.dat", tables: five,
	}, {
		name: "existing", files: five, earlier: []string{"output_[01].dat", "-k output_2.dat"},
		command: "*.dat", tables: five,
	}, {
		name: "stack", files: five, earlier: []string{"--layout=stack output_[01].dat", "-k output_2.dat"},
		command: "*.dat", tables: five,
	}, {
		name: "parts", files: TableSet(0, 4), earlier: []string{"--part-size=1 output_0.dat", "-k output_1.dat"},
		command: "--part-size=1 *.dat", tables: TableSet(0, 4),
	}, {
		name: "merge", files: five, earlier: []string{"output_0.dat", "-o part1.h5 output_[12].dat", "-o part2.h5 output_[34].dat"},
		command: "merge part*.h5", tables: five,
	}, {
		name: "replace", files: five, earlier: []string{"*.dat"}, later: changed,
		command: "--replace *.dat", tables: Union(five, changed),
	}, {
		name: "replace in a cube", files: five, earlier: []string{"--layout=stack *.dat"}, later: changed,
		command: "--replace *.dat", tables: Union(five, changed),
	}, {
		name: "a cube that is rebuilt", files: five, earlier: []string{"--layout=stack output_0.dat", "output_1.dat"},
		command: "*.dat", tables: five,
	}, {
		name: "edit", files: five, earlier: []string{"*.dat"},
		command: "edit collect.h5 --rename p1=L", tables: five, where: "L>=0",
	}, {
		name: "edit a cube", files: five, earlier: []string{"--layout=stack *.dat"},
		command: "edit collect.h5 --where p1>2 --remove --yes", tables: TableSet(0, 3),
	}, {
		name: "remove from parts", files: TableSet(0, 3), earlier: []string{"--part-size=1 *.dat"},
		command: "edit collect.h5 output_1.dat output_2.dat --remove --yes", tables: TableSet(0, 1),
	}, {
		name: "mend the list of parts", files: Union(TableSet(0, 2), texts{"list": "L T\n0 5\n1 5\n"}),
		earlier: []string{"--part-size=1 --params=list *.dat"}, later: texts{"list": "L T\n0 7\n1 7\n"},
		command: "edit collect.h5 --params list", tables: TableSet(0, 2), left: []string{"list"}, where: "T=7",
	}, {
		name:    "bundles",
		files:   texts{"a.tgz": GnuBundle(t, TableSet(0, 2), "-z"), "b.tar": GnuBundle(t, Union(TableSet(2, 4), log))},
		command: "--from-tars --store-other *.t*",
		tables:  Union(Under("a", TableSet(0, 2)), Under("b", TableSet(2, 4))), storedFiles: Under("b", log),
	}, {
		name:    "split rows",
		files:   texts{"x.dat": TableText(0, 2) + TableText(1, 2), "y.dat": TableText(2, 2) + TableText(3, 2)},
		command: "--split-rows=2 *.dat",
		tables:  texts{"x.dat/0": TableText(0, 2), "x.dat/1": TableText(1, 2), "y.dat/0": TableText(2, 2), "y.dat/1": TableText(3, 2)},
	}, {
		name:    "salvage",
		files:   texts{"cut.tgz": cutBundle, "sound.tar": GnuBundle(t, TableSet(3, 5))},
		command: "--from-tars --salvage *.t*", code: exitPartial,
		tables: Union(Under("cut", TableSet(0, 2)), Under("sound", TableSet(3, 5))), left: []string{"cut.tgz"},
	}, {
		name: "all", files: Union(runTables, runLog), links: runLink, folders: []string{"runs/T2/empty"},
		command: "--all runs", tables: runTables, storedFiles: Union(runLog, runLink, folderMarks("runs", "runs/T1", "runs/T2", "runs/T2/empty")),
	}, {
		name: "all in parts", files: Union(runTables, damagedRun),
		command: "--all --part-size=1 runs", code: exitPartial,
		tables: runTables, storedFiles: folderMarks("runs", "runs/T1", "runs/T2"), left: NamesOf(damagedRun),
	}}
}

// folderMarks returns the entries that stand for folders.
func folderMarks(folders ...string) texts {
	marks := texts{}
	for _, folder := range folders {
		marks[folder+"/"+schema.FolderMark] = ""
	}
	return marks
}

// A stage is the working directory of a test, in which a scenario is tried again and again.
type stage struct {
	scenario
	t          *testing.T
	dir, model string
	args       []string
	// before is what the collection holds when the command starts.
	before texts
}

func newStage(t *testing.T, s scenario) *stage {
	Binary(t) // is built first, since programs may not be allowed to run from /dev/shm
	if unix.Access("/dev/shm", unix.W_OK) == nil {
		t.Setenv("TMPDIR", "/dev/shm") // where a thousand jobs need not wait for their syncs
	}
	// The next job has to outwait a lock whose maker was killed before it could sign it.
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "300ms")

	st := &stage{scenario: s, t: t, dir: t.TempDir(), model: t.TempDir(), args: strings.Fields(s.command)}
	WriteFiles(t, st.model, s.files)
	for _, folder := range s.folders {
		Check(t, os.Mkdir(filepath.Join(st.model, folder), 0o777))
	}
	for name, target := range s.links {
		Check(t, os.Symlink(target, filepath.Join(st.model, name)))
	}
	for _, command := range s.earlier {
		Run(t, st.model, strings.Fields(command)...).Expect(t, 0)
	}
	WriteFiles(t, st.model, s.later)
	st.before = StoredIn(t, st.model, "collect*.h5")
	t.Chdir(st.dir)
	return st
}

// onEachStage runs test for the scenarios with these names, or else for all.
func onEachStage(t *testing.T, test func(t *testing.T, st *stage), names ...string) {
	for _, s := range scenarios(t) {
		if len(names) == 0 || slices.Contains(names, s.name) {
			t.Run(s.name, func(t *testing.T) { test(t, newStage(t, s)) })
		}
	}
}

// reset puts everything back to where the command starts.
func (st *stage) reset() {
	for _, path := range Glob(st.t, st.dir, "*") {
		Check(st.t, os.RemoveAll(path))
	}
	Check(st.t, os.CopyFS(st.dir, os.DirFS(st.model)))
}

// calls runs the command undisturbed, and returns all the calls that it makes.
// Each is counted among those of its own operation and file, so it is found
// again however the job's goroutines take turns.
func (st *stage) calls() (calls []call) {
	var mu sync.Mutex
	counts := map[[2]string]int{}
	st.reset()
	runOn(fsystest.Hook(func(op, path string) error {
		glob := filepath.Base(path)
		if filepath.Ext(glob) == ".tmp" { // the rest of its name is random
			glob = "*.tmp"
		}
		mu.Lock()
		defer mu.Unlock()
		counts[[2]string{op, glob}]++
		calls = append(calls, call{counts[[2]string{op, glob}], op, glob})
		return nil
	}), st.args...).Expect(st.t, st.code)

	slices.SortFunc(calls, func(a, b call) int {
		return cmp.Or(cmp.Compare(a.Op, b.Op), cmp.Compare(a.Glob, b.Glob), cmp.Compare(a.N, b.N))
	})
	return calls
}

// expectRecovery checks what a fault has left, and that the same command
// finishes the job. It could not if a source had gone before it was stored.
func (st *stage) expectRecovery() {
	t := st.t
	t.Helper()
	stored := StoredIn(t, st.dir, "collect*.h5")
	for name, text := range stored {
		if text != st.before[name] && text != st.tables[name] {
			t.Fatalf("%s holds %q, which is neither the old table nor the new one", name, text)
		}
	}
	for name := range st.before {
		if stored[name] == "" && st.tables[name] != "" {
			t.Fatalf("%s has gone from the collection", name)
		}
	}

	runOn(fsys.OS{}, st.args...).Expect(t, st.code)
	ExpectTables(t, "libhdf5", StoredIn(t, st.dir, "collect*.h5"), st.tables)
	ExpectTables(t, "libhdf5", StoredFilesIn(t, st.dir, "collect*.h5"), st.storedFiles)
	ExpectSame(t, st.filesBesideTheCollection(), st.left)
	if st.name == "all" {
		ExpectSame(t, Glob(t, st.dir, "runs"), nil)
	}
	if st.where != "" {
		listed := runOn(fsys.OS{}, "ls", "--csv", "--where", st.where, "collect.h5").Expect(t, 0).Stdout
		ExpectSame(t, strings.Count(listed, ".dat"), len(st.tables))
	}
}

func (st *stage) filesBesideTheCollection() []string {
	return slices.DeleteFunc(FilesIn(st.t, st.dir), func(name string) bool { return Matches("collect*.h5", name) })
}
