package format

import "github.com/collecth5/collect-h5/internal/h5"

const (
	treeHeaderSignature   = "BTHD"
	treeInternalSignature = "BTIN"
	treeLeafSignature     = "BTLF"
	treeVersion           = 0

	// TreeHeaderSize is the size of an encoded [TreeHeader].
	TreeHeaderSize = 38
	// TreeNodeSize is the size that libhdf5 gives the nodes of every tree here.
	TreeNodeSize = 512
	// treeNodeOverhead counts a node's signature, version, type and checksum.
	treeNodeOverhead = signatureSize + 2 + checksumSize

	splitPercent = 100
	mergePercent = 40

	// maxTreeDepth is deep enough for more records than a file can hold.
	maxTreeDepth = 10
)

// TreePointer leads to a node of a version 2 B-tree. A node does not know how
// many records it has.
type TreePointer struct {
	Address uint64
	Records int    // in the node itself
	Total   uint64 // in the node and below it
}

// TreeHeader is the header of a version 2 B-tree.
type TreeHeader struct {
	Type  RecordType
	Depth int // 0 if the root is a leaf
	Root  TreePointer
}

// Append appends the encoding of h.
func (h TreeHeader) Append(b []byte) []byte {
	start := len(b)
	b = append(b, treeHeaderSignature...)
	b = append(b, treeVersion, uint8(h.Type))
	b = append32(b, TreeNodeSize)
	b = append16(b, uint16(h.Type.Size()))
	b = append16(b, uint16(h.Depth))
	b = append(b, splitPercent, mergePercent)
	b = append64(b, h.Root.Address)
	b = append16(b, uint16(h.Root.Records))
	b = append64(b, h.Root.Total)
	return appendChecksum(b, start)
}

// DecodeTreeHeader reads the [TreeHeaderSize] bytes of a tree that should have records of type t.
func DecodeTreeHeader(b []byte, t RecordType) (h TreeHeader, err error) {
	const what = "the header of a B-tree"
	c, err := openBlock(b, treeHeaderSignature, what)
	if err != nil {
		return h, err
	}
	version := c.uint8()
	h.Type = RecordType(c.uint8())
	nodeSize := c.uint32()
	recordSize := int(c.uint16())
	h.Depth = int(c.uint16())
	split := c.uint8()
	merge := c.uint8()
	h.Root.Address = c.uint64()
	h.Root.Records = int(c.uint16())
	h.Root.Total = c.uint64()
	switch {
	case version != treeVersion || h.Type != t || recordSize != t.Size() || h.Depth > maxTreeDepth:
		return h, h5.Damagef("%s has a wrong version, type or depth", what)
	case nodeSize != TreeNodeSize || split != splitPercent || merge != mergePercent:
		return h, Unknown("a B-tree of unusual geometry")
	}
	return h, c.done(what)
}

// TreeLevel is the geometry of the nodes at one depth, where leaves have depth 0.
type TreeLevel struct {
	MaxRecords int    // in a node
	MaxTotal   uint64 // in a node and below it

	recordType RecordType
	depth      int
	totalSize  int // of the field for a child's Total, which leaves go without
}

// recordsSize is the size of the field for a child's Records: one byte is
// enough for any node of TreeNodeSize.
const recordsSize = 1

var treeLevels = func() (levels [AttributeNames + 1][maxTreeDepth + 1]TreeLevel) {
	for _, t := range []RecordType{HugeObjects, LinkNames, LinkOrders, AttributeNames} {
		records := (TreeNodeSize - treeNodeOverhead) / t.Size()
		levels[t][0] = TreeLevel{MaxRecords: records, MaxTotal: uint64(records), recordType: t}
		for depth := 1; depth <= maxTreeDepth; depth++ {
			levels[t][depth] = levels[t][depth-1].parent()
		}
	}
	return levels
}()

// parent returns the geometry one level up.
func (l TreeLevel) parent() TreeLevel {
	p := TreeLevel{recordType: l.recordType, depth: l.depth + 1}
	if l.depth > 0 {
		p.totalSize = bytesFor(l.MaxTotal)
	}
	p.MaxRecords = (TreeNodeSize - treeNodeOverhead - p.pointerSize()) / (l.recordType.Size() + p.pointerSize())
	p.MaxTotal = uint64(p.MaxRecords+1)*l.MaxTotal + uint64(p.MaxRecords)
	return p
}

// Level returns the geometry of a tree of these records at one depth.
func (t RecordType) Level(depth int) *TreeLevel { return &treeLevels[t][depth] }

func (l *TreeLevel) pointerSize() int { return addressSize + recordsSize + l.totalSize }

func (l *TreeLevel) signature() string {
	if l.depth == 0 {
		return treeLeafSignature
	}
	return treeInternalSignature
}

// TreeNode is a node of a version 2 B-tree. Record i lies between the records
// below child i and those below child i+1.
type TreeNode struct {
	Records  []byte        // encoded
	Children []TreePointer // none in a leaf
}

// AppendNode appends the encoding of n.
func (l *TreeLevel) AppendNode(b []byte, n TreeNode) []byte {
	start := len(b)
	b = append(b, l.signature()...)
	b = append(b, treeVersion, uint8(l.recordType))
	b = append(b, n.Records...)
	for _, child := range n.Children {
		b = append64(b, child.Address)
		b = appendUint(b, uint64(child.Records), recordsSize)
		b = appendUint(b, child.Total, l.totalSize)
	}
	b = appendChecksum(b, start)
	return padTo(b, start+TreeNodeSize)
}

// DecodeNode reads the [TreeNodeSize] bytes that p leads to.
func (l *TreeLevel) DecodeNode(b []byte, p TreePointer) (n TreeNode, err error) {
	const what = "a node of a B-tree"
	if p.Records > l.MaxRecords || p.Total > l.MaxTotal {
		return n, h5.Damagef("%s has too many records", what)
	}
	if l.depth > 0 {
		n.Children = make([]TreePointer, p.Records+1)
	}
	recordsLength := p.Records * l.recordType.Size()
	c, err := openBlock(b[:treeNodeOverhead+recordsLength+len(n.Children)*l.pointerSize()], l.signature(), what)
	if err != nil {
		return n, err
	}
	if c.uint8() != treeVersion || RecordType(c.uint8()) != l.recordType {
		return n, h5.Damagef("%s has a wrong version or type", what)
	}
	n.Records = c.bytes(recordsLength)
	total := uint64(p.Records)
	for i := range n.Children {
		child := &n.Children[i]
		child.Address = c.uint64()
		child.Records = int(c.uint(recordsSize))
		child.Total = uint64(child.Records)
		if l.totalSize > 0 {
			child.Total = c.uint(l.totalSize)
		}
		if child.Total == 0 {
			return n, h5.Damagef("%s has an empty child", what)
		}
		total += child.Total
	}
	if total != p.Total {
		return n, h5.Damagef("%s has %d records in and below it, but should have %d", what, total, p.Total)
	}
	return n, nil
}
