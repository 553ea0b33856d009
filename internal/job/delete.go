package job

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// A Source is a file or a folder whose verdict is that it goes.
type Source struct {
	Path  string
	Stamp *source.Stamp
	// Needs is all that the output must hold of it. Only a container can do without any.
	Needs []commit.Key
	// IsCollection means that other jobs may add to it, so it goes only under its own lock.
	IsCollection bool
}

var (
	errUnverified = errors.New("not all of it was read back from the output")
	// errOccupied needs no message: what is still in the folder has had its own.
	errOccupied = errors.New("it is not empty")
)

// Delete removes sources, each only if the receipt covers it, it is still the file
// that was read, and nobody is seen writing to it. Of a symbolic link it removes
// the link, and a folder only if that has become empty. It decides nothing else,
// and no other code removes a source.
//
// If a source is a collection, the output's lock must have been released, so
// that two merges cannot wait for each other.
func (j *Job) Delete(receipt commit.Receipt, sources []Source) error {
	if len(sources) == 0 {
		return nil
	}
	j.Watcher.Phase("deleting", len(sources))
	d := deletion{job: j, receipt: receipt, sources: sources, failures: map[int]error{}}
	d.refreshFolders()

	// A symbolic link may lead to another source, so all links are checked before anything goes.
	var links []int
	for i, s := range sources {
		if s.Stamp.IsLink() && !s.IsCollection {
			links = append(links, i)
		}
	}
	objections := make([]error, len(links))
	d.each(len(links), func(k int) { objections[k] = d.check(links[k]) })
	d.each(len(links), func(k int) { d.removeUnless(links[k], objections[k]) })

	d.each(len(sources), func(i int) {
		switch s := sources[i]; {
		case s.IsCollection:
			d.removeCollection(i)
		case !s.Stamp.IsLink() && !s.Stamp.IsFolder():
			d.removeUnless(i, d.check(i))
		}
	})
	d.removeFolders()
	for _, i := range slices.Sorted(maps.Keys(d.failures)) {
		j.Leave(sources[i].Path, "stored, but not deleted: "+fsys.Cause(d.failures[i]).Error())
	}
	return context.Cause(j.Abort)
}

// deletion is one call of Delete. Sources are known by their place.
type deletion struct {
	job     *Job
	receipt commit.Receipt
	sources []Source
	// unrefreshed holds the error of each folder whose names may be out of date.
	unrefreshed sync.Map

	mu       sync.Mutex // guards failures and the job's count
	failures map[int]error
}

// each calls work for the numbers below n, many at once, until the job is aborted.
func (d *deletion) each(n int, work func(i int)) {
	abort := d.job.Abort
	_ = parallel.Each(n, d.job.Inputs.InFlight, func(i int) error { // Delete reports the abort.
		if abort.Err() == nil {
			work(i)
		}
		return abort.Err()
	})
}

// refreshFolders makes sure that the checks see the files that the names lead to
// by now. A source may have been read by a name that another host had already
// given to a new file.
func (d *deletion) refreshFolders() {
	var firsts []string // one source of each folder
	seen := map[string]bool{}
	for _, s := range d.sources {
		if folder := fsys.Dir(s.Path); !seen[folder] {
			seen[folder] = true
			firsts = append(firsts, s.Path)
		}
	}
	d.each(len(firsts), func(i int) {
		if err := fsys.RefreshNames(d.job.FS, firsts[i]); err != nil {
			d.unrefreshed.Store(fsys.Dir(firsts[i]), err)
		}
	})
}

// check returns what speaks against removing a source.
func (d *deletion) check(i int) error {
	s := d.sources[i]
	if !d.receipt.Covers(s.Needs) || len(s.Needs) == 0 && !s.Stamp.IsContainer {
		return errUnverified
	}
	if err, failed := d.unrefreshed.Load(fsys.Dir(s.Path)); failed {
		return err.(error)
	}
	return s.Stamp.Check(d.job.FS, s.Path)
}

// removeCollection takes the source's lock, or another job could add to it between the check and the removal.
func (d *deletion) removeCollection(i int) {
	j, path := d.job, d.sources[i].Path
	lock, err := commit.Acquire(j.Stop, j.FS, path, j.Waiting(path))
	if err != nil {
		d.record(i, err)
		return
	}
	defer lock.Release()
	// While it is open in this way, libhdf5 in another program cannot begin to edit it.
	file, err := commit.Open(j.FS, path)
	if file == nil {
		d.record(i, cmp.Or(err, fs.ErrNotExist))
		return
	}
	defer file.Close() //nolint:errcheck // It is only read.
	if file.Info.IsWriteProtected() {
		d.record(i, errors.New("it is write-protected"))
		return
	}
	d.removeUnless(i, cmp.Or(d.check(i), lock.Check()))
}

// removeUnless removes a source if there is no objection.
func (d *deletion) removeUnless(i int, objection error) {
	if objection != nil {
		d.record(i, objection)
		return
	}
	d.record(i, d.job.FS.Remove(d.sources[i].Path))
}

// record notes how it went for a source. That somebody else was quicker to remove it is no failure.
func (d *deletion) record(i int, err error) {
	d.job.Watcher.Advance(1, 0)
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err == nil && d.sources[i].Stamp.IsFolder():
		d.job.FoldersRemoved++
	case err == nil:
		d.job.Deleted++
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errOccupied):
		d.failures[i] = err
	}
}

// removeFolders removes the folders among the sources that are empty, the deepest first.
func (d *deletion) removeFolders() {
	byDepth := map[int][]int{}
	for i, s := range d.sources {
		if s.Stamp.IsFolder() {
			depth := strings.Count(s.Path, "/")
			byDepth[depth] = append(byDepth[depth], i)
		}
	}
	for _, depth := range slices.Backward(slices.Sorted(maps.Keys(byDepth))) {
		level := byDepth[depth]
		d.each(len(level), func(k int) { d.record(level[k], d.removeFolder(level[k])) })
	}
}

func (d *deletion) removeFolder(i int) error {
	if objection := d.check(i); objection != nil {
		return objection
	}
	err := d.job.FS.RemoveFolder(d.sources[i].Path)
	// POSIX allows both errors.
	isOccupied := errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, syscall.EEXIST)
	isBehindLink := errors.Is(err, syscall.ENOTDIR)
	if isOccupied || isBehindLink {
		return errOccupied
	}
	return err
}
