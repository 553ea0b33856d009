package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// Reasons for which a source is left alone.
var (
	ErrFolder     = errors.New("it is a folder; pass -r to take the files in it")
	ErrNotRegular = errors.New("it is not a regular file; a stream goes to standard input, as the INPUT -")
	errDangling   = errors.New("it is a symbolic link to a file that is gone")
	ErrChanged    = errors.New("it changed after it was read; --min-age passes over files that are still being written")
)

// Stamp is what a source was when it was read.
type Stamp struct {
	fsys.ID
	Size              int64
	Modified, Changed int64
	// Sum is the xxh3 of all its bytes, which the reader must fill in.
	Sum  uint64
	link bool
	// recent means that a further write might have left the times as they are.
	recent bool
}

// Some file systems keep times in whole seconds.
const timeResolution = 2 * time.Second

// Open opens a regular file, or a symbolic link to one.
func Open(files fsys.FS, path string) (fsys.File, Stamp, error) {
	f, info, err := fsys.OpenRead(files, path, syscall.O_NOFOLLOW)
	link := errors.Is(err, syscall.ELOOP)
	if link {
		f, info, err = fsys.OpenRead(files, path, 0)
	}
	switch {
	case link && errors.Is(err, fs.ErrNotExist):
		return nil, Stamp{}, errDangling
	case err != nil:
		return nil, Stamp{}, err
	case info.IsDir():
		err = ErrFolder
	case !info.IsRegular():
		err = ErrNotRegular
	default:
		recent := time.Since(time.Unix(0, info.Changed)) < timeResolution
		return f, Stamp{ID: info.ID, Size: info.Size, Modified: info.Modified, Changed: info.Changed, link: link, recent: recent}, nil
	}
	_ = f.Close()
	return nil, Stamp{}, err
}

// Check returns ErrChanged unless path still leads to what was stamped. Where
// the times leave doubt, it reads the file again.
func (s *Stamp) Check(files fsys.FS, path string) error {
	f, now, err := Open(files, path)
	if errors.Is(err, ErrFolder) || errors.Is(err, ErrNotRegular) || errors.Is(err, errDangling) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	if now.ID != s.ID || now.Size != s.Size || now.Modified != s.Modified || now.link != s.link {
		return ErrChanged
	}
	if now.Changed == s.Changed && !s.recent {
		return nil
	}
	r := rereaders.Get()
	defer rereaders.Put(r)
	r.hash.Reset()
	if _, err := io.CopyBuffer(&r.hash, fsys.Reader(f), r.buf[:]); err != nil {
		return err
	}
	if r.hash.Sum64() != s.Sum {
		return ErrChanged
	}
	return nil
}

var rereaders parallel.Pool[struct {
	hash xxh3.Hasher
	buf  [256 << 10]byte
}]

// LinkTargets returns the files that the symbolic links among inputs lead to.
func LinkTargets(ctx context.Context, files fsys.FS, inputs []Input, inFlight int) map[fsys.ID]bool {
	var mu sync.Mutex
	targets := map[fsys.ID]bool{}
	_ = parallel.Each(len(inputs), inFlight, func(i int) error {
		if _, err := files.Readlink(inputs[i].Path); err == nil {
			info, err := files.Stat(inputs[i].Path)
			mu.Lock()
			defer mu.Unlock()
			targets[info.ID] = err == nil
		}
		return ctx.Err()
	})
	return targets
}

// Stored is a source whose content is safe elsewhere.
type Stored struct {
	Path  string
	Stamp *Stamp
}

// Delete removes the sources that are unchanged; of a link, only the link. It
// calls done, from any goroutine, with each one's index and outcome, which
// matches [fs.ErrNotExist] if somebody else was quicker. It stops when ctx ends.
func Delete(ctx context.Context, files fsys.FS, sources []Stored, inFlight int, done func(i int, err error)) {
	each := func(n int, work func(i int)) {
		_ = parallel.Each(n, inFlight, func(i int) error {
			if ctx.Err() == nil {
				work(i)
			}
			return ctx.Err()
		})
	}
	finish := func(i int, checked error) {
		if checked == nil {
			checked = files.Remove(sources[i].Path)
		}
		done(i, checked)
	}
	check := func(i int) error { return sources[i].Stamp.Check(files, sources[i].Path) }

	// A symbolic link may lead to another source, so all are checked before any goes.
	var links []int
	for i, s := range sources {
		if s.Stamp.link {
			links = append(links, i)
		}
	}
	checked := make([]error, len(links))
	each(len(links), func(k int) { checked[k] = check(links[k]) })
	each(len(links), func(k int) { finish(links[k], checked[k]) })

	each(len(sources), func(i int) {
		if !sources[i].Stamp.link {
			finish(i, check(i))
		}
	})
}
