package libhdf5

// #include "shim.h"
import "C"

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

const (
	// A group's links lie in the order of their creation, so those of a batch of
	// this many bytes fit into the cache together, beside the index.
	largestBatch, findingCache = 5 << 18, 2 << 20
	// The first batches are small, so that little is left for the end of a small job.
	firstBatch = 16 << 10
	// linkOverhead is about what a link takes beside its name.
	linkOverhead = 20
)

// A Finder checks that the library finds objects by their names, at given addresses.
//
// It gathers names, and looks them up in the order of their group's index, which
// goes by their hashes. In any other order, each of a million names would cost
// several reads, or the cache would need 150 MB.
type Finder struct {
	reader *Reader
	missed func(name string, err error) error

	waiting      []wanted
	bytes, limit int
}

type wanted struct {
	name    string
	address uint64
	split   int32  // where the folder ends
	hash    uint32 // of the rest
}

func want(name string, address uint64) wanted {
	folder, member := path.Split(name)
	return wanted{name, address, int32(len(folder)), format.Checksum([]byte(member))}
}

func (w wanted) folder() string { return w.name[:w.split] }
func (w wanted) member() string { return w.name[w.split:] }

// inSearchOrder puts each group before those inside it, which are then quick to open.
func inSearchOrder(a, b wanted) int {
	if order := strings.Compare(a.folder(), b.folder()); order != 0 {
		return order
	}
	return cmp.Compare(a.hash, b.hash)
}

// NewFinder returns a finder that calls missed for each name which does not lead
// to its address, and fails if that does.
func (r *Reader) NewFinder(missed func(name string, err error) error) *Finder {
	return &Finder{reader: r, missed: missed, limit: firstBatch}
}

// Expect adds a name, which is looked up now or later.
func (f *Finder) Expect(name string, address uint64) error {
	f.waiting = append(f.waiting, want(name, address))
	f.bytes += len(name) + linkOverhead
	if f.bytes < f.limit {
		return nil
	}
	f.limit = min(f.limit+f.limit/2, largestBatch)
	return f.Flush()
}

// Flush looks up all names that wait.
func (f *Finder) Flush() error {
	waiting := f.waiting
	f.waiting = f.waiting[:0]
	f.bytes = 0
	slices.SortFunc(waiting, inSearchOrder)

	if err := f.reader.file.resizeCache(findingCache); err != nil {
		return err
	}
	for len(waiting) > 0 {
		found, err := f.reader.findInOneGroup(waiting)
		waiting = waiting[found:]
		if err == nil {
			continue
		}
		if !h5.IsDamage(err) {
			return err
		}
		if err := f.missed(waiting[0].name, err); err != nil {
			return err
		}
		waiting = waiting[1:]
	}
	return f.reader.file.resizeCache(2 * smallCache) // Headers take seven times the memory that the cache counts.
}

// Find is what a [Finder] does, for one name and at once.
func (r *Reader) Find(name string, address uint64) error {
	if err := r.file.resizeCache(largeCache); err != nil {
		return err
	}
	_, err := r.findInOneGroup([]wanted{want(name, address)})
	return err
}

// findInOneGroup looks up the first names, as far as they are in one group, and
// returns how many it found. Damage is that of the next.
func (r *Reader) findInOneGroup(names []wanted) (found int, err error) {
	folder := names[0].folder()
	isElsewhere := false
	err = r.with("/"+strings.TrimSuffix(folder, "/"), func(group Object) error {
		return r.file.do("look up a name", func() {
			for _, w := range names {
				if w.folder() != folder {
					return
				}
				markBusy() // Each name is a step of its own for [Guard].
				isElsewhere = uint64(must(C.shim_link_address(group.id, cString(w.member())))) != w.address
				if isElsewhere {
					return
				}
				found++
			}
		})
	})
	if err == nil && isElsewhere {
		err = h5.Damagef("libhdf5 finds something else under its name")
	}
	return found, err
}
