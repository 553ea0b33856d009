// Package codec turns values into HDF5 chunks and back. A chunk is what HDF5's
// shuffle and deflate filters would read: the first byte of every element, then
// the second, and so on, in one zlib stream (RFC 1950).
//
// Those planes of bytes differ. Of the eight of a float64, six are usually
// noise; of an int64, most are copies of the sign. So the encoder looks at a
// sample of each, and spends time only where it will pay.
package codec

import "slices"

const (
	zlibHeader = "\x78\x01" // deflate, a 32 kB window, no dictionary
	adlerSize  = 4
)

// resized returns a slice of n bytes, in the memory of buf if that will do.
func resized(buf []byte, n int) []byte { return slices.Grow(buf[:0], n)[:n] }
