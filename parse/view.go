package parse

import "unsafe"

// view returns data, which starts at a multiple of 8 bytes, as 64-bit values in
// the machine's order. Every machine that this module supports is little-endian.
func view[T float64 | int64 | uint64](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/8)
}
