package job

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// hasFound is a verifier that has found the thing of one key.
type hasFound commit.Key

func (hasFound) Verify(context.Context, *commit.Draft, fsys.File, int64) error { return nil }
func (f hasFound) Found(key commit.Key) bool                                   { return key == commit.Key(f) }

func TestDeleteRemovesOnlyWhatIsSafeAndUnchanged(t *testing.T) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, disk := t.TempDir(), fsys.OS{}
	var sources []Source
	needs := map[string][]commit.Key{"unverified": {1, 2}, "unclaimed": {}}
	for _, name := range []string{"safe", "safe.h5", "unverified", "unclaimed", "edited", "edited.h5", "open"} {
		path := filepath.Join(dir, name)
		must(os.WriteFile(path, []byte("1 2\n"), 0o666))
		f, err := source.Open(disk, path)
		must(err)
		f.Stamp.Sum, err = f.Sum()
		must(err)
		must(f.Close())
		keys, isOdd := needs[name]
		if !isOdd {
			keys = []commit.Key{1}
		}
		sources = append(sources, Source{Path: path, Stamp: &f.Stamp, Needs: keys, IsCollection: filepath.Ext(name) == ".h5"})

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
	receipt, err := commit.Publication{Lock: lock}.Publish(t.Context(), hasFound(1))
	must(err)
	rep := &report.Report{Watcher: report.Silent{}}
	settings := Settings{FS: disk, Inputs: source.Query{InFlight: 2}}
	err = Run(t.Context(), settings, rep, func(j *Job) error { return j.Delete(commit.Receipt{}, sources) })
	if err == nil || rep.Deleted > 0 {
		t.Fatalf("%d sources were deleted without a receipt", rep.Deleted)
	}
	rep.Left = 0
	must(Run(t.Context(), settings, rep, func(j *Job) error { return j.Delete(receipt, sources) }))

	left, err := fs.Glob(os.DirFS(dir), "*")
	must(err)
	if got := strings.Join(left, " "); got != "edited edited.h5 open unclaimed unverified" || rep.Deleted != 2 || rep.Left != 5 {
		t.Errorf("%q are left, and the report is %+v", got, rep)
	}
}
