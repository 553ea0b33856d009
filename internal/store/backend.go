package store

import (
	"io"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/cube"
)

// openFormat returns the reader of a file as it is, whatever its layout. That
// is the native one, which passes what it does not know to libhdf5.
func openFormat(file io.ReaderAt, size int64) (h5.Reader, error) {
	return native.Open(file, size, func() (h5.Reader, error) { return libhdf5.NewReader(file, size) })
}

// newBuilder returns the builder for a draft in storage. old is the file that
// storage is a copy of, or nil if that is empty.
func newBuilder(storage h5.Storage, old *Reader, layout string, level int) (h5.Builder, error) {
	if old == nil && layout == Tree {
		return native.NewBuilder(storage, level), nil
	}
	file, err := openForWriting(storage, old)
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

// openForWriting opens an old file of either layout, or starts a cube.
func openForWriting(storage h5.Storage, old *Reader) (*libhdf5.File, error) {
	if old != nil {
		return libhdf5.Edit(storage, old.Size)
	}
	return libhdf5.Create(storage, cube.IndexK)
}
