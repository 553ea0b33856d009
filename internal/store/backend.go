package store

import (
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// newBuilder returns the builder for a draft in storage. old is the file that
// storage is a copy of, or nil if that is empty.
func newBuilder(storage h5.Storage, old *read.Reader, layout string, level int) (h5.Builder, error) {
	if old == nil && layout == schema.Tree {
		return native.NewBuilder(storage, level), nil
	}
	file, err := openForWriting(storage, old)
	if err != nil {
		return nil, err
	}
	if layout == schema.Tree {
		return libhdf5.NewBuilder(file, level), nil
	}
	var oldCube *cube.Reader
	if old != nil {
		oldCube = old.Layers
	}
	builder, err := cube.NewBuilder(file, oldCube, level)
	if err != nil {
		_ = file.Close() // The draft is of no interest.
		return nil, err
	}
	return builder, nil
}

// openForWriting opens an old file of either layout, or starts a cube.
func openForWriting(storage h5.Storage, old *read.Reader) (*libhdf5.File, error) {
	if old != nil {
		return libhdf5.Edit(storage, old.Size)
	}
	return libhdf5.Create(storage, cube.IndexK)
}
