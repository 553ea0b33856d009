package store

import (
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// file is one file of a collection that is being added to: the main one or a part.
type file struct {
	id      int32 // its place in the collection's list
	path    string
	root    schema.Root
	entries int // that its next version will have

	old     *commit.Published // nil if there is none; closed while reader is nil
	reader  *read.Reader
	library *verify.Library // of reader; nil until a table is found in it

	durable   bool   // old has been synced, so what is read from it may justify a deletion
	consulted bool   // it has, since the last publication
	draft     *draft // nil until something in it is to change
}

func (f *file) exists() bool { return f.old != nil }

func (f *file) closeOld() {
	if f.library != nil {
		f.library.Close()
		f.library = nil
	}
	if f.reader != nil {
		// Both were only read.
		_ = f.reader.Close()
		_ = f.old.Close()
		f.reader = nil
	}
}

// mostOpenFiles is how many old files without a draft stay open. There may be thousands of parts.
const mostOpenFiles = 8

// shelf opens the published versions of files, and closes those that have not been used for longest.
type shelf struct {
	fs   fsys.FS
	open []*file // the latest last
}

// reader returns the reader of f, or nil if f does not exist. It is valid
// until the next call, or for as long as f has a draft.
func (s *shelf) reader(f *file) (*read.Reader, error) {
	s.open = slices.DeleteFunc(s.open, func(other *file) bool { return other == f })
	if len(s.open) == mostOpenFiles {
		if oldest := s.open[0]; oldest.draft == nil {
			oldest.closeOld()
		}
		s.open = slices.Delete(s.open, 0, 1)
	}
	if f.reader == nil {
		if err := s.load(f); err != nil {
			return nil, err
		}
	}
	s.open = append(s.open, f)
	return f.reader, nil
}

func (s *shelf) load(f *file) error {
	old, err := commit.OpenOutput(s.fs, f.path)
	if err != nil || old == nil && !f.exists() {
		return err
	}
	if f.exists() && (old == nil || !old.Info.Same(f.old.Info)) {
		err = fmt.Errorf("%s was changed by another program during this job; run again", f.path)
	} else {
		f.reader, err = read.NewReader(old, old.Info.Size, f.path)
	}
	if err != nil {
		if old != nil {
			_ = old.Close() // It was only read.
		}
		return err
	}
	if !f.exists() {
		f.root = f.reader.Root
	}
	f.old = old
	return nil
}
