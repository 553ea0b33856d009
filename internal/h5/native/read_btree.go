package native

import (
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// treeNodeKey is all that the decoding of a node depends on.
type treeNodeKey struct {
	format.TreePointer
	level *format.TreeLevel
}

// openTree reads the header of a version 2 B-tree.
func (s *scanner) openTree(address uint64, t format.RecordType) (tree format.TreeHeader, err error) {
	b, err := s.read(address, format.TreeHeaderSize)
	if err != nil {
		return tree, err
	}
	tree, err = format.DecodeTreeHeader(b, t)
	if err == nil && tree.Root.Total > s.file.end/uint64(t.Size()) {
		err = h5.Damagef("a B-tree has more records than the file has room for")
	}
	return tree, err
}

// eachRecord calls visit for the records of a tree, in order, until it fails.
func (s *scanner) eachRecord(tree format.TreeHeader, visit func(record []byte) error) error {
	if tree.Root.Total == 0 {
		return nil
	}
	b, err := s.read(tree.Root.Address, format.TreeNodeSize)
	if err != nil {
		return err
	}
	node, err := tree.Type.Level(tree.Depth).DecodeNode(b, tree.Root)
	if err != nil {
		return err
	}
	size := tree.Type.Size()
	for i := range tree.Root.Records + 1 {
		if tree.Depth > 0 {
			below := format.TreeHeader{Type: tree.Type, Depth: tree.Depth - 1, Root: node.Children[i]}
			if err := s.eachRecord(below, visit); err != nil {
				return err
			}
		}
		if i < tree.Root.Records {
			if err := visit(node.Records[i*size:][:size]); err != nil {
				return err
			}
		}
	}
	return nil
}

// findRecord returns the record for which compare gives 0, or nil. compare is
// negative for the records before that, and positive for those after it.
func (s *scanner) findRecord(tree format.TreeHeader, compare func(record []byte) (int, error)) ([]byte, error) {
	size := tree.Type.Size()
	for p, depth := tree.Root, tree.Depth; p.Total > 0; depth-- {
		node, err := s.cachedTreeNode(tree.Type.Level(depth), p)
		if err != nil {
			return nil, err
		}
		low, high := 0, p.Records
		for low < high {
			middle := (low + high) / 2
			record := node.Records[middle*size:][:size]
			order, err := compare(record)
			switch {
			case err != nil:
				return nil, err
			case order == 0:
				return record, nil
			case order < 0:
				low = middle + 1
			default:
				high = middle
			}
		}
		if depth == 0 {
			break
		}
		p = node.Children[low]
	}
	return nil, nil
}

func (s *scanner) cachedTreeNode(level *format.TreeLevel, p format.TreePointer) (format.TreeNode, error) {
	key := treeNodeKey{p, level}
	if node, found := s.treeNodes.get(key); found {
		return node, nil
	}
	// Searches jump about, so the rest of the node's page would be of no use.
	b := make([]byte, format.TreeNodeSize)
	if err := s.file.readAt(b, p.Address); err != nil {
		return format.TreeNode{}, err
	}
	node, err := level.DecodeNode(b, p)
	if err == nil {
		s.treeNodes.put(key, node, format.TreeNodeSize)
	}
	return node, err
}
