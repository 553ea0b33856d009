package store

import (
	"io"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/cube"
)

// openFormat returns the reader of a file as it is, whatever its layout.
func openFormat(file io.ReaderAt, size int64) (h5.Reader, error) {
	r, err := libhdf5.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// newBuilder returns the builder for a draft in storage. old is the file that
// storage is a copy of, or nil if that is empty.
func newBuilder(storage h5.Storage, old *Reader, layout string, level int) (h5.Builder, error) {
	file, err := openForWriting(storage, old, layout)
	if err != nil {
		return nil, err
	}
	if layout == Tree {
		return libhdf5.NewBuilder(file, level), nil
	}
	var oldCube *cube.Reader
	if old != nil {
		oldCube = old.cube
	}
	builder, err := cube.NewBuilder(file, oldCube, level)
	if err != nil {
		_ = file.Close() // The draft is of no interest.
		return nil, err
	}
	return builder, nil
}

func openForWriting(storage h5.Storage, old *Reader, layout string) (*libhdf5.File, error) {
	switch {
	case old != nil:
		return libhdf5.Edit(storage, old.Size)
	case layout == Stack:
		return libhdf5.Create(storage, cube.IndexK)
	}
	return libhdf5.Create(storage, libhdf5.TreeIndexK)
}
