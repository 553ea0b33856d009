package cube

import (
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// IndexK sizes the chunk indexes of a file with a cube, which has a chunk for each layer.
const IndexK = 32

// Builder is the [h5.Builder] of a cube. A dataset of two dimensions becomes a
// layer, and must have the type and shape of the others; any other dataset
// stays one. The variables are kept in memory and written last, when their
// types and lengths are known.
type Builder struct {
	file      *libhdf5.File
	others    *libhdf5.Builder
	data      data
	variables variables

	layerOf   map[string]int // counted from 1
	dropped   map[int]bool
	oldLayers int
}

// NewBuilder takes over a file that is open for writing, unless it fails. old
// is the cube that the file had when it was opened, or nil for a new file.
func NewBuilder(f *libhdf5.File, old *Reader, level int) (*Builder, error) {
	b := &Builder{
		file:      f,
		others:    libhdf5.NewBuilder(f, level),
		data:      data{root: f.Root(), level: level},
		variables: variables{root: f.Root(), level: level},
		layerOf:   map[string]int{},
		dropped:   map[int]bool{},
	}
	if old == nil || old.data == nil {
		return b, nil
	}
	layerOf, err := old.indexNames()
	if err != nil {
		return nil, err
	}
	b.layerOf = layerOf
	b.oldLayers = old.Layers()
	if err := b.data.open(old); err != nil {
		return nil, err
	}
	return b, b.variables.load(old)
}

func isLayer(c *h5.Contents) bool { return len(c.Shape) == 2 }

// Put implements [h5.Builder].
func (b *Builder) Put(name string, c *h5.Contents) error {
	if !isLayer(c) {
		return b.others.Put(name, c)
	}
	if _, taken := b.layerOf[name]; taken {
		return h5.Refusef("the output has a table named %q", name)
	}
	if err := b.variables.checkNames(c.Attrs); err != nil {
		return err
	}
	layer, err := b.data.append(c)
	if err != nil {
		return err
	}
	b.variables.set(layer, attr.Attr{Name: nameVariable, Value: name})
	b.variables.set(layer, c.Attrs...)
	b.layerOf[name] = layer
	return nil
}

// Drop implements [h5.Builder].
func (b *Builder) Drop(name string) error {
	layer, isLayer := b.layerOf[name]
	if !isLayer {
		return b.others.Drop(name)
	}
	delete(b.layerOf, name)
	b.dropLayer(layer)
	return nil
}

// dropLayer leaves a gap for Finish to close, unless the layer is the last.
func (b *Builder) dropLayer(layer int) {
	b.variables.clear(layer)
	b.dropped[layer] = true
	for b.dropped[b.data.layers] {
		delete(b.dropped, b.data.layers)
		b.data.removeLast()
	}
}

// Finish implements [h5.Builder].
func (b *Builder) Finish(root []attr.Attr) error {
	if b.data.exists {
		if err := b.finishCube(); err != nil {
			return err
		}
	}
	return b.others.Finish(root)
}

func (b *Builder) finishCube() error {
	layers, err := b.closeGaps()
	if err != nil {
		return err
	}
	if err := b.data.resize(layers); err != nil {
		return err
	}
	return b.variables.write(layers)
}

// closeGaps moves layers down over those that were dropped, and returns how many are left.
func (b *Builder) closeGaps() (layers int, err error) {
	for layer := 1; layer <= b.data.layers; layer++ {
		if b.dropped[layer] {
			continue
		}
		layers++
		if layers == layer {
			continue
		}
		if err := b.move(layers, layer); err != nil {
			return 0, err
		}
	}
	return layers, nil
}

func (b *Builder) move(to, from int) error {
	b.variables.move(to, from)
	return b.data.copyLayer(to, from)
}

// Close implements [h5.Builder].
func (b *Builder) Close() { b.others.Close() }
