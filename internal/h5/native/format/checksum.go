package format

import (
	"encoding/binary"
	"math/bits"
)

const checksumSize = 4

// Checksum is Bob Jenkins' hash lookup3, with a seed of 0. HDF5 uses it to
// guard metadata, and to index names.
func Checksum(data []byte) uint32 {
	const blockSize = 12
	a := 0xdeadbeef + uint32(len(data))
	b, c := a, a
	if len(data) == 0 {
		return c
	}
	for ; len(data) > blockSize; data = data[blockSize:] {
		a += binary.LittleEndian.Uint32(data)
		b += binary.LittleEndian.Uint32(data[4:])
		c += binary.LittleEndian.Uint32(data[8:])
		a, c = mix(a, c, b, 4)
		b, a = mix(b, a, c, 6)
		c, b = mix(c, b, a, 8)
		a, c = mix(a, c, b, 16)
		b, a = mix(b, a, c, 19)
		c, b = mix(c, b, a, 4)
	}

	var last [blockSize]byte
	copy(last[:], data)
	a += binary.LittleEndian.Uint32(last[:])
	b += binary.LittleEndian.Uint32(last[4:])
	c += binary.LittleEndian.Uint32(last[8:])
	c = fold(c, b, 14)
	a = fold(a, c, 11)
	b = fold(b, a, 25)
	c = fold(c, b, 16)
	a = fold(a, c, 4)
	b = fold(b, a, 14)
	return fold(c, b, 24)
}

// mix is one of the six steps that follow each block. It returns the new x and y.
func mix(x, y, z uint32, turn int) (uint32, uint32) {
	return (x - y) ^ bits.RotateLeft32(y, turn), y + z
}

// fold is one of the seven steps that follow the last block. It returns the new x.
func fold(x, y uint32, turn int) uint32 { return (x ^ y) - bits.RotateLeft32(y, turn) }

// appendChecksum ends the structure that began at b[start].
func appendChecksum(b []byte, start int) []byte { return append32(b, Checksum(b[start:])) }
