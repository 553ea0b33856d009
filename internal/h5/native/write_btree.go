package native

import (
	"bytes"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// writeNameIndex writes the index by name of the messages that have these IDs in their heap.
func writeNameIndex(out *output, t format.RecordType, list messageList, ids []format.HeapID) uint64 {
	// A key has the hash of a name in its high half, and the message's number in its low half.
	keys := make([]uint64, list.count)
	for i := range keys {
		keys[i] = uint64(format.Checksum(list.name(i)))<<32 | uint64(i)
	}
	hashOf := func(key uint64) uint64 { return key >> 32 }
	numberOf := func(key uint64) int { return int(uint32(key)) }

	slices.Sort(keys)
	for start, end := 0, 0; start < len(keys); start = end {
		for end < len(keys) && hashOf(keys[end]) == hashOf(keys[start]) {
			end++
		}
		slices.SortFunc(keys[start:end], func(a, b uint64) int {
			return bytes.Compare(list.name(numberOf(a)), list.name(numberOf(b)))
		})
	}
	return writeTree(out, t, len(keys), func(b []byte, i int) []byte {
		return format.IndexRecord{Key: hashOf(keys[i]), ID: ids[numberOf(keys[i])]}.Append(b, t)
	})
}

// writeOrderIndex writes the index by order of creation of the links that have these IDs.
func writeOrderIndex(out *output, ids []format.HeapID) uint64 {
	return writeTree(out, format.LinkOrders, len(ids), func(b []byte, i int) []byte {
		return format.IndexRecord{Key: uint64(i), ID: ids[i]}.Append(b, format.LinkOrders)
	})
}

// writeTree writes a version 2 B-tree of count records, which must be in order,
// and returns the address of its header.
func writeTree(out *output, t format.RecordType, count int, appendRecord func(b []byte, i int) []byte) uint64 {
	header := format.TreeHeader{Type: t}
	for t.Level(header.Depth).MaxTotal < uint64(count) {
		header.Depth++
	}
	w := treeWriter{out: out, recordType: t, appendRecord: appendRecord, nodes: make([]format.TreeNode, header.Depth+1)}
	header.Root = w.writeNode(header.Depth, count)
	return out.add(header.Append)
}

type treeWriter struct {
	out          *output
	recordType   format.RecordType
	appendRecord func(b []byte, i int) []byte
	next         int               // the number of the next record
	nodes        []format.TreeNode // the one that is being filled at each depth
}

// writeNode writes a node that has the next total records in and below it. It
// has as few children as can hold them, and those share them evenly, which
// leaves every node but the root at least half full.
func (w *treeWriter) writeNode(depth, total int) format.TreePointer {
	node := &w.nodes[depth]
	node.Records = node.Records[:0]
	node.Children = node.Children[:0]
	records := total
	if depth > 0 {
		records = total / (int(w.recordType.Level(depth-1).MaxTotal) + 1)
	}

	below := total - records
	for i := range records + 1 {
		if depth > 0 {
			share := below / (records + 1 - i)
			node.Children = append(node.Children, w.writeNode(depth-1, share))
			below -= share
		}
		if i < records {
			node.Records = w.appendRecord(node.Records, w.next)
			w.next++
		}
	}
	address := w.out.add(func(b []byte) []byte { return w.recordType.Level(depth).AppendNode(b, *node) })
	return format.TreePointer{Address: address, Records: records, Total: uint64(total)}
}
