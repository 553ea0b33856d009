package schema

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file says which entries stand for one source. That is a single table, the
// pieces NAME/0, NAME/1 and so on, or the bytes under [FilesGroup].

// IsPiece reports whether the entry is one of several tables from one source.
func (e *Entry) IsPiece() bool { return e.Source != nil && e.Source.Piece }

// PieceNumber returns the place of the entry among those of its source, or -1 for a piece that was renamed.
func (e *Entry) PieceNumber() int {
	if !e.IsPiece() {
		return 0
	}
	number, err := strconv.Atoi(path.Base(e.Name))
	if err != nil {
		return -1
	}
	return number
}

// WholeName returns the name of the entry without the number of a piece.
func (e *Entry) WholeName() string {
	if e.IsPiece() {
		return path.Dir(e.Name)
	}
	return e.Name
}

// SourceKey is equal for the entries of one source in a collection with these
// options, whatever that source is stored as.
func (o Options) SourceKey(e *Entry) string {
	if e.PieceNumber() < 0 { // Like any table that a user has renamed or copied, it stands alone.
		return e.Name
	}
	name := e.WholeName()
	if e.Kind == Bytes {
		name = strings.TrimPrefix(name, FilesGroup+"/")
	}
	nameIsPath := !o.Flat && len(o.GroupBy) == 0
	if nameIsPath || !e.HasOwnName() || e.Kind != Bytes && !o.couldGive(e) {
		return name
	}
	return e.Path()
}

// HasOwnName reports whether the entry is called after its source, unlike a copy or a link that a user has made.
func (e *Entry) HasOwnName() bool {
	return e.Filename != "" && path.Base(e.WholeName()) == path.Base(e.Filename)
}

// couldGive reports whether a table has the name that the options lead to, unlike a copy in another group.
func (o Options) couldGive(e *Entry) bool {
	name := e.WholeName()
	if len(o.GroupBy) > 0 {
		group, _ := params.Group(e.TreeParams(), o.GroupBy) // A table without those parameters is in no group.
		rest, isInGroup := strings.CutPrefix(name, group+"/")
		if !isInGroup || !strings.HasSuffix("/"+e.Path(), "/"+rest) {
			return false
		}
		name = rest
	}
	return !o.Flat || !strings.Contains(name, "/")
}

// SortPieces puts the entries of one source in order.
func SortPieces(entries []*Entry) {
	slices.SortStableFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.PieceNumber(), b.PieceNumber()) })
}

// IsLastPiece reports whether the entry is known to end its source. Among rows
// that were cut at a fixed height, only one that is Exact says so.
func (e *Entry) IsLastPiece() bool {
	switch {
	case !e.IsPiece():
		return true
	case e.Source.IsBlock():
		return e.Source.Block.FileRows > 0
	}
	return e.Source.Exact
}

// AreWhole reports whether entries, which are in order and come from the same
// bytes, are known to be all those of their source.
func AreWhole(entries []*Entry) bool {
	for i, e := range entries {
		if e.PieceNumber() != i || e.IsLastPiece() != (i == len(entries)-1) {
			return false
		}
	}
	return len(entries) > 0
}

// ArePromised reports whether the job that stored all entries of a source has
// shown that they give it back byte for byte. Others often do too, but it is no
// damage if they do not.
func ArePromised(entries []*Entry) bool {
	last := entries[len(entries)-1]
	switch {
	case last.Source == nil:
		return false
	case last.Kind == Bytes:
		return true
	case !last.Source.IsBlock():
		entries = entries[len(entries)-1:]
	}
	return !slices.ContainsFunc(entries, func(e *Entry) bool { return !e.Source.Exact || e.Source.Rounded })
}

// CheckNothingLost fails if damage has taken attributes from the entry.
func (e *Entry) CheckNothingLost() error {
	if lost := e.Lost(); len(lost) > 0 {
		return h5.Damagef("its %s cannot be read", strings.Join(lost, ", "))
	}
	return nil
}

// IsOriginal reports whether the entry has the bytes of a compressed file, beside the tables that are in that.
func (e *Entry) IsOriginal() bool { return e.Source != nil && e.Source.Inside != 0 }

// OriginalName returns the name that the original of a table from a compressed file has, if it is stored.
func (o Options) OriginalName(e *Entry) string { return FilesGroup + "/" + o.SourceKey(e) }

// IsFurtherName reports whether the entry is a hard link of a file whose dataset was stored under another name.
func (e *Entry) IsFurtherName() bool {
	return e.Dataset != nil && e.Source != nil && e.Source.Inode != 0 && attr.Text(e.Dataset.Attrs, AttrFilename) != e.Filename
}

// takeOwnPath hides from a hard link what its dataset says only about the file's first name: the path, and the parameters in that.
func (e *Entry) takeOwnPath() {
	if e.Kind != Bytes || e.Source == nil || e.Source.Inode == 0 {
		return
	}
	own, isAmongFiles := strings.CutPrefix(e.Name, FilesGroup+"/")
	if !isAmongFiles || own == e.Path() || e.CheckText() != nil {
		return
	}
	e.Filename = own
	e.Bundle = ""
	e.Params = nil
	e.Source.ParamSums = nil
	e.Source.Text = e.TextSum()
}

// MayShareAttrs reports whether the attributes that get gives of a dataset may be those of another hard link to its file.
func MayShareAttrs(name string, get func(attr string) any) bool {
	if !strings.HasPrefix(name, FilesGroup+"/") {
		return false
	}
	info, _ := get(AttrInfo).(string)
	return strings.Contains(info, " inode=")
}
