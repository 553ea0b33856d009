package table

import (
	"cmp"
	"context"
	"encoding/binary"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/view"
)

// A source is a selected file, or one of the pieces that a user had cut from a file.
type source struct {
	*family
	name  string // of its dataset, or of the group of its blocks
	file  string // that name without the number of a piece
	place int    // in selection.sources
	asked bool   // by the name of its file, rather than with all in a folder

	// inputs are the selected tables in their order, or the one entry of a file that is kept as bytes.
	inputs []*input
	// found has the number after each text that the expressions look for, or nothing.
	found []view.Cell
}

// A family is what neighbouring sources mostly have in common, and share to save memory.
type family struct {
	kind   string // such as output_#_#.dat
	bundle string // the name of the bundle that they came in, without folder and ending
}

// An input is an entry of the collection.
type input struct {
	view.Bookmark
	entry *view.Entry // nil if there are too many to keep; the bookmark then finds it

	params setting
	block  int // its number in the file, or noBlock
	rows   int
	layout *layout // nil while it is only bytes
	data   []byte  // its rows, if they are few or are not the stored values

	steps      stepShape // of its first column, once that was read
	superseded []int     // the rows that a later one repeats, in order
}

const noBlock = -1

// Finding an entry again takes longer than reading a small table. So the values of a tiny
// one are kept, and the entries of others while they are few.
const (
	maxTinyBytes = 512
	maxKeptBytes = 32 << 20
)

func (s *source) isTable() bool { return s.inputs[0].layout != nil }

func (in *input) open() (view.Entry, error) {
	if in.entry != nil {
		return *in.entry, nil
	}
	return in.Entry()
}

// read passes all rows to emit, in pieces. The checksum is of the whole, so none can be skipped.
func (in *input) read(ctx context.Context, emit func(rows []byte) error) error {
	if in.data != nil {
		return cmp.Or(ctx.Err(), emit(in.data))
	}
	entry, err := in.open()
	if err != nil {
		return err
	}
	if entry.Rows != in.rows || in.entry == nil && !hasFields(entry, in.layout.fields) {
		return view.ErrChanged
	}
	return entry.ReadTable(ctx, emit)
}

func hasFields(entry view.Entry, want []view.Field) bool {
	fields, _ := entry.Fields()
	return slices.Equal(fields, want)
}

// A finder sorts the selected entries into sources.
type finder struct {
	*selection
	picked    *view.Selection
	seen      map[xxh3.Uint128]bool
	ofBlocks  map[fileVersion]*source
	paths     map[string]string // the absolute ones of the collection's files
	key       []byte
	keptBytes int
}

// A fileVersion is what the blocks of one file have in common.
type fileVersion struct {
	path     string
	sum      uint64
	modified int64
}

// findSources walks the collection once.
func (s *selection) findSources(ctx context.Context, picked *view.Selection) error {
	f := finder{selection: s, picked: picked, seen: map[xxh3.Uint128]bool{}, ofBlocks: map[fileVersion]*source{}, paths: map[string]string{}}
	add := func(entry view.Entry, err error) error {
		if err != nil {
			return err
		}
		return f.add(ctx, entry)
	}
	if err := s.collection.Walk(ctx, picked, add); err != nil {
		return err
	}
	for _, src := range f.ofBlocks {
		slices.SortFunc(src.inputs, func(a, b *input) int { return cmp.Compare(a.block, b.block) })
	}
	return picked.Err()
}

func isTable(e *schema.Entry) bool { return e.Kind == schema.Numbers && e.Rows*e.Cols > 0 }

func isFile(e *schema.Entry) bool {
	return e.Kind == schema.Bytes && e.Source != nil && !e.Source.Link && !e.IsFolder()
}

func (f *finder) add(ctx context.Context, entry view.Entry) error {
	if !isTable(entry.Entry) && !isFile(entry.Entry) {
		return nil
	}
	in := &input{Bookmark: entry.Bookmark(), params: f.params.settingOf(entry.Params), block: noBlock, rows: entry.Rows}
	if entry.Source != nil && entry.Source.IsBlock() {
		in.block = max(entry.PieceNumber(), 0)
	}
	if f.isCopy(entry, in) {
		f.copies = append(f.copies, in)
		return nil
	}
	src := f.sourceOf(entry, in)
	src.inputs = append(src.inputs, in)
	src.asked = src.asked || f.picked.AsksFor(entry.Entry)
	if !isTable(entry.Entry) {
		f.keep(in, entry)
		return nil
	}
	in.layout = f.layouts.of(entry)
	// Column names are used here, so they must be the stored ones.
	if err := entry.CheckText(); err != nil {
		return err
	}
	if in.rows*in.layout.rowSize > maxTinyBytes {
		f.keep(in, entry)
		return nil
	}
	return entry.ReadTable(ctx, func(rows []byte) error {
		in.data = append(in.data, rows...)
		return nil
	})
}

// keep lets in hold its entry, until all together are too large. Then it lets go of all.
func (f *finder) keep(in *input, entry view.Entry) {
	wasKeeping := f.keptBytes <= maxKeptBytes
	f.keptBytes += entry.Footprint()
	switch {
	case f.keptBytes <= maxKeptBytes:
		in.entry = new(entry)
	case wasKeeping:
		for _, src := range f.sources {
			for _, earlier := range src.inputs {
				earlier.entry = nil
			}
		}
	}
}

// isCopy reports whether an earlier entry had the same base name, parameters, bytes and time.
func (f *finder) isCopy(entry view.Entry, in *input) bool {
	key := in.params.appendKey(f.key[:0], f.params.all)
	switch source := entry.Source; {
	case source == nil: // Of another program's dataset, nothing is known but its place.
		if f.paths[entry.File()] == "" {
			f.paths[entry.File()], _ = filepath.Abs(entry.File())
		}
		key = append(append(key, f.paths[entry.File()]...), entry.Name...)
	case source.Sum == 0: // It came from no file.
		key = binary.LittleEndian.AppendUint64(append(key, entry.Name...), source.Values)
	default:
		key = append(key, path.Base(entry.WholeName())...)
		key = binary.LittleEndian.AppendUint64(key, uint64(entry.PieceNumber()))
		key = binary.LittleEndian.AppendUint64(key, source.Sum)
		key = binary.LittleEndian.AppendUint64(key, uint64(source.Modified))
	}
	f.key = key
	id := xxh3.Hash128(key)
	isCopy := f.seen[id]
	f.seen[id] = true
	return isCopy
}

// sourceOf returns the source that an entry belongs to, which it makes if need be.
func (f *finder) sourceOf(entry view.Entry, in *input) *source {
	var version fileVersion
	if in.block != noBlock {
		version = fileVersion{entry.Path(), entry.Source.Sum, entry.Source.Modified}
		if src := f.ofBlocks[version]; src != nil {
			return src
		}
	}
	src := &source{name: entry.Name, file: entry.WholeName(), family: f.familyOf(entry), place: len(f.sources)}
	f.sources = append(f.sources, src)
	switch {
	case in.block != noBlock:
		src.name = src.file
		f.ofBlocks[version] = src
	case entry.Kind == schema.Bytes:
		src.name = strings.TrimPrefix(entry.Name, schema.FilesGroup+"/")
		src.file = src.name
	}
	return src
}

func (f *finder) familyOf(entry view.Entry) *family {
	own := family{kind: kindOf(entry)}
	if entry.Bundle != "" {
		own.bundle, _, _ = strings.Cut(entry.Origin(), "/")
	}
	if n := len(f.sources); n > 0 && *f.sources[n-1].family == own {
		return f.sources[n-1].family
	}
	return new(own)
}
