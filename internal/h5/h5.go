// Package h5 is the seam between a collection and the HDF5 file format.
//
// A [Builder] fills a file and a [Reader] reads one. The packages below this
// one implement them: libhdf5 through the real library, and native in Go. This
// package has no cgo, and knows nothing of runs, sources or flags.
package h5

import (
	"errors"
	"fmt"
	"io"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// Spec is the type and geometry of a dataset.
type Spec struct {
	Type  element.Type
	Shape []int // empty for a scalar
	Chunk []int // the shape of a chunk, or nil if the dataset has no chunks
	// Unshuffled means that the chunks go through deflate alone.
	Unshuffled bool
}

// ChunkCount returns how many chunks cover the dataset.
func (s Spec) ChunkCount() int {
	if s.Chunk == nil {
		return 0
	}
	count := 1
	for i, side := range s.Chunk {
		count *= (s.Shape[i] + side - 1) / side
	}
	return count
}

// ChunkOffset returns the position of the first element of the kth chunk, counted in row-major order.
func (s Spec) ChunkOffset(k int) []int {
	offset := make([]int, len(s.Chunk))
	for i := len(s.Chunk) - 1; i > 0; i-- {
		across := (s.Shape[i] + s.Chunk[i] - 1) / s.Chunk[i]
		offset[i] = k % across * s.Chunk[i]
		k /= across
	}
	offset[0] = k * s.Chunk[0]
	return offset
}

// Chunks gives the chunks of a dataset as they are stored, after their filters.
type Chunks interface {
	// Chunk returns the kth chunk, counted in row-major order. It may use the
	// memory of buf, whose contents do not matter, or return memory of its own,
	// which the caller must not change.
	Chunk(buf []byte, k int) ([]byte, error)
}

// Storage holds the bytes of a file that is being written.
type Storage interface {
	io.ReaderAt
	io.WriterAt
	Truncate(size int64) error
}

// Damage is a fault in a file's contents, as opposed to a failure to read or write them.
type Damage struct{ Err error }

func (d *Damage) Error() string { return d.Err.Error() }
func (d *Damage) Unwrap() error { return d.Err }

// Damagef returns a [*Damage].
func Damagef(format string, args ...any) error { return &Damage{fmt.Errorf(format, args...)} }

// IsDamage reports whether err is or wraps a [*Damage].
func IsDamage(err error) bool {
	_, is := errors.AsType[*Damage](err)
	return is
}

// Refusal says why one dataset has no place in a file. The file is as it was
// before the call, and its [Builder] goes on working.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// Refusef returns a [*Refusal].
func Refusef(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// IsRefusal reports whether err is or wraps a [*Refusal].
func IsRefusal(err error) bool {
	_, is := errors.AsType[*Refusal](err)
	return is
}
