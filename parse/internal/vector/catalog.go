package vector

import "unsafe"

const (
	slotCount = 1 << 14
	maxShapes = slotCount / 2
	maxPlaces = 256
	shapeSize = uint32(unsafe.Sizeof(shape{}))

	// A tag is a multiple of this, so that adding the size of a segment keeps it apart from others.
	tagStep = 2 * maxSegment
)

// A catalog holds the shapes and the places that were met lately.
type catalog struct {
	slots  [slotCount]uint32 // a hash table of offsets in shapes, in bytes; 0 if free
	shapes []shape           // the first is that of no segment
	places []place
}

func newCatalog() *catalog {
	return &catalog{shapes: make([]shape, 1, 256)}
}

func (c *catalog) forgetShapes() {
	clear(c.slots[:])
	c.shapes = c.shapes[:1]
}

// makeRoomForPlaces starts afresh if earlier tables have left many. It makes all tags void.
func (c *catalog) makeRoomForPlaces() {
	if len(c.places) > maxPlaces/4 {
		c.places = c.places[:0]
		c.forgetShapes()
	}
}

// tagOf returns the number that stands for a place, unless there are too many.
func (c *catalog) tagOf(at *place) (tag uint32, ok bool) {
	for i := range c.places {
		if c.places[i] == *at {
			return uint32(i) * tagStep, true
		}
	}
	if len(c.places) == maxPlaces {
		return 0, false
	}
	c.places = append(c.places, *at)
	return uint32(len(c.places)-1) * tagStep, true
}

func (c *catalog) isFull() bool { return len(c.shapes) == maxShapes }

// shapeAt returns the shape at an offset that findShapes found.
func (c *catalog) shapeAt(offset uint32) *shape { return &c.shapes[offset/shapeSize] }

// learn puts the shape of a pattern into the slot that findShapes named, and
// reports whether it could.
func (c *catalog) learn(pattern []byte, tag uint32, slot int) bool {
	var s shape
	if len(pattern) > maxSegment || c.isFull() || !s.learn(pattern, &c.places[tag/tagStep]) {
		return false
	}
	s.tag = tag + uint32(len(pattern))
	c.slots[slot] = uint32(len(c.shapes)) * shapeSize
	c.shapes = append(c.shapes, s)
	return true
}
