package schema

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file is about entries that damage has left without some attributes, or without a name.

// RootMark is an attribute that only the root group of a collection has.
const RootMark = attrOptions

// ParseDamagedRoot is [ParseRoot] for what is left of a root group. It does
// without options and lists that do not match their checksums.
func ParseDamagedRoot(attrs []attr.Attr) (Root, error) {
	r, err := ParseRoot(attrs)
	if err != nil && !h5.IsDamage(err) {
		return Root{}, err
	}
	if r.Options == nil || r.OptionsChanged {
		return Root{History: splitLines(attr.Text(attrs, attrHistory))}, nil
	}
	if r.CheckLists() != nil {
		r.lists = sharedText{}
	}
	return r, nil
}

// Lost returns the names of the attributes that damage has taken from the entry.
func (e *Entry) Lost() []string {
	if e.Dataset == nil {
		return nil
	}
	return e.Dataset.Lost
}

// HasLostChecksums reports whether damage has taken all that could vouch for the entry's values.
func (e *Entry) HasLostChecksums() bool {
	return slices.Contains(e.Lost(), AttrInfo) || e.Source == nil && slices.Contains(e.Lost(), h5.OtherAttrs)
}

// HasLostText reports whether damage may have taken a text that belongs to the entry's source, such as its header.
func (e *Entry) HasLostText() bool {
	return slices.ContainsFunc(e.Lost(), func(name string) bool {
		return IsOwnText(name) || name == AttrColumns || name == h5.OtherAttrs
	})
}

// MayHaveLostInfo reports whether the attribute source_info may be among those that d has lost.
func MayHaveLostInfo(d *h5.Dataset) bool {
	return slices.Contains(d.Lost, AttrInfo) || slices.Contains(d.Lost, h5.OtherAttrs)
}

// acceptLoss makes the checksums fit what is left of an entry. A cube has the
// texts of thousands of runs in one chunk, so its layers do without those that are
// lost, and are then no longer known to print back. In a tree only parameters can be spared.
func (e *Entry) acceptLoss() {
	if len(e.Lost()) == 0 || e.Source == nil {
		return
	}
	e.Source.ParamSums = e.unchangedParamSums()
	if e.InCube() && e.HasLostText() && e.CheckText() != nil {
		e.Source.Text = e.TextSum()
		e.Source.Garbled = false
		e.Source.Exact = false
	}
}

// NameFor returns the name that these options give to the source of an entry,
// without the number of a piece. It is the entry's own unless somebody has renamed
// that, or the source was given by a path from the root.
func (o Options) NameFor(e *Entry) string {
	name := e.Path()
	if e.IsFolder() && path.Base(name) != FolderMark {
		name = path.Join(name, FolderMark)
	}
	if e.Kind == Bytes {
		return FilesGroup + "/" + name
	}
	if o.Flat {
		name = path.Base(name)
	}
	if group, err := params.Group(e.Params, o.GroupBy); err == nil && group != "" {
		name = group + "/" + strings.TrimPrefix(name, group+"/")
	}
	return name
}

// IsMismatch reports whether err says that an entry can be read, but differs from
// its checksums. That is also what comes of changing it with another program.
func IsMismatch(err error) bool {
	return errors.Is(err, ErrValues) || errors.Is(err, errText) || errors.Is(err, ErrInfo)
}
