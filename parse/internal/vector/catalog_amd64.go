//go:build !purego

package vector

import "unsafe"

const (
	slotCount = 1 << 14
	maxShapes = slotCount / 2
	maxPlaces = 1 << 10 // that outlive their table
	shapeSize = uint32(unsafe.Sizeof(shape{}))

	// A tag is a multiple of this, so that adding the size of a cell keeps it apart from others.
	tagStep = 2 * maxCell
)

// A catalog holds the shapes and the places that were met lately.
type catalog struct {
	slots  [slotCount]uint32 // a hash table of offsets in shapes, in bytes; 0 if free
	shapes []shape           // the first is that of no cell
	places []place
	tags   map[place]uint32
}

func newCatalog() *catalog {
	return &catalog{shapes: make([]shape, 1, 256), tags: map[place]uint32{}}
}

func (c *catalog) forgetShapes() {
	clear(c.slots[:])
	c.shapes = c.shapes[:1]
}

// tagOf returns the number that stands for a place.
func (c *catalog) tagOf(at place) uint32 {
	tag, known := c.tags[at]
	if !known {
		tag = uint32(len(c.places)) * tagStep
		c.tags[at] = tag
		c.places = append(c.places, at)
	}
	return tag
}

func (c *catalog) isFull() bool { return len(c.shapes) == maxShapes }

// shapeAt returns the shape at an offset that findShapes found.
func (c *catalog) shapeAt(offset uint32) *shape { return &c.shapes[offset/shapeSize] }

// learn puts the shape of a pattern into the slot that findShapes named, and
// reports whether it could.
func (c *catalog) learn(pattern []byte, tag uint32, slot int) bool {
	var s shape
	if len(pattern) > maxCell || c.isFull() || !s.learn(pattern, &c.places[tag/tagStep]) {
		return false
	}
	s.tag = tag + uint32(len(pattern))
	c.slots[slot] = uint32(len(c.shapes)) * shapeSize
	c.shapes = append(c.shapes, s)
	return true
}

// start returns the address from which the offsets of the shapes count.
func (c *catalog) start() *byte { return &c.shapes[0].pattern[0] }
