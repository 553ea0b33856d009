package format

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/h5"
)

// Class is the kind of a datatype.
type Class uint8

// The classes of the 1.8 format.
const (
	FixedPoint Class = iota
	FloatingPoint
	Time
	String
	BitField
	Opaque
	Compound
	Reference
	Enumerated
	VariableLength
	Array
)

const (
	plainTypeVersion  = 1
	arrayTypeVersion  = 2 // the first that has arrays
	packedTypeVersion = 3 // names are not padded, and offsets are as short as can be

	// maxTypeDepth bounds the recursion over types within types.
	maxTypeDepth = 32
)

// Datatype is a datatype message of any class, as far as it must be understood
// to find its end and to know whether its values can be copied.
type Datatype struct {
	Class    Class
	Bits     uint32   // 24 bits whose meaning depends on the class
	Size     int      // of one element
	Members  []Member // of a compound
	Encoding []byte   // the whole message

	// Refers means that elements hold addresses, so that they mean something
	// only in their own file.
	Refers bool
}

// Member is a field of a compound datatype.
type Member struct {
	Name   string
	Offset int
	Type   Datatype
}

// appendTypePrefix appends the fields that every datatype starts with.
func appendTypePrefix(b []byte, class Class, version uint8, classBits uint32, size int) []byte {
	b = append(b, version<<4|uint8(class))
	b = appendUint(b, uint64(classBits), 3)
	return append32(b, uint32(size))
}

// DecodeDatatype reads the datatype that b starts with.
func DecodeDatatype(b []byte) (Datatype, error) {
	return decodeDatatype(&cursor{rest: b}, 0)
}

func decodeDatatype(c *cursor, depth int) (t Datatype, err error) {
	const what = "a datatype"
	start := c.rest
	classAndVersion := c.uint8()
	version := classAndVersion >> 4
	t.Class = Class(classAndVersion & 0xf)
	t.Bits = uint32(c.uint(3))
	t.Size = int(c.uint32())
	switch {
	case c.overrun:
		return t, c.done(what)
	case version > packedTypeVersion || t.Class > Array || depth > maxTypeDepth:
		return t, Unknown("a datatype that is later than the 1.8 format, or deeply nested")
	case version == 0 || t.Size == 0:
		return t, h5.Damagef("%s has no version or no size", what)
	}

	switch t.Class {
	case FixedPoint, BitField:
		c.skip(4) // the offset and precision
	case FloatingPoint:
		c.skip(12) // those, and the places of exponent and mantissa
	case Time:
		c.skip(2) // the precision
	case Opaque:
		c.skip(int(t.Bits & 0xff)) // the tag
	case Reference:
		t.Refers = true
	case Compound:
		err = t.decodeMembers(c, version, depth)
	case Enumerated:
		err = t.skipEnumeration(c, version, depth)
	case VariableLength:
		err = t.skipSequence(c, depth)
	case Array:
		err = t.skipArray(c, version, depth)
	}
	if err != nil {
		return t, err
	}
	t.Encoding = start[:len(start)-len(c.rest)]
	return t, c.done(what)
}

// memberCount is for compounds and enumerations.
func (t *Datatype) memberCount() int { return int(t.Bits & 0xffff) }

func (t *Datatype) decodeMembers(c *cursor, version uint8, depth int) (err error) {
	end := 0
	for range t.memberCount() {
		m := Member{Name: string(memberName(c, version))}
		if version == packedTypeVersion {
			m.Offset = int(c.uint(bytesFor(uint64(t.Size))))
		} else {
			m.Offset = int(c.uint32())
		}
		if version < arrayTypeVersion {
			if rank := c.uint8(); rank != 0 {
				return Unknown("a member with dimensions of its own")
			}
			c.skip(27) // room for those dimensions
		}
		m.Type, err = decodeDatatype(c, depth+1)
		if err != nil {
			return err
		}
		end = max(end, m.Offset+m.Type.Size)
		t.Refers = t.Refers || m.Type.Refers
		t.Members = append(t.Members, m)
	}
	if end == 0 || end > t.Size {
		return h5.Damagef("a compound datatype does not fit its members")
	}
	return nil
}

// memberName takes a name that ends with a NUL.
func memberName(c *cursor, version uint8) []byte {
	name := c.bytes(bytes.IndexByte(c.rest, 0))
	if version == packedTypeVersion {
		c.skip(1)
	} else {
		c.skip(8 - len(name)%8)
	}
	return name
}

func (t *Datatype) skipEnumeration(c *cursor, version uint8, depth int) error {
	base, err := decodeDatatype(c, depth+1)
	if err != nil {
		return err
	}
	for i := 0; i < t.memberCount() && !c.overrun; i++ {
		memberName(c, version)
	}
	c.skip(t.memberCount() * base.Size) // the values
	return nil
}

func (t *Datatype) skipSequence(c *cursor, depth int) error {
	t.Refers = true
	base, err := decodeDatatype(c, depth+1)
	if err != nil || !t.IsText() {
		return err
	}
	if t.Size != HeapStringSize || base.Class != FixedPoint || !base.isUsualNumber() || base.Size != 1 {
		return h5.Damagef("a type of strings has a wrong size, or is not made of bytes")
	}
	return nil
}

func (t *Datatype) skipArray(c *cursor, version uint8, depth int) error {
	rank := int(c.uint8())
	c.skip(4 * rank) // the sides
	if version < packedTypeVersion {
		c.skip(3 + 4*rank) // padding, and a permutation that is never used
	}
	base, err := decodeDatatype(c, depth+1)
	t.Refers = base.Refers
	return err
}
