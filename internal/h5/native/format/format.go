// Package format encodes and decodes the structures of the HDF5 File Format
// Specification, version 2.0, which is that of HDF5 1.8.
//
// Each file holds one structure. Its Append method adds the encoding to a
// slice, and its Decode function reads one, checking all that can be checked
// without another structure. Decoded slices share the memory of the input.
// Nothing here reads or writes a file.
//
// Addresses and lengths have eight bytes, as in every file that libhdf5 makes
// unless it is told otherwise. A Decode function fails with an [h5.Damage] for
// bytes that break the specification, and with an [Unknown] for a variant that
// is valid but not implemented.
package format

import (
	"encoding/binary"
	"math/bits"

	"github.com/collecth5/collect-h5/internal/h5"
)

// Undefined is the address of something that does not exist.
const Undefined = ^uint64(0)

// Unknown names a feature of HDF5 that is not implemented here.
type Unknown string

func (u Unknown) Error() string { return "only libhdf5 can read " + string(u) }

const signatureSize = 4

func append16(b []byte, v uint16) []byte { return binary.LittleEndian.AppendUint16(b, v) }
func append32(b []byte, v uint32) []byte { return binary.LittleEndian.AppendUint32(b, v) }
func append64(b []byte, v uint64) []byte { return binary.LittleEndian.AppendUint64(b, v) }

// appendUint appends the low size bytes of v.
func appendUint(b []byte, v uint64, size int) []byte { return append64(b, v)[:len(b)+size] }

// padTo appends zeros until b has the given length.
func padTo(b []byte, length int) []byte { return append(b, make([]byte, length-len(b))...) }

// bytesFor returns how many bytes a field needs to count up to limit.
func bytesFor(limit uint64) int { return max(1, (bits.Len64(limit)+7)/8) }

// widthCode returns the n for which 1<<n bytes are the fewest that hold v.
func widthCode(v uint64) uint8 { return uint8(bits.Len(uint(bytesFor(v) - 1))) }

// A cursor takes fields from the front of a slice. Past the end it gives zeros
// and remembers that, so a decoder need check only once.
type cursor struct {
	rest    []byte
	overrun bool
}

func (c *cursor) bytes(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest = nil
		c.overrun = true
		return nil
	}
	field := c.rest[:n]
	c.rest = c.rest[n:]
	return field
}

func (c *cursor) skip(n int) { c.bytes(n) }

func (c *cursor) uint(size int) (v uint64) {
	for i, b := range c.bytes(size) {
		v |= uint64(b) << (8 * i)
	}
	return v
}

func (c *cursor) uint8() uint8 {
	if field := c.bytes(1); field != nil {
		return field[0]
	}
	return 0
}

func (c *cursor) uint16() uint16 {
	if field := c.bytes(2); field != nil {
		return binary.LittleEndian.Uint16(field)
	}
	return 0
}

func (c *cursor) uint32() uint32 {
	if field := c.bytes(4); field != nil {
		return binary.LittleEndian.Uint32(field)
	}
	return 0
}

func (c *cursor) uint64() uint64 {
	if field := c.bytes(8); field != nil {
		return binary.LittleEndian.Uint64(field)
	}
	return 0
}

// done fails if the structure called what ended before its fields did.
func (c *cursor) done(what string) error {
	if c.overrun {
		return h5.Damagef("%s is cut short", what)
	}
	return nil
}

// openBlock checks a structure that fills b, starts with a signature and ends
// with a checksum. It returns a cursor over what lies between.
func openBlock(b []byte, signature, what string) (cursor, error) {
	if len(b) < len(signature)+checksumSize || string(b[:len(signature)]) != signature {
		return cursor{}, h5.Damagef("%s has a wrong signature", what)
	}
	end := len(b) - checksumSize
	if Checksum(b[:end]) != binary.LittleEndian.Uint32(b[end:]) {
		return cursor{}, h5.Damagef("%s has a wrong checksum", what)
	}
	return cursor{rest: b[len(signature):end]}, nil
}
