package format

// RecordType says what a version 2 B-tree indexes.
type RecordType uint8

// The types of record that this package knows.
const (
	HugeObjects    RecordType = 1 // [HugeRecord], by ID
	LinkNames      RecordType = 5 // [IndexRecord], by the hash of the name and then by the name
	LinkOrders     RecordType = 6 // [IndexRecord], by the order of creation
	AttributeNames RecordType = 8 // [IndexRecord], by the hash of the name and then by the name
)

// Size returns the size of an encoded record.
func (t RecordType) Size() int {
	switch t {
	case HugeObjects:
		return addressSize + 2*lengthSize
	case LinkNames:
		return 4 + linkIDSize
	case LinkOrders:
		return 8 + linkIDSize
	default:
		return attributeIDSize + 1 + 4 + 4
	}
}

// IndexRecord leads to a link or an attribute in a fractal heap.
type IndexRecord struct {
	Key uint64 // the [Checksum] of the name, or the place in the order of creation
	ID  HeapID
}

// Append appends the encoding of r as a record of type t.
func (r IndexRecord) Append(b []byte, t RecordType) []byte {
	switch t {
	case LinkNames:
		b = append32(b, uint32(r.Key))
		return appendUint(b, uint64(r.ID), linkIDSize)
	case LinkOrders:
		b = append64(b, r.Key)
		return appendUint(b, uint64(r.ID), linkIDSize)
	default:
		const messageFlags, untrackedOrder = 0, 0xffff
		b = append64(b, uint64(r.ID))
		b = append(b, messageFlags)
		b = append32(b, untrackedOrder)
		return append32(b, uint32(r.Key))
	}
}

// DecodeIndexRecord reads a record of type t. A file whose attributes can be
// shared says so in its superblock's extension, so their flags do not matter.
func DecodeIndexRecord(b []byte, t RecordType) (r IndexRecord) {
	c := cursor{rest: b}
	switch t {
	case LinkNames:
		r.Key = uint64(c.uint32())
		r.ID = HeapID(c.uint(linkIDSize))
	case LinkOrders:
		r.Key = c.uint64()
		r.ID = HeapID(c.uint(linkIDSize))
	default:
		r.ID = HeapID(c.uint64())
		c.skip(1 + 4) // the flags, and the order of creation
		r.Key = uint64(c.uint32())
	}
	return r
}

// HugeRecord leads to an object that is too large for the blocks of its fractal heap.
type HugeRecord struct {
	Address, Size uint64
	Number        uint64 // as in its [HeapID]
}

// Append appends the encoding of r.
func (r HugeRecord) Append(b []byte) []byte {
	b = append64(b, r.Address)
	b = append64(b, r.Size)
	return append64(b, r.Number)
}

// DecodeHugeRecord reads a record.
func DecodeHugeRecord(b []byte) (r HugeRecord) {
	c := cursor{rest: b}
	r.Address = c.uint64()
	r.Size = c.uint64()
	r.Number = c.uint64()
	return r
}
