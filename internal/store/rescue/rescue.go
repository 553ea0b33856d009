// Package rescue reads a file of a collection whose indexes cannot be followed.
//
// [native.Search] finds the datasets and what is left of their names. This
// package decides which of them the collection held and what they were called,
// and offers those through an ordinary [read.Reader].
package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A File is what a search has found. Its walk reads each entry in full, and gives
// an error in place of one that is lost or does not match its checksums.
type File struct {
	*read.Reader
	Gaps

	datasets *datasets
}

// Gaps is what a walk over a [File] cannot tell.
type Gaps struct {
	Missing int  // how many entries are lost together with their names
	Unknown bool // so much of the index is lost that there may have been any number more, or fewer
	Foreign int  // how many objects were passed over, since no checksum of ours covers them

	// LacksRoot means that some attributes of the root group are lost, or may be.
	LacksRoot bool
}

// Describe says what is lost, given for how many entries the walk gave an error.
func (g Gaps) Describe(failed int) string {
	lost := failed + g.Missing
	text := english.Plural(lost, "table or file is lost", "tables or files are lost")
	const doubt = " cannot be known without the index, nor whether a table had been replaced or removed"
	switch {
	case g.Unknown && lost == 0:
		text = "how much is lost" + doubt
	case g.Unknown:
		text += "; how many more" + doubt
	case lost == 0:
		text = "no table or file is lost"
	}
	if g.LacksRoot {
		text += "; its options, parameter lists and other attributes of the root group may be lost"
	}
	if g.Foreign > 0 {
		text += fmt.Sprintf("; the search leaves out %s that other programs added without a checksum", english.Plural(g.Foreign, "object", ""))
	}
	return text
}

// ErrNothing says that a file holds no trace of a collection.
var ErrNothing = errors.New("nothing of a collection was found in it")

// Open searches the file at path.
func Open(ctx context.Context, files fsys.FS, path string) (*File, error) {
	file, info, err := fsys.OpenRead(files, path, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, fsys.Cause(err))
	}
	f, err := Search(ctx, file, info.Size, path)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f.datasets.owned = file
	return f, nil
}

// Search is Open for a file that is open already, and that the caller closes.
func Search(ctx context.Context, file io.ReaderAt, size int64, path string) (*File, error) {
	f := &File{Reader: &read.Reader{Path: path, Size: size, File: file, Searched: true}}
	remains, err := native.Search(ctx, file, size, schema.RootMark)
	if err != nil {
		return nil, f.Fail("", err)
	}
	if f.Root, err = schema.ParseDamagedRoot(remains.Root); err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	f.LacksRoot = f.Options == nil || remains.RootIsPartial || hasDamagedLists(remains.Root)
	f.datasets = &datasets{remains: remains}
	f.Datasets = f.datasets
	if err := f.list(ctx); err != nil {
		return nil, f.Fail("", err)
	}
	if f.Options == nil && !f.datasets.hasAny() {
		return nil, ErrNothing
	}
	return f, nil
}

// hasDamagedLists reports whether [schema.ParseDamagedRoot] has to do without the parameter lists.
func hasDamagedLists(attrs []attr.Attr) bool {
	root, err := schema.ParseRoot(attrs)
	return err != nil || root.CheckLists() != nil
}

// list decides which entries the file has.
func (f *File) list(ctx context.Context) error {
	remains := f.datasets.remains
	finds, others, err := f.describeFinds(ctx)
	if err != nil {
		return err
	}
	index := index{groups: remains.Groups, missing: remains.Missing, counted: remains.Counted, hasOptions: f.Options != nil}
	layers, err := f.describeLayers(ctx, finds, others)
	if err != nil {
		return err
	}
	index.hasForeign = slices.ContainsFunc(others, func(o other) bool { return o.Lost && o.Standing == native.Listed })
	entries, missing := choose(finds, index)
	f.Missing = missing
	if f.Layout() == schema.Stack {
		entries = f.besideLayers(entries)
	}
	f.Unknown = f.Layout() == schema.Stack && f.Layers == nil || !index.vouchesFor(entries)
	f.countForeign(others)
	f.datasets.entries = append(layers, entries...)
	if err := f.numberPieces(ctx); err != nil {
		return err
	}
	f.datasets.indexNames()
	return nil
}

// describeFinds reads each dataset's attributes. others are those that have no checksum of ours.
func (f *File) describeFinds(ctx context.Context) (finds []entry, others []other, err error) {
	remains := f.datasets.remains
	finds = make([]entry, 0, len(remains.Finds))
	for _, found := range remains.Finds {
		d, err := remains.Dataset(found.Address, found.Name)
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case errors.Is(err, native.ErrForeign):
			others = append(others, other{Find: found})
		case err != nil && !h5.IsDamage(err):
			return nil, nil, err
		case err != nil:
			found.Lost = true
			finds = append(finds, entry{Find: found, newest: found.Address})
		case attr.Get(d.Attrs, schema.AttrInfo) == nil && !schema.MayHaveLostInfo(d):
			others = append(others, other{found, d})
		default:
			finds = append(finds, f.entryOf(found, d, native.Newest(d)))
			if attr.Get(d.Attrs, schema.AttrInfo) == nil {
				others = append(others, other{found, d})
			}
		}
	}
	remains.Finds = nil // There may be millions.
	return finds, others, nil
}

// other is an object that no job of ours is known to have stored as a table. It may be a part of a cube.
type other struct {
	native.Find
	dataset *h5.Dataset // nil if only libhdf5 could read it
}

func (f *File) countForeign(others []other) {
	for _, o := range others {
		isOurs := f.Layers != nil && f.Layers.Owns(o.Name) || o.dataset != nil && schema.MayHaveLostInfo(o.dataset)
		if o.Standing == native.Listed && !isOurs {
			f.Foreign++
		}
	}
}

// entryOf describes a dataset for [choose].
func (f *File) entryOf(found native.Find, d *h5.Dataset, newest uint64) entry {
	e := entry{Find: found, layer: d.Layer, newest: newest}
	unnamed := *d
	unnamed.Name = "" // The name may be an old one, and must have no say in what the attributes tell.
	stored, err := schema.NewEntry(&unnamed)
	if err != nil || stored.Source == nil || stored.Filename == "" {
		return e
	}
	var options schema.Options
	if f.Options != nil {
		options = *f.Options
	}
	e.derived = options.NameFor(stored)
	e.isPiece = stored.Source.Piece
	e.isHardLinked = stored.Kind == schema.Bytes && stored.Source.Inode != 0
	e.sourceSum = cmp.Or(stored.Source.Inside, stored.Source.Sum)
	e.params = schema.AttrsDigest(stored.Params, false)
	return e
}
