package native

import (
	"context"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Standing says what is known about the name of something that a search has found.
type Standing uint8

// The standings, from the surest to the most doubtful.
const (
	// Listed means that the file's indexes lead from the root to this name.
	Listed Standing = iota
	// Named means that a link has this name. It may have been removed, and the name may lack its first groups.
	Named
	// Nameless means that no link to it is left.
	Nameless
	// Removed means that an index shows that this name was taken away.
	Removed
	// Replaced means that this name was later given to something else.
	Replaced
)

// A Find is a dataset, or a link to something that is lost. A dataset is found once for each link to it.
type Find struct {
	Name     string
	Standing Standing
	Address  uint64
	Lost     bool // there is no sound header at that address
}

// Remains is what is left of a damaged file. Its methods are safe for concurrent use.
type Remains struct {
	// Root has those attributes of the root group that can be read.
	Root []attr.Attr
	// RootIsPartial means that it had others.
	RootIsPartial bool
	// Finds come in the order of a walk, as far as that is known, and then in that of the file.
	Finds []Find
	// Groups has the listed groups, with "" for the root, and says of each whether all its links are listed.
	Groups map[string]bool
	// Missing is the number of links that the listed groups are known to have lost.
	Missing int
	// Counted means that this is all that they have lost.
	Counted bool

	reader     *reader
	structures *structures
}

// ErrForeign is the error for an object in a damaged file that may be sound, but is of a kind that no collection has.
var ErrForeign = h5.Damagef("only libhdf5 can read it, which needs a sound file")

// Search reads all of a file, in one pass, for the datasets and links that are
// whole. It relies on no structure to lead to another. If the superblock is
// lost, the root group is the one that has an attribute called rootAttr.
//
// It keeps some hundred bytes for each dataset, and fails only if r does or ctx ends.
func Search(ctx context.Context, r io.ReaderAt, size int64, rootAttr string) (*Remains, error) {
	f := openDamaged(r, size)
	remains := &Remains{Groups: map[string]bool{}}
	remains.reader = &reader{file: f, openFallback: func() (h5.Reader, error) { return nil, ErrForeign }}
	s := remains.reader.borrow()
	defer remains.reader.giveBack(s)

	var err error
	if remains.structures, err = s.scan(ctx); err != nil {
		return nil, err
	}
	if err := remains.findRoot(s, rootAttr); err != nil {
		return nil, err
	}
	if err := remains.findNames(s); err != nil {
		return nil, err
	}
	return remains, nil
}

func (r *Remains) findRoot(s *scanner, rootAttr string) error {
	start, err := s.read(0, format.SuperblockSize)
	if err != nil {
		return err
	}
	superblock, err := format.DecodeSuperblock(start)
	hasSuperblock := err == nil
	for _, address := range r.structures.groups {
		if hasSuperblock && address != superblock.Root {
			continue
		}
		root, err := s.groupAttrs(address)
		if unlessFault(err) != nil {
			return err
		}
		// A file that is kept inside this one has a root too, but its strings are not where it says.
		if hasSuperblock || attr.Get(root.Attrs, rootAttr) != nil {
			s.file.root = address
			r.Root = root.Attrs
			r.RootIsPartial = len(root.Lost) > 0
			return nil
		}
	}
	return nil
}

func (s *scanner) groupAttrs(address uint64) (holder h5.Dataset, err error) {
	o, err := s.readObject(address)
	if err != nil {
		return holder, err
	}
	err = s.gatherAttrs(o)
	if unlessFault(err) != nil {
		return holder, err
	}
	o.partial = o.partial || err != nil
	err = s.decodeAttrs(o, &holder)
	return holder, err
}

// Dataset describes the dataset of a find, under the given name. Attributes
// that cannot be read are in its Lost, and chunks that cannot be found fail when they are read.
func (r *Remains) Dataset(address uint64, name string) (*h5.Dataset, error) {
	s := r.reader.borrow()
	defer r.reader.giveBack(s)
	d, err := s.datasetAt(address)
	if isUnknown(err) {
		return nil, ErrForeign
	}
	if err != nil {
		return nil, err
	}
	if err := r.findChunks(s, &d.values); err != nil {
		return nil, err
	}
	if !d.values.arePossible() {
		return nil, h5.Damagef("its values are lost")
	}
	return d.handOut(r.reader, name), nil
}

// arePossible reports whether the file has room for a chunk of the values, or for
// all if they have none. So reading them takes no more memory than the file warrants.
func (v *values) arePossible() bool {
	if v.spec.Chunk == nil {
		size, _ := format.Dataspace(v.spec.Shape).Bytes(v.spec.Type.Size) // decodeStorage has seen that it fits.
		return size <= largestGuess || uint64(size) <= v.file.cut
	}
	const bestRatio = 1032 // of deflate
	size, _ := format.Dataspace(v.spec.Chunk).Bytes(v.spec.Type.Size)
	return size <= largestGuess || slices.ContainsFunc(v.chunks, func(c chunk) bool {
		return uint64(c.size) <= v.file.cut && size/bestRatio <= int(c.size)
	})
}

// Newest returns the highest address of a dataset's header and chunks. A later
// job writes further on in the file, so this tells which of two datasets came last.
func Newest(d *h5.Dataset) uint64 {
	newest := d.Address
	for _, c := range d.Values.(*values).chunks {
		newest = max(newest, c.address)
	}
	return newest
}
