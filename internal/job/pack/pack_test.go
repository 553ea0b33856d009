package pack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
)

const bundle = "node.tar.gz"

type files = map[string]string

var large = strings.Repeat("1.5 2.5 3.5\n", smallFile/10)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enter makes a new folder with the given files the working directory.
func enter(t testing.TB, content files) {
	t.Chdir(t.TempDir())
	put(t, content)
}

func put(t testing.TB, content files) {
	for name, text := range content {
		check(t, os.MkdirAll(filepath.Dir(name), 0o700))
		check(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func newSweep(n int) files {
	content := files{}
	for i := range n {
		content[fmt.Sprintf("output_%d.dat", i)] = string(workload.Text("fixed", uint64(i), 5))
	}
	return content
}

func options(args ...string) Config {
	return Config{Settings: job.Settings{FS: fsys.OS{}, Output: bundle, Jobs: 2, Inputs: source.Query{Args: args, InFlight: 4}}, Level: DefaultLevel}
}

// below returns the files under dir, but for the bundle.
func below(t testing.TB, dir string) files {
	found := files{}
	check(t, filepath.WalkDir(dir, func(path string, e os.DirEntry, err error) error {
		if err == nil && !e.IsDir() && e.Name() != bundle {
			var text []byte
			text, err = os.ReadFile(path)
			found[strings.TrimPrefix(path, dir+"/")] = string(text)
		}
		return err
	}))
	return found
}

// unpacked returns what GNU tar finds in a bundle.
func unpacked(t testing.TB, path string) files {
	dir := t.TempDir()
	testenv.Run(t, "", "tar", "-xf", path, "-C", dir)
	return below(t, dir)
}

func same[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// tally is the part of a report that tests compare.
type tally struct {
	Collected, Present, Deleted, Kept, Gone, Young, Unread int
	Refused                                                files // the reasons, by path
}

func try(ctx context.Context, o Config) (tally, error) {
	r := report.Report{Watcher: report.Silent{}}
	err := Run(ctx, o, &r)
	got := tally{r.Collected, r.AlreadyPresent, r.Deleted, r.Kept, r.Gone, r.Young, r.Unread, nil}
	for _, m := range r.Refused {
		if got.Refused == nil {
			got.Refused = files{}
		}
		got.Refused[m.Path] = m.Reason
	}
	return got, err
}

func succeed(t testing.TB, o Config) tally {
	t.Helper()
	got, err := try(t.Context(), o)
	check(t, err)
	return got
}

func fail(t testing.TB, o Config, want string) {
	t.Helper()
	if got, err := try(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) || got.Collected+got.Deleted > 0 {
		t.Fatalf("got %+v and %v, want an error with %q", got, err, want)
	}
}

func TestPackAndDelete(t *testing.T) {
	content := newSweep(12)
	content["sub/large.dat"], content["sub/empty.dat"] = large, ""
	for _, output := range []string{bundle, "node.tar"} {
		enter(t, content)
		put(t, files{"job.log": "left alone"})
		o := options(".")
		o.Inputs.Recursive, o.Output = true, filepath.Join(t.TempDir(), output)
		succeed(t, o)
		same(t, "left", files{"job.log": "left alone"}, below(t, "."))
		same(t, "in the bundle", content, unpacked(t, o.Output))
		same(t, "order", slices.SortedFunc(maps.Keys(content), source.Compare), strings.Fields(testenv.Run(t, "", "tar", "-tf", o.Output)))
		if written, _ := os.ReadFile(o.Output); bytes.HasPrefix(written, []byte("\x1f\x8b")) != (output == bundle) {
			t.Errorf("%s is compressed the wrong way", output)
		}
	}
}

func TestKeepAndDryRun(t *testing.T) {
	content := newSweep(1)
	enter(t, content)
	dry, keep := options("*.dat"), options("*.dat")
	dry.DryRun, keep.Keep = true, true
	dry.FS = fsystest.Hook(func(op, path string) error {
		if !slices.Contains([]string{"open", "stat", "list", "read", "close"}, op) || strings.HasSuffix(path, ".lock") {
			t.Errorf("a dry run does %s on %s", op, path)
		}
		return nil
	})
	same(t, "dry run", tally{Collected: 1, Kept: 1}, succeed(t, dry))
	same(t, "keep", tally{Collected: 1, Kept: 1}, succeed(t, keep))
	same(t, "second dry run", tally{Present: 1, Kept: 1}, succeed(t, dry))
	same(t, "left", content, below(t, "."))
	same(t, "in the bundle", content, unpacked(t, bundle))
}

func TestLinksAndBadInputs(t *testing.T) {
	enter(t, files{"a.dat": "a", "elsewhere/b": "b", "young.dat": "y"})
	check(t, errors.Join(os.Symlink("a.dat", "to-a.dat"), os.Symlink("elsewhere/b", "to-b.dat"),
		os.Link("a.dat", "hard.dat"), syscall.Mkfifo("pipe.dat", 0o600)))
	for _, old := range []string{"a.dat", "elsewhere/b"} {
		check(t, os.Chtimes(old, time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	o := options("*.dat", "elsewhere", "missing")
	o.MinAge = time.Hour
	same(t, "outcomes", tally{Collected: 4, Deleted: 4, Young: 1, Refused: files{
		"pipe.dat": source.ErrNotRegular.Error(), "elsewhere": source.ErrFolder.Error(), "missing": syscall.ENOENT.Error(),
	}}, succeed(t, o))
	check(t, os.Remove("pipe.dat"))
	same(t, "left", files{"elsewhere/b": "b", "young.dat": "y"}, below(t, "."))
	same(t, "in the bundle", files{"a.dat": "a", "to-a.dat": "a", "to-b.dat": "b", "hard.dat": "a"}, unpacked(t, bundle))
}

func TestOwnFilesAreNoInputs(t *testing.T) {
	enter(t, files{"a": "a", "list": "a\nlist\n", "sub/" + bundle: "another"})
	o := options(".*", "sub/*")
	o.Inputs.FilesFrom = "list"
	same(t, "outcomes", tally{Collected: 2, Deleted: 2}, succeed(t, o))
	same(t, "members", "a\nsub/"+bundle+"\n", testenv.Run(t, "", "tar", "-tf", bundle))
}

func TestStrict(t *testing.T) {
	content := newSweep(2)
	enter(t, content)
	o := options("*.dat", "missing")
	o.Strict = true
	fail(t, o, "--strict allows no refusal")

	stop, signal := context.WithCancel(t.Context())
	defer signal()
	o.Inputs.Args, o.Stop, o.FS = []string{"*.dat"}, stop, once("sync", ".tmp", func(string) { signal() })
	fail(t, o, "stopped by a signal")
	if left, err := os.ReadDir("."); len(left) != len(content) {
		t.Errorf("left %v (%v)", left, err)
	}
}

func TestNoEmptyBundle(t *testing.T) {
	enter(t, nil)
	fail(t, options("missing", "*.dat"), "every input was refused")
	if left, err := os.ReadDir("."); err != nil || len(left) > 0 {
		t.Errorf("left %v (%v)", left, err)
	}
}

// An absolute path and a relative one can come to the same name.
func TestEqualNames(t *testing.T) {
	outside := t.TempDir()
	inside := outside[1:]
	enter(t, files{outside + "/same": "1", inside + "/same": "1", outside + "/other": "2", inside + "/other": "3"})
	got := succeed(t, options(outside+"/*", inside+"/*"))
	same(t, "deleted", 3, got.Deleted)
	same(t, "left", files{"other": "2"}, below(t, outside))
	same(t, "in the bundle", files{inside + "/same": "1", inside + "/other": "3"}, unpacked(t, bundle))
}

func TestExistingBundle(t *testing.T) {
	enter(t, files{"same": "1", "changed": "2", "gone": "3", "large": large})
	check(t, os.Link("same", "hard"))
	testenv.Run(t, "", "tar", "czf", bundle, "./same", "./hard", "changed", "gone", "large")
	before, err := os.ReadFile(bundle)
	check(t, errors.Join(err, os.Remove("gone")))
	put(t, files{"changed": "4", "new": "5"})

	same(t, "outcomes", tally{Present: 3, Deleted: 3, Gone: 1, Refused: files{
		"changed": errDiffers.Error(), "new": errMissing.Error(), "never": syscall.ENOENT.Error(),
	}}, succeed(t, options("*", "gone", "never")))
	same(t, "left", files{"changed": "4", "new": "5"}, below(t, "."))
	if after, err := os.ReadFile(bundle); err != nil || !bytes.Equal(before, after) {
		t.Errorf("the bundle changed (%v)", err)
	}
}

func TestDamagedBundleJustifiesNoDeletion(t *testing.T) {
	content := newSweep(3)
	enter(t, content)
	whole := testenv.Run(t, "", "tar", "cz", ".")
	for _, damaged := range []string{whole[:1], whole[:len(whole)-1], whole[:len(whole)-4] + "size", strings.Repeat("text", 200)} {
		put(t, files{bundle: damaged})
		fail(t, options("*.dat"), "never overwritten")
		same(t, "left", content, below(t, "."))
	}
}

// BenchmarkPack sets a run, with its sync and verification, beside `tar czf`.
func BenchmarkPack(b *testing.B) {
	enter(b, nil)
	_, err := workload.Write(".", "savetxt", 200, 1, 1024)
	check(b, err)
	o := options("*.dat")
	o.Output, o.Keep, o.Jobs = filepath.Join(b.TempDir(), bundle), true, 1
	for name, pack := range map[string]func(*testing.B){
		"pack": func(b *testing.B) { succeed(b, o) },
		"tar":  func(b *testing.B) { testenv.Run(b, "", "tar", "czf", o.Output, ".") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				pack(b)
				info, err := os.Stat(o.Output)
				check(b, errors.Join(err, os.Remove(o.Output)))
				b.ReportMetric(float64(info.Size()), "bytes")
			}
		})
	}
}
