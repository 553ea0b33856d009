//go:build !purego

package vector

import (
	"bytes"
	"unsafe"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// A shape is the pattern of a number, such as ±9.999e±99. A file has few, so
// the kernel never works out where a field's sign, point and exponent are: it
// looks the field's shape up by the places of its digits, and checks it.
//
// It sees a field as two lanes, its first 16 bytes and its last 16. The
// generator in _asm knows the layout of this struct.
type shape struct {
	base [32]byte // subtracted from the field: digits become their values, and a minus 2
	mask [32]byte // the bits that must then be zero

	// shuffle sorts the digits into four groups of 8, with zeros after the last:
	//
	//	sign, 0, digits 1-6 | digits 7-14 | sign, 0000, exponent | digits 15-22
	shuffle [32]byte

	traits literal.Traits // all that a number of this shape can have
	length uint64
	key    uint64 // a bit for each digit, and one after the last byte
	_      uint64
}

const (
	shapeDigits = 22
	slotBits    = 14
)

// A shapeTable is a perfect hash table of the shapes met so far.
type shapeTable struct {
	shapes     [256]shape            // the first matches nothing
	slots      [1 << slotBits]uint16 // byte offsets into shapes
	count      int
	multiplier uint64
	mark       literal.Traits // the decimal mark of them all
}

func (t *shapeTable) reset(mark literal.Traits) {
	clear(t.slots[:])
	t.count, t.multiplier, t.mark = 1, 0x9e3779b97f4a7c15, mark
}

func (t *shapeTable) slot(key uint64) *uint16 { return &t.slots[key*t.multiplier>>(64-slotBits)] }

func (t *shapeTable) start() *byte { return &t.shapes[0].base[0] }

const shapeSize = int(unsafe.Sizeof(shape{}))

// learn adds the shape of field, and reports whether the kernel can read such numbers.
func (t *shapeTable) learn(field []byte) bool {
	var s shape
	if !s.set(field, t.mark) {
		return false
	}
	if old := &t.shapes[int(*t.slot(s.key))/shapeSize]; old.key == s.key { // 1e5 after 1E5
		*old = s
		return true
	}
	if t.count == len(t.shapes) {
		t.reset(t.mark)
	}
	t.shapes[t.count] = s
	t.count++
	// With this many slots, one multiplier in seven separates even a full table.
	for i := t.count - 1; i < t.count; i++ {
		if slot := t.slot(t.shapes[i].key); *slot == 0 {
			*slot = uint16(i * shapeSize)
		} else {
			clear(t.slots[:])
			t.multiplier, i = t.multiplier*0xd1342543de82ef95+2, 0
		}
	}
	return true
}

// set makes s the shape of field, if that is a number of a kind that the kernel reads.
func (s *shape) set(field []byte, mark literal.Traits) bool {
	var n literal.Number
	if len(field) > 31 || n.Scan(field, mark) != len(field) {
		return false
	}
	first := 1
	if n.Traits.Has(literal.Unsigned) {
		first = 0
	}
	end := skipDigits(field, first)
	whole := end - first
	if n.Traits.Has(literal.AnyMark) {
		end = skipDigits(field, end+1)
	}

	const none = 0x80
	copy(s.shuffle[:], bytes.Repeat([]byte{none}, len(s.shuffle)))
	digits, tail := 0, len(field)-16
	for i, c := range field {
		base, mask, to := c, byte(0xff), -1
		switch {
		case literal.IsDigit(c) && i < end:
			if to = 2 + digits; to >= 16 {
				to += 8
			}
			base, mask, digits = '0', 0xf0, digits+1
		case literal.IsDigit(c):
			base, mask, to = '0', 0xf0, 24-(len(field)-i)
			if len(field)-i > 3 {
				return false
			}
		case c == '+' || c == '-':
			base, mask, to = '+', 0xfd, 16*min(i, 1)
		}
		if digits > shapeDigits {
			return false
		}
		if i < 16 {
			s.base[i], s.mask[i] = base, mask
		}
		if i >= tail {
			s.base[16+i-tail], s.mask[16+i-tail] = base, mask
		}
		if to >= 16 {
			s.shuffle[to] = byte(i - tail)
		} else if to >= 0 {
			s.shuffle[to] = byte(i)
		}
		s.key |= uint64(c>>4&1) << i
	}
	s.key |= 1 << len(field)
	s.length = uint64(len(field))
	s.traits = n.Traits&^(literal.AnyDigits|literal.Padded|literal.ZeroPoint) | literal.Positive | literal.Negative | literal.WithDigits(digits) | literal.Traits(whole)
	if whole == 1 {
		s.traits |= literal.ZeroPoint
	} else if whole > 1 {
		s.traits |= literal.Padded
	}
	return n.Traits.Has(literal.Float) || digits <= 15 // a longer integer may not survive float64
}

func skipDigits(text []byte, i int) int {
	for i < len(text) && literal.IsDigit(text[i]) {
		i++
	}
	return i
}
