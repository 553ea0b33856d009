package intake

import (
	"bytes"
	"errors"
	"io"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// This file makes the items for what is no table: other files, links and folders.

// readAnything adds the tables of a file or member, or else its bytes.
func (r *reader) readAnything(o origin, c *content, mayBeTable bool) error {
	it := r.otherFile(o)
	isConfig, warnings := r.isConfig(o, c)
	it.Warnings = append(it.Warnings, warnings...)
	if mayBeTable && !isConfig && !isDocument(o.path, c) {
		r.hasParsed = false
		err := r.tryAsTable(o, c)
		if tables := r.lane.latest; err == nil && !r.surveying && tables.Table.Source.Gunzipped && !r.Target.LosesDigits {
			// No compressor is sure to give the same bytes again, and a run may have recorded their checksum.
			it.Table.Source.Inside = tables.Table.Source.Sum
			return r.storeBytes(it, c)
		}
		if !isRefusal(err) || errors.Is(err, errGrowing) {
			it.free()
			return err
		}
		it.NoTable = err
		it.Misfit = r.hasParsed
		it.Blank = c.isInMemory() && isBlank(c.whole)
	}
	if r.surveying {
		r.lane.add(it)
		return nil
	}
	return r.storeBytes(it, c)
}

// isBlank reports whether a text has only comments, spaces and NUL bytes.
func isBlank(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line = bytes.TrimLeft(line, " \t\r\n\x00"); len(line) > 0 && line[0] != '#' {
			return false
		}
	}
	return true
}

// tryAsTable is readText, but leaves no table behind unless those give the text back.
func (r *reader) tryAsTable(o origin, c *content) error {
	before := r.lane.added
	err := r.readText(o, c)
	if r.lane.added == before {
		return err
	}
	if inexact := r.lane.latest.Inexact; err == nil && inexact != nil {
		err = refusal("as a table, extract could not give it back byte for byte: %v", inexact)
	}
	if isRefusal(err) {
		r.lane.retract(LatestFile)
	}
	return err
}

// readNode adds the item for a symbolic link or a folder.
func (r *reader) readNode(in source.Input) (source.Stamp, error) {
	node, err := source.ReadNode(r.FS, in)
	o := origin{path: in.Name, filename: in.Path, modified: node.Stamp.Modified, mode: node.Mode}
	switch {
	case err != nil || r.surveying:
	case r.Own[node.Stamp.ID]:
		err = ErrOurs
	case in.Form != source.Folder && node.Stamp.IsYounger(r.MinAge): // A full folder is as old as what is in it.
		err = ErrYoung
	case in.IsFolder():
		err = r.storeFolder(o)
	default:
		err = r.storeLink(o, node.Target)
	}
	return node.Stamp, err
}

func (r *reader) storeLink(o origin, target string) error {
	it := r.otherFile(o)
	it.Table.Source.Link = true
	return r.storeBytes(it, new(inMemory([]byte(target))))
}

func (r *reader) storeFolder(o origin) error {
	o.path += "/" + schema.FolderMark
	it := r.otherFile(o)
	it.Table.Source.Folder = true
	return r.storeBytes(it, new(inMemory(nil)))
}

// otherFile returns an item that lacks only its bytes.
func (r *reader) otherFile(o origin) *Item {
	it := newItem(o)
	t := &it.Table
	t.Entry = schema.Entry{Name: schema.FilesGroup + "/" + o.path, Kind: schema.Bytes, Type: element.Byte, Cols: 1, Filename: o.filename, Bundle: o.bundle}
	t.SetSource(schema.Source{Modified: o.modified, Mode: o.mode, Inode: o.inode, Unchecked: o.salvaged})
	return it
}

// storeBytes adds an item from otherFile, with c as it is.
func (r *reader) storeBytes(it *Item, c *content) error {
	t := &it.Table
	if schema.IsFolderMark(t.Name) && !t.Source.Folder {
		it.free()
		return refusal("a collection needs the name %s for itself; rename the file", schema.FolderMark)
	}
	t.Rows = int(c.size)
	t.Source.Size = c.size
	if r.countsLines && c.isInMemory() && bytes.IndexByte(c.whole, 0) < 0 {
		it.Lines = bytes.Count(c.whole, []byte("\n")) + 1
	}
	if t.Source.Folder {
		t.Params = r.Rules.WithoutConfigs().ForOther(it.Path)
	} else if r.Query.All {
		t.Params = r.Rules.ForOther(it.Path)
	}
	packer := &r.hire().packer
	packer.Start(t)
	err := r.copyContent(packer, c)
	if err == nil {
		t.Source.Sum = c.sum
		err = asFatal(packer.Finish())
	}
	if err != nil {
		it.free()
		return err
	}
	it.HasTable = true
	it.Progress = c.size
	r.lane.add(it)
	return nil
}

// copyContent writes all of c, and notes its checksum.
func (r *reader) copyContent(to io.Writer, c *content) error {
	if c.isInMemory() {
		_, err := to.Write(c.whole)
		return asFatal(err)
	}
	from := &tallier{ctx: r.ctx, from: c.reader()}
	if _, err := io.CopyBuffer(to, io.LimitReader(from, c.size), make([]byte, 1<<20)); err != nil && from.err == nil {
		return fatal{err}
	}
	seen, err := from.drain()
	if err == nil && seen.size != c.size {
		return errGrowing
	}
	c.sum = seen.sum
	return err
}
