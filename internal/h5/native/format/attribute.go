package format

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/h5"
)

// The character sets of names.
const (
	asciiName = 0
	utf8Name  = 1
)

const attributeVersion = 3

// Attribute is the attribute message, in version 3.
type Attribute struct {
	Name      []byte
	UTF8      bool
	Datatype  []byte // encoded
	Dataspace []byte // encoded
	Data      []byte // when decoded, it may have padding after the values
}

// Append appends the encoding of a.
func (a *Attribute) Append(b []byte) []byte {
	const flags = 0
	b = append(b, attributeVersion, flags)
	b = append16(b, uint16(len(a.Name)+1))
	b = append16(b, uint16(len(a.Datatype)))
	b = append16(b, uint16(len(a.Dataspace)))
	if a.UTF8 {
		b = append(b, utf8Name)
	} else {
		b = append(b, asciiName)
	}
	b = append(b, a.Name...)
	b = append(b, 0)
	b = append(b, a.Datatype...)
	b = append(b, a.Dataspace...)
	return append(b, a.Data...)
}

// Decode reads the body of a message into a.
func (a *Attribute) Decode(b []byte) error {
	const what = "an attribute"
	c := cursor{rest: b}
	version := c.uint8()
	flags := c.uint8()
	if !c.overrun && (version != attributeVersion || flags != 0) {
		return Unknown("an attribute of an early version, or with a shared type")
	}
	nameSize := int(c.uint16())
	datatypeSize := int(c.uint16())
	dataspaceSize := int(c.uint16())
	a.UTF8 = c.uint8() == utf8Name
	name := c.bytes(nameSize)
	a.Datatype = c.bytes(datatypeSize)
	a.Dataspace = c.bytes(dataspaceSize)
	a.Data = c.rest
	if nameSize < 2 || bytes.IndexByte(name, 0) != nameSize-1 {
		return h5.Damagef("%s has an invalid name", what)
	}
	a.Name = name[:nameSize-1]
	return c.done(what)
}

// The flags of [AttributeInfo] and [LinkInfo].
const (
	orderTracked = 1 << 0
	orderIndexed = 1 << 1
)

// AttributeInfo is the message without which libhdf5 counts no attributes. If
// they are too many or too large for the header, it says where they are.
type AttributeInfo struct {
	Heap      uint64 // a fractal heap of attribute messages, or Undefined
	NameIndex uint64 // a version 2 B-tree of [AttributeNames], or Undefined
}

// Append appends the encoding of i, for an object that does not track the order of its attributes.
func (i AttributeInfo) Append(b []byte) []byte {
	const version, flags = 0, 0
	b = append(b, version, flags)
	b = append64(b, i.Heap)
	return append64(b, i.NameIndex)
}

// DecodeAttributeInfo reads the body of a message.
func DecodeAttributeInfo(b []byte) (i AttributeInfo, err error) {
	const what = "an attribute info message"
	c := cursor{rest: b}
	version := c.uint8()
	flags := c.uint8()
	if version != 0 || flags&^(orderTracked|orderIndexed) != 0 {
		return i, h5.Damagef("%s has an invalid version or flags", what)
	}
	if flags&orderTracked != 0 {
		c.skip(2) // the next place in the order
	}
	i.Heap = c.uint64()
	i.NameIndex = c.uint64()
	return i, c.done(what)
}
