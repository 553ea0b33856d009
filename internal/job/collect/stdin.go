package collect

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// spool is a file beside the output that holds standard input. A stream cannot
// be left in place when it is refused, so this file stands in for it, and is
// deleted like any other source. The zero value is for a job without one.
type spool struct {
	path    string
	form    source.Form
	isEmpty bool
}

// takeStdin saves standard input if "-" is among the job's inputs, and takes
// that off them. The spool is valid even with an error.
func takeStdin(j *job.Job) (spool, error) {
	if !slices.Contains(j.Inputs.Args, "-") {
		return spool{}, nil
	}
	if j.Inputs.FilesFrom == "-" {
		return spool{}, report.Usagef("standard input cannot be both a table and the list for %v", flagname.FilesFrom)
	}
	j.Inputs.Args = slices.DeleteFunc(slices.Clone(j.Inputs.Args), func(arg string) bool { return arg == "-" })

	base := filepath.Base(j.Output)
	name := strings.TrimSuffix(base, filepath.Ext(base)) + ".stdin-" + rand.Text()[:8] + ".txt"
	path := fsys.Beside(j.Output, name)
	if j.DryRun {
		path = filepath.Join(os.TempDir(), name)
	}
	f, err := j.FS.Open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, spoolMode(j.Inputs.Stdin))
	if err != nil {
		return spool{}, fmt.Errorf("cannot save standard input in %s: %w", path, fsys.Cause(err))
	}
	j.Watcher.Phase("reading standard input", 0)
	size, err := copyStdin(j, io.NewOffsetWriter(f, 0))
	s := spool{path: path, isEmpty: size == 0 && err == nil}
	if j.Inputs.Bundles {
		s.form = source.Bundle
	}
	if err := errors.Join(f.Sync(), f.Close(), fsys.SyncDir(j.FS, fsys.Dir(path))); err != nil {
		return s, fmt.Errorf("cannot save standard input in %s: %w", path, fsys.Cause(err))
	}
	if err != nil && !errors.Is(err, job.ErrStopped) {
		return s, fmt.Errorf("cannot save all of standard input in %s: %w", path, fsys.Cause(err))
	}
	return s, err
}

// spoolMode leaves a file that the shell has opened as private as it was.
func spoolMode(stdin io.Reader) os.FileMode {
	if f, isFile := stdin.(*os.File); isFile {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Mode()&0o066 | 0o600
		}
	}
	return 0o666
}

// copyStdin reads on another goroutine, because a signal does not end a read from a pipe.
func copyStdin(j *job.Job, to io.Writer) (size int64, err error) {
	type result struct {
		n   int
		err error
	}
	buf := make([]byte, 1<<20)
	results := make(chan result, 1)
	for j.Stop.Err() == nil {
		go func() {
			n, err := j.Inputs.Stdin.Read(buf)
			results <- result{n, err}
		}()
		var got result
		select {
		case <-j.Stop.Done():
			return size, job.ErrStopped
		case got = <-results:
		}
		j.Watcher.Advance(0, int64(got.n))
		size += int64(got.n)
		if _, err := to.Write(buf[:got.n]); err != nil {
			return size, err
		}
		if errors.Is(got.err, io.EOF) {
			return size, nil
		}
		if got.err != nil {
			return size, got.err
		}
	}
	return size, job.ErrStopped
}

// input names the spool stdin, or stdin-2, stdin-3, … if earlier streams are
// stored. Without the hyphen the name would give a parameter.
func (s spool) input(stored *earlier) source.Input {
	name := "stdin"
	for n := 2; stored.hasSource(name) || stored.Has(name); n++ {
		name = "stdin-" + strconv.Itoa(n)
	}
	return source.Input{Path: s.path, Name: name, Form: s.form}
}

// leave tells where standard input is, unless it has been stored or is of no use.
func (s spool) leave(j *job.Job) {
	if s.path == "" {
		return
	}
	if j.DryRun || s.isEmpty {
		_ = j.FS.Remove(s.path) // At worst it stays.
		return
	}
	if _, err := j.FS.Stat(s.path); err == nil {
		j.Watcher.Alert("standard input is saved in %s; to go on, name that file as INPUT instead of -", s.path)
	}
}
