package collect

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// spoolStdin saves standard input beside the output, and returns the file's
// path even if that fails. A stream cannot be left in place when it is refused,
// so this file stands in for it, and is deleted like any other source.
func (r *run) spoolStdin() (string, error) {
	base := filepath.Base(r.Output)
	name := strings.TrimSuffix(base, filepath.Ext(base)) + ".stdin-" + rand.Text()[:8] + ".txt"
	path := fsys.Beside(r.Output, name)
	if r.DryRun {
		path = filepath.Join(os.TempDir(), name)
	}
	f, err := r.FS.Open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", fmt.Errorf("cannot save standard input in %s: %w", path, fsys.Cause(err))
	}
	r.Watcher.Phase("reading standard input", 0)
	to := io.NewOffsetWriter(f, 0)
	err = r.copyStdin(to)
	size, _ := to.Seek(0, io.SeekCurrent)
	r.emptySpool = size == 0 && err == nil
	if err := errors.Join(f.Sync(), f.Close(), fsys.SyncDir(r.FS, fsys.Dir(path))); err != nil {
		return path, fmt.Errorf("cannot save standard input in %s: %w", path, fsys.Cause(err))
	}
	if err != nil && !errors.Is(err, errStopped) {
		err = fmt.Errorf("cannot save all of standard input in %s: %w", path, fsys.Cause(err))
	}
	return path, err
}

// copyStdin reads on another goroutine, because a signal does not end a read from a pipe.
func (r *run) copyStdin(to io.Writer) error {
	type result struct {
		n   int
		err error
	}
	buf, results := make([]byte, 1<<20), make(chan result, 1)
	for r.Stop.Err() == nil {
		go func() {
			n, err := r.Inputs.Stdin.Read(buf)
			results <- result{n, err}
		}()
		select {
		case <-r.Stop.Done():
		case got := <-results:
			r.Watcher.Advance(0, int64(got.n))
			if _, err := to.Write(buf[:got.n]); err != nil {
				return err
			} else if errors.Is(got.err, io.EOF) {
				return nil
			} else if got.err != nil {
				return got.err
			}
		}
	}
	return errors.Join(errStopped, context.Cause(r.ctx))
}

// stdinName returns stdin, or stdin-2, stdin-3, … if earlier streams are stored.
// Without the hyphen the name would give a parameter.
func (r *run) stdinName() string {
	name := "stdin"
	for n := 2; r.known.has(name) || r.w.Has(name); n++ {
		name = "stdin-" + strconv.Itoa(n)
	}
	return name
}
