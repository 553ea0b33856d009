package pack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// once returns a file system that calls f before the first such operation on a
// path with the given ending.
func once(op, suffix string, f func(path string)) fsys.FS {
	var first sync.Once
	return fsystest.Hook(func(o, path string) error {
		if o == op && strings.HasSuffix(path, suffix) {
			first.Do(func() { f(path) })
		}
		return nil
	})
}

// A plain archive has no checksum, so there only the comparison can notice.
func TestCorruptionBeforeVerifying(t *testing.T) {
	content := newSweep(3)
	for _, output := range []string{bundle, "node.tar"} {
		enter(t, content)
		o := options("*.dat")
		o.Output, o.FS = output, once("sync", ".tmp", func(path string) {
			written, err := os.ReadFile(path)
			written[min(600, len(written)/2)] ^= 1
			check(t, errors.Join(err, os.WriteFile(path, written, 0o600)))
		})
		fail(t, o, "verification failed")
		same(t, "left", content, below(t, "."))
		if _, err := os.Stat(output); err == nil {
			t.Errorf("%s was published", output)
		}
	}
}

func TestRivalBundleIsNotOverwritten(t *testing.T) {
	content := newSweep(2)
	enter(t, content)
	o := options("*.dat")
	o.FS = once("link", bundle, func(string) { put(t, files{bundle: "theirs"}) })
	fail(t, o, "another program created it")
	if now, err := os.ReadFile(bundle); string(now) != "theirs" {
		t.Errorf("their bundle changed (%v)", err)
	}
	same(t, "left", content, below(t, "."))
}

func TestSourceChangesWhileItIsRead(t *testing.T) {
	for _, change := range [][2]string{{"12", "123"}, {"12", "1"}, {large, large + "1"}, {large, large[1:]}} {
		enter(t, files{"a": "a", "busy": change[0], "c": "c"})
		o := options("*")
		o.FS = once("read", "busy", func(string) { put(t, files{"busy": change[1]}) })
		same(t, "outcome", files{"busy": source.ErrChanged.Error()}, succeed(t, o).Refused)
		same(t, "left", files{"busy": change[1]}, below(t, "."))
		same(t, "in the bundle", files{"a": "a", "c": "c"}, unpacked(t, bundle))
	}
}

func TestSourceChangesAfterItIsRead(t *testing.T) {
	enter(t, files{"a": "a", "busy": "1"})
	o := options("*")
	o.FS = once("link", bundle, func(string) { put(t, files{"busy": "2"}) })
	same(t, "outcomes", tally{Collected: 2, Deleted: 1, Refused: files{"busy": "stored, but not deleted: " + source.ErrChanged.Error()}}, succeed(t, o))
	same(t, "left", files{"busy": "2"}, below(t, "."))
}

func TestOrderOfTheLastSteps(t *testing.T) {
	enter(t, newSweep(1))
	var mu sync.Mutex
	var steps []string
	o := options("output_0.dat")
	o.FS = fsystest.Hook(func(op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if step := op + " " + filepath.Ext(path); op != "stat" && op != "open" && !strings.HasSuffix(path, "lock") {
			steps = append(steps, step)
		}
		return nil
	})
	succeed(t, o)
	for _, step := range []string{"write .tmp", "sync .tmp", "close .tmp", "read .tmp", "link .gz", "sync .", "delete .dat"} {
		i := slices.Index(steps, step)
		if i < 0 {
			t.Fatalf("no %q among the remaining steps %q", step, steps)
		}
		steps = steps[i+1:]
	}
}

func TestStopPublishesWhatWasRead(t *testing.T) {
	content := newSweep(20)
	enter(t, content)
	stop, signal := context.WithCancel(t.Context())
	defer signal()
	o := options("*.dat")
	o.Stop, o.FS = stop, once("read", "output_9.dat", func(string) { signal() })
	same(t, "outcomes", tally{Collected: 8, Deleted: 8, Unread: 12}, succeed(t, o))
	held := unpacked(t, bundle)
	maps.Copy(held, below(t, "."))
	same(t, "all files", content, held)
}

func TestInterruptLeavesNothingBehind(t *testing.T) {
	content := files{"a": "a", "large": large}
	for _, suffix := range []string{"a", "large", ".tmp"} {
		enter(t, content)
		ctx, cancel := context.WithCancel(t.Context())
		o := options("*")
		o.Level, o.FS = 0, once("read", suffix, func(string) { cancel() })
		if _, err := try(ctx, o); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		cancel()
		same(t, "left", content, below(t, "."))
	}
}

// Whichever call fails, alone or with all that follow it as when the process
// dies, every file is in its place or in the bundle, and running again
// finishes the job.
func TestEveryCallFails(t *testing.T) {
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "150ms")
	for mode, content := range map[string]files{
		"one": {"a.dat": "a", "large.dat": large[:smallFile+1]}, "all later": newSweep(2), "one, when resuming": newSweep(2),
	} {
		for n, reached := int64(1), true; reached; n++ {
			enter(t, content)
			o := options("*.dat")
			if mode == "one, when resuming" {
				testenv.Run(t, "", "tar", append([]string{"czf", bundle}, slices.Collect(maps.Keys(content))...)...)
			}
			var calls atomic.Int64
			o.Inputs.InFlight, o.FS = 1, fsystest.Hook(func(string, string) error {
				if call := calls.Add(1); call == n || call > n && mode == "all later" {
					return syscall.EIO
				}
				return nil
			})
			_, err := try(t.Context(), o)
			reached = calls.Load() >= n

			where := fmt.Sprintf("%s, call %d (%v)", mode, n, err)
			found := below(t, ".")
			maps.DeleteFunc(found, func(name, _ string) bool { return name[0] == '.' })
			if err != nil {
				same(t, where+": left after a failure", content, found)
			}
			o.FS = fsys.OS{}
			if got, err := try(t.Context(), o); err != nil || len(got.Refused) > 0 {
				t.Fatalf("%s: the same command gives %v and %v", where, err, got.Refused)
			}
			same(t, where+": in the bundle", content, unpacked(t, bundle))
			same(t, where+": left", files{}, below(t, "."))
		}
	}
}
