package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// Reasons for which a source is left alone.
var (
	ErrFolder     = fmt.Errorf("it is a folder; pass -r to take the tables in it, or %v for everything", flagname.All)
	ErrNotRegular = errors.New("it is not a regular file; a stream goes to standard input, as the INPUT -")
	errDangling   = errors.New("it is a symbolic link to a file that is gone")
	ErrChanged    = fmt.Errorf("it changed after it was read; %v passes over files that are still being written", flagname.MinAge)
	ErrOpen       = errors.New("a program has it open for writing, so its run may be unfinished")
)

// Stamp is what a source was when it was read.
type Stamp struct {
	fsys.ID
	Size              int64
	Modified, Changed int64
	// Sum is the xxh3 of all its bytes, which the reader must fill in.
	Sum uint64
	// IsContainer means that it is a bundle or a collection, whose end has been checked.
	IsContainer bool
	// Audience is who may read it, if it is a file.
	Audience fsys.Audience

	form Form // Plain, unless it is of a link or a folder itself
	link bool
	// recent means that a further write might have left the times as they are.
	recent       bool
	hidesWriters bool
}

// Some file systems keep times in whole seconds.
const timeResolution = 2 * time.Second

// IsLink reports whether the source is a symbolic link to the file that was read.
func (s *Stamp) IsLink() bool { return s.link }

// HidesWriters reports whether [File.CheckWriters] could not tell if the source is being written.
func (s *Stamp) HidesWriters() bool { return s.hidesWriters }

// IsFolder reports whether the source is a folder, which can go only when it is empty.
func (s *Stamp) IsFolder() bool { return s.form == Folder }

// File is a source that is open for reading.
type File struct {
	fsys.File
	Info  fsys.Info
	Stamp Stamp
}

// Open opens a regular file, or a symbolic link to one.
func Open(files fsys.FS, path string) (File, error) {
	f, info, err := fsys.OpenRead(files, path, syscall.O_NOFOLLOW)
	link := errors.Is(err, syscall.ELOOP)
	if link {
		f, info, err = fsys.OpenRead(files, path, 0)
	}
	switch {
	case link && errors.Is(err, fs.ErrNotExist):
		return File{}, errDangling
	case err != nil:
		return File{}, err
	case info.IsDir():
		err = ErrFolder
	case !info.IsRegular():
		err = ErrNotRegular
	default:
		recent := time.Since(time.Unix(0, info.Changed)) < timeResolution
		stamp := Stamp{ID: info.ID, Size: info.Size, Modified: info.Modified, Changed: info.Changed, link: link, recent: recent}
		stamp.Audience = fsys.AudienceOf(path, info)
		return File{f, info, stamp}, nil
	}
	_ = f.Close() // Nothing was read.
	return File{}, err
}

// IsYounger reports whether the file was modified within the last age.
func (f *File) IsYounger(age time.Duration) bool { return f.Stamp.IsYounger(age) }

// IsYounger reports whether the source was modified within the last age.
func (s *Stamp) IsYounger(age time.Duration) bool {
	return age > 0 && time.Since(time.Unix(0, s.Modified)) < age
}

// CheckWriters returns ErrOpen if a program is seen to have the file open for writing.
func (f *File) CheckWriters() error {
	writers := fsys.WritersOf(f.File, f.Info)
	f.Stamp.hidesWriters = writers == fsys.UnknownWriters
	if writers == fsys.SomeWriter {
		return ErrOpen
	}
	return nil
}

// Sum reads the whole file, and returns what belongs in [Stamp.Sum].
func (f *File) Sum() (uint64, error) {
	r := rereaders.Get()
	defer rereaders.Put(r)
	r.hash.Reset()
	_, err := io.CopyBuffer(&r.hash, fsys.Reader(f.File), r.buf[:])
	return r.hash.Sum64(), err
}

// Check fails unless path still leads to what was stamped, and nobody is seen
// writing to it. Where the times leave doubt, it reads the file again.
func (s *Stamp) Check(files fsys.FS, path string) error { return s.check(files, path, true) }

// Glance is [Stamp.Check] without the reading, so it is not enough for a deletion.
func (s *Stamp) Glance(files fsys.FS, path string) error { return s.check(files, path, false) }

func (s *Stamp) check(files fsys.FS, path string, mayReread bool) error {
	if s.form != Plain {
		return s.checkNode(files, path)
	}
	f, err := Open(files, path)
	if errors.Is(err, ErrFolder) || errors.Is(err, ErrNotRegular) || errors.Is(err, errDangling) {
		return ErrChanged
	}
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // It is only read.
	if err := f.CheckWriters(); err != nil {
		return err
	}
	// A writer may have written and left since the file was opened.
	now, err := f.Stat()
	if err != nil {
		return err
	}
	if now.ID != s.ID || now.Size != s.Size || now.Modified != s.Modified || f.Stamp.link != s.link {
		return ErrChanged
	}
	touched := now.Changed != s.Changed
	if mayReread && (touched || s.recent) {
		if err := s.checkContent(&f); err != nil {
			return err
		}
	}
	if touched || s.link {
		return s.checkName(files, path)
	}
	return nil
}

func (s *Stamp) checkContent(f *File) error {
	sum, err := f.Sum()
	if err == nil && sum != s.Sum {
		return ErrChanged
	}
	return err
}

// checkName is for a file that another host may have moved away, which shows in its
// change time. An NFS client would still open it by its old name, and yet remove
// the file that has that name now.
func (s *Stamp) checkName(files fsys.FS, path string) error {
	now, err := fsys.Fresh(files, path)
	if err == nil && now.ID != s.ID {
		return ErrChanged
	}
	return err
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
