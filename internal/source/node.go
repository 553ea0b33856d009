package source

import (
	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Node is a source that has no bytes to read: a symbolic link itself, or a folder.
type Node struct {
	Stamp  Stamp
	Mode   uint32 // as in stat(2)
	Target string // of a link
}

// ReadNode describes an input that was found to be a link or a folder.
func ReadNode(files fsys.FS, in Input) (Node, error) {
	info, err := files.Lstat(in.Path)
	if err != nil {
		return Node{}, err
	}
	node := Node{Mode: info.Mode, Stamp: Stamp{ID: info.ID, Modified: info.Modified}}
	switch {
	case in.IsFolder() && info.IsDir():
		node.Stamp.form = Folder
	case in.Form == Link && info.IsLink():
		node.Stamp.form = Link
		node.Target, err = files.Readlink(in.Path)
	default:
		err = ErrChanged
	}
	node.Stamp.Size = int64(len(node.Target))
	node.Stamp.Sum = xxh3.HashString(node.Target)
	return node, err
}

// checkNode is [Stamp.Check] for a [Node]. A folder's time changes as it is emptied, so it says nothing.
func (s *Stamp) checkNode(files fsys.FS, path string) error {
	now, err := ReadNode(files, Input{Path: path, Form: s.form})
	if err == nil && (now.Stamp.ID != s.ID || now.Stamp.Sum != s.Sum) {
		return ErrChanged
	}
	return err
}
