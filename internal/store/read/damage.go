package read

import (
	"bytes"
	"errors"
	"fmt"
)

// A DamageError says that a file cannot be read because of what it holds. A search through it may find more.
type DamageError struct {
	Path string
	Err  error // its text names the file
}

func (e *DamageError) Error() string { return e.Err.Error() }
func (e *DamageError) Unwrap() error { return e.Err }

// Damaged returns the error for the file at path, which is damaged as cause says.
func Damaged(path string, cause error) error {
	return &DamageError{path, fmt.Errorf("%s is damaged: %w", path, cause)}
}

// IsDamaged reports whether err is or wraps a [*DamageError].
func IsDamaged(err error) bool {
	_, is := errors.AsType[*DamageError](err)
	return is
}

// AllowLoss lets the layers of a cube do without the attributes that damage has
// taken; see [schema.Entry.Lost]. It is for those who only read, and must come first.
func (r *Reader) AllowLoss() {
	if r.Layers != nil {
		r.Layers.AllowLoss()
	}
}

// CheckCube fails if the datasets that make up a cube are damaged in a way that
// a walk over its layers would not show.
func (r *Reader) CheckCube() (first error) {
	if r.Layers != nil {
		r.Layers.Check(func(name string, err error) {
			if first == nil {
				first = r.Fail(name, err)
			}
		})
	}
	return first
}

// notHDF5 is the error for a file without a superblock. Unless it is text, it may be a collection that has lost its start.
func (r *Reader) notHDF5() error {
	err := fmt.Errorf("%s is not an HDF5 file", r.Path)
	sample := make([]byte, min(r.Size, 4<<10))
	for _, offset := range []int64{0, r.Size - int64(len(sample))} {
		if n, _ := r.File.ReadAt(sample, offset); bytes.IndexByte(sample[:n], 0) >= 0 {
			return &DamageError{r.Path, err}
		}
	}
	return err
}
