package format

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/internal/h5"
)

const linkVersion = 1

// The flags of a link.
const (
	linkSizeWidth  = 0b11 // the length of the name has 1<<n bytes
	linkHasOrder   = 1 << 2
	linkHasType    = 1 << 3
	linkHasCharset = 1 << 4
	linkAllFlags   = linkSizeWidth | linkHasOrder | linkHasType | linkHasCharset
)

// Link is the link message: one member of a group.
type Link struct {
	Name    []byte
	UTF8    bool
	Order   uint64 // its place in the order of creation, if the group tracks that
	Address uint64 // of the object header, or Undefined unless the link is hard
}

// Append appends the encoding of l, as a hard link with a place in the order.
func (l *Link) Append(b []byte) []byte {
	width := widthCode(uint64(len(l.Name)))
	flags := width | linkHasOrder
	if l.UTF8 {
		flags |= linkHasCharset
	}
	b = append(b, linkVersion, flags)
	b = append64(b, l.Order)
	if l.UTF8 {
		b = append(b, utf8Name)
	}
	b = appendUint(b, uint64(len(l.Name)), 1<<width)
	b = append(b, l.Name...)
	return append64(b, l.Address)
}

// DecodeLink reads the body of a message.
func DecodeLink(b []byte) (Link, error) { return decodeLink(&cursor{rest: b}) }

func decodeLink(c *cursor) (l Link, err error) {
	const what, hardLink = "a link", 0
	version := c.uint8()
	flags := c.uint8()
	hard := true
	if flags&linkHasType != 0 {
		hard = c.uint8() == hardLink
	}
	if flags&linkHasOrder != 0 {
		l.Order = c.uint64()
	}
	charset := uint8(asciiName)
	if flags&linkHasCharset != 0 {
		charset = c.uint8()
	}
	l.UTF8 = charset == utf8Name
	nameSize := c.uint(1 << (flags & linkSizeWidth))
	l.Name = c.bytes(int(nameSize))
	l.Address = Undefined
	if hard {
		l.Address = c.uint64()
	}
	switch {
	case version != linkVersion || flags&^linkAllFlags != 0 || charset > utf8Name:
		return l, h5.Damagef("%s has an invalid version or flags", what)
	case len(l.Name) == 0 || bytes.IndexByte(l.Name, 0) >= 0 || bytes.IndexByte(l.Name, '/') >= 0:
		return l, h5.Damagef("%s has an invalid name", what)
	case hard && l.Address == Undefined:
		return l, h5.Damagef("%s leads nowhere", what)
	}
	return l, c.done(what)
}

// LinkInfo is the message that makes an object a group. If the links are too
// many or too large for the header, it says where they are.
type LinkInfo struct {
	Tracked, Indexed bool   // what is done about the order of creation
	NextOrder        uint64 // the Order of the next link to be made

	Heap       uint64 // a fractal heap of link messages, or Undefined
	NameIndex  uint64 // a version 2 B-tree of [LinkNames], or Undefined
	OrderIndex uint64 // a version 2 B-tree of [LinkOrders], or Undefined
}

// Append appends the encoding of i, for a group whose order is tracked and indexed.
func (i LinkInfo) Append(b []byte) []byte {
	const version = 0
	b = append(b, version, orderTracked|orderIndexed)
	b = append64(b, i.NextOrder)
	b = append64(b, i.Heap)
	b = append64(b, i.NameIndex)
	return append64(b, i.OrderIndex)
}

// DecodeLinkInfo reads the body of a message.
func DecodeLinkInfo(b []byte) (i LinkInfo, err error) {
	const what = "a link info message"
	c := cursor{rest: b}
	version := c.uint8()
	flags := c.uint8()
	if version != 0 || flags&^(orderTracked|orderIndexed) != 0 {
		return i, h5.Damagef("%s has an invalid version or flags", what)
	}
	i.Tracked = flags&orderTracked != 0
	i.Indexed = flags&orderIndexed != 0
	if i.Tracked {
		i.NextOrder = c.uint64()
	}
	if i.NextOrder > math.MaxInt64 {
		return i, h5.Damagef("%s has a negative order of creation", what)
	}
	i.Heap = c.uint64()
	i.NameIndex = c.uint64()
	i.OrderIndex = Undefined
	if i.Indexed {
		i.OrderIndex = c.uint64()
	}
	return i, c.done(what)
}

// MaxCompactLinks is how many links a header holds, unless its group info message says otherwise.
const MaxCompactLinks = 8

// AppendGroupInfo appends the body of a group info message that leaves all to the defaults.
func AppendGroupInfo(b []byte) []byte {
	const version, flags = 0, 0
	return append(b, version, flags)
}

// CheckGroupInfo checks the body of a group info message, which matters only to a writer.
func CheckGroupInfo(b []byte) error {
	const allFlags = 0b11
	if len(b) < 2 || b[0] != 0 || b[1]&^allFlags != 0 {
		return h5.Damagef("a group info message has an invalid version or flags")
	}
	return nil
}
