package profile

import (
	"math"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// A mergeFinder notices different numbers in a column that become one float64.
// It is shown a column from the first number on that has more digits than its
// value holds, and remembers the latest few thousand.
type mergeFinder struct {
	seen  *[1 << mergeBits]sighting
	table uint32 // counts the tables, so that seen need not be cleared for each
}

const mergeBits = 12

// A sighting is one number in one column.
type sighting struct {
	value         float64
	table, column uint32
	size          uint8
	text          [47]byte // a longer number is not remembered
}

func (m *mergeFinder) reset() { m.table++ }

// add reports whether column c had the value before, from other digits than those of text.
func (m *mergeFinder) add(c int, value float64, text []byte) (merges bool) {
	if value == 0 { // an underflow has its own warning
		return false
	}
	if m.seen == nil {
		m.seen = new([1 << mergeBits]sighting)
	}
	const scatter = 0x9e3779b97f4a7c15
	key := math.Float64bits(value) + uint64(c)<<20
	s := &m.seen[key*scatter>>(64-mergeBits)]
	if s.value == value && s.table == m.table && s.column == uint32(c) {
		return !literal.HaveSameDigits(s.text[:s.size], text)
	}
	if len(text) <= len(s.text) {
		*s = sighting{value: value, table: m.table, column: uint32(c), size: uint8(len(text))}
		copy(s.text[:], text)
	}
	return false
}
