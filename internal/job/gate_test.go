package job

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// destructive matches the calls and flags by which a file can lose its name or its content.
var destructive = regexp.MustCompile(`^(.*\.(Remove|RemoveAll|Rename|Renameat2?|Unlink|Unlinkat|Rmdir|O_TRUNC|SYS_UNLINK.*|SYS_RENAME.*|SYS_RMDIR)|(os|unix|syscall)\.(Create|WriteFile|Truncate|Creat)|exec\.Command.*|C\.(unlink|remove|rename))$`)

// mayDestroy names the only places with such a call, and what it is that goes there.
var mayDestroy = map[string]string{
	"internal/job/delete.go":        "sources, with a receipt",
	"internal/sys/fsys/":            "the system calls themselves",
	"internal/commit/":              "drafts and locks, and the old version of the output",
	"internal/job/collect/stdin.go": "the job's own copy of standard input, if empty or in a dry run",
	"internal/ui/listing/spool.go":  "its own temporary file",
	"internal/view/extract/":        "its own temporary files",
	"cmd/collect-h5/job.go":         "an earlier CPU profile",
	"cmd/collect-h5/save.go":        "the file that -o of table or plot names",
	"internal/testenv/":             "only tests use it",
	"internal/sys/sched/squeue.go":  "nothing: it starts squeue",
}

func TestOnlyDeleteCanRemoveASource(t *testing.T) {
	t.Parallel()
	root := os.DirFS("../..")
	used := map[string]bool{}
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		isTool := path == "bench" || path == "test" || path == "testdata" || strings.HasSuffix(path, "/_asm")
		if err != nil || isTool {
			return fs.SkipDir
		}
		if entry.IsDir() || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		for _, call := range destructiveCalls(t, filepath.Join("../..", path)) {
			place := placeOf(path)
			if place == "" {
				t.Errorf("%s uses %s; only Job.Delete may remove a source", path, call)
			}
			used[place] = true
		}
		return nil
	})
	if err != nil || !used["internal/job/delete.go"] {
		t.Fatalf("the search did not even find the one Delete: %v", err)
	}
}

func placeOf(path string) string {
	for place := range mayDestroy {
		if strings.HasPrefix(path, place) {
			return place
		}
	}
	return ""
}

func destructiveCalls(t *testing.T, path string) (calls []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	ast.Inspect(file, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			name := "." + selector.Sel.Name
			if receiver, ok := selector.X.(*ast.Ident); ok {
				name = receiver.Name + name
			}
			if destructive.MatchString(name) {
				calls = append(calls, name)
			}
		}
		return true
	})
	return calls
}

type verdicts []commit.Source

func (verdicts) Verify(context.Context, *commit.Draft, fsys.File, int64) error { return nil }
func (v verdicts) Sources() []commit.Source                                    { return v }

func TestDeleteRemovesOnlyWhatIsSafeAndUnchanged(t *testing.T) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, disk := t.TempDir(), fsys.OS{}
	var sources verdicts
	for _, name := range []string{"safe", "safe.h5", "unverified", "edited", "edited.h5", "open"} {
		path := filepath.Join(dir, name)
		must(os.WriteFile(path, []byte("1 2\n"), 0o666))
		f, err := source.Open(disk, path)
		must(err)
		f.Stamp.Sum, err = f.Sum()
		must(err)
		must(f.Close())
		sources = append(sources, commit.Source{Path: path, Stamp: &f.Stamp, Safe: name != "unverified", IsCollection: filepath.Ext(name) == ".h5"})

		info, err := os.Stat(path)
		must(err)
		if strings.HasPrefix(name, "edited") { // It keeps its inode, its size and its time.
			must(os.WriteFile(path, []byte("1 3\n"), 0o666))
			must(os.Chtimes(path, info.ModTime(), info.ModTime()))
		}
	}
	writer, err := os.OpenFile(filepath.Join(dir, "open"), os.O_WRONLY|os.O_APPEND, 0)
	must(err)
	defer func() { must(writer.Close()) }()

	lock, err := commit.Acquire(t.Context(), disk, filepath.Join(t.TempDir(), "out.h5"), nil)
	must(err)
	defer lock.Release()
	receipt, err := commit.Publication{Lock: lock}.Publish(t.Context(), sources)
	must(err)
	rep := &report.Report{Watcher: report.Silent{}}
	must(Run(t.Context(), Settings{FS: disk, Inputs: source.Query{InFlight: 2}}, rep, func(j *Job) error { return j.Delete(receipt) }))

	left, err := fs.Glob(os.DirFS(dir), "*")
	must(err)
	if got := strings.Join(left, " "); got != "edited edited.h5 open unverified" || rep.Deleted != 2 || rep.Left != 4 {
		t.Errorf("%q are left, and the report is %+v", got, rep)
	}
}
