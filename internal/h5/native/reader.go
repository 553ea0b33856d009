package native

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Open reads the file of the given size in r.
//
// What the reader does not know, be it the file, a group, a dataset or one call
// for values, it hands to the reader that fallback opens. That happens at most
// once, and only if it is needed. If fallback is nil, such a thing is an error.
// A wrong checksum or bound is an [h5.Damage], and is never handed on. Errors
// of r are returned as they are.
func Open(r io.ReaderAt, size int64, fallback func() (h5.Reader, error)) (h5.Reader, error) {
	reader := &reader{openFallback: fallback}
	var err error
	reader.file, err = openFile(r, size)
	if isUnknown(err) {
		return reader.fallback(err)
	}
	if err != nil {
		return nil, err
	}
	return reader, nil
}

// reader implements [h5.Reader].
type reader struct {
	file *file

	idleLock sync.Mutex
	idle     []*scanner

	fallbackLock sync.Mutex
	openFallback func() (h5.Reader, error)
	opened       h5.Reader
	openErr      error
}

func isUnknown(err error) bool {
	_, is := errors.AsType[format.Unknown](err)
	return is
}

// isFault reports whether err is about what a file holds, as opposed to a failure to read it.
func isFault(err error) bool { return err != nil && (h5.IsDamage(err) || isUnknown(err)) }

// unlessFault returns err if it is a failure to read, which is all that ends a search.
func unlessFault(err error) error {
	if isFault(err) {
		return nil
	}
	return err
}

// fallback returns the reader for something that was declined for the given reason.
func (r *reader) fallback(reason error) (h5.Reader, error) {
	r.fallbackLock.Lock()
	defer r.fallbackLock.Unlock()
	if r.openFallback == nil {
		return nil, reason
	}
	if r.opened == nil && r.openErr == nil {
		opened, err := r.openFallback()
		if err == nil {
			r.opened = opened
		}
		r.openErr = err
	}
	return r.opened, r.openErr
}

// borrow returns a scanner for one goroutine. It is the one that was used last
// if that is free, since its caches are likeliest to help.
func (r *reader) borrow() *scanner {
	r.idleLock.Lock()
	defer r.idleLock.Unlock()
	if len(r.idle) == 0 {
		return newScanner(r.file)
	}
	s := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	return s
}

func (r *reader) giveBack(s *scanner) {
	r.idleLock.Lock()
	defer r.idleLock.Unlock()
	r.idle = append(r.idle, s)
}

// Root implements [h5.Reader].
func (r *reader) Root() ([]attr.Attr, error) {
	s := r.borrow()
	defer r.giveBack(s)
	attrs, err := s.attrsAt(r.file.root)
	if !isUnknown(err) {
		return attrs, err
	}
	other, err := r.fallback(err)
	if err != nil {
		return nil, err
	}
	return other.Root()
}

// Lookup implements [h5.Reader].
func (r *reader) Lookup(name string) (*h5.Dataset, error) {
	d, err := r.lookup(name)
	if isUnknown(err) {
		return r.lookupElsewhere(name, err)
	}
	if err != nil {
		return nil, err
	}
	return d.handOut(r, name), nil
}

func (r *reader) lookup(name string) (*dataset, error) {
	s := r.borrow()
	defer r.giveBack(s)
	address, err := s.resolve(name)
	if err != nil {
		return nil, err
	}
	return s.datasetAt(address)
}

func (r *reader) lookupElsewhere(name string, reason error) (*h5.Dataset, error) {
	other, err := r.fallback(reason)
	if err != nil {
		return nil, err
	}
	return other.Lookup(name)
}

// resolve returns the address of the object called name.
func (s *scanner) resolve(name string) (uint64, error) {
	address := s.file.root
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || hasNUL(part) {
			return 0, format.Unknown(fmt.Sprintf("a name like %q", name))
		}
		g, err := s.groupAt(address)
		if err != nil {
			return 0, err
		}
		if g == nil {
			return 0, fs.ErrNotExist
		}
		address, err = s.findLink(g, part)
		if err != nil {
			return 0, err
		}
		if address == format.Undefined {
			return 0, format.Unknown("a soft or external link")
		}
	}
	return address, nil
}

// Close implements [h5.Reader].
func (r *reader) Close() error {
	r.idleLock.Lock()
	r.idle = nil
	r.idleLock.Unlock()

	r.fallbackLock.Lock()
	defer r.fallbackLock.Unlock()
	opened := r.opened
	r.opened = nil
	r.openErr = fs.ErrClosed
	if opened == nil {
		return nil
	}
	return opened.Close()
}
