package cube

import (
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// data writes /data, the dataset that holds the layers.
type data struct {
	root  libhdf5.Object
	level int

	exists  bool
	dataset libhdf5.Object
	layer   h5.Spec
	layers  int
	room    int  // the dataset's extent, which runs ahead of layers
	stale   bool // that room holds chunks of layers that were removed
	buf     []byte
}

var errRechunked = h5.Damagef("its cube has been rewritten with other chunks or filters; merge it into a new file first")

// open goes on with the cube of an existing file.
func (d *data) open(old *Reader) (err error) {
	d.layer = old.layerSpec()
	if !old.data.Standard || d.layer.Chunk == nil {
		return errRechunked
	}
	d.exists = true
	d.layers = old.Layers()
	d.room = old.Layers()
	d.dataset, err = d.root.Open(dataName)
	return err
}

// create makes /data for layers like this one, and the datasets that name its dimensions.
func (d *data) create(layer h5.Spec) (err error) {
	d.layer = layer
	d.layer.Shape = slices.Clone(layer.Shape)
	d.layer.Chunk = slices.Clone(layer.Chunk)
	whole := layer
	whole.Shape = append([]int{0}, layer.Shape...)
	whole.Chunk = append([]int{1}, layer.Chunk...)
	d.dataset, err = d.root.CreateDataset(dataName, libhdf5.Spec{Spec: whole, Level: d.level, Grows: true})
	if err != nil {
		return err
	}
	d.exists = true
	for i, name := range dimensions {
		if err := d.createDimension(name, whole.Shape[i]); err != nil {
			return err
		}
	}
	return d.root.Attach(dataName, dimensions...)
}

// createDimension makes a dataset that is never written, and so takes no room.
func (d *data) createDimension(name string, length int) error {
	spec := libhdf5.Spec{Spec: h5.Spec{Type: element.Float32, Shape: []int{length}}}
	if name == runName {
		spec.Chunk = []int{1024}
		spec.Grows = true
	}
	dimension, err := d.root.CreateDataset(name, spec)
	if err != nil {
		return err
	}
	return errors.Join(dimension.MakeScale(length), dimension.Close())
}

// append writes a further layer, and returns its number.
func (d *data) append(c *h5.Contents) (layer int, err error) {
	if err := d.makeRoom(c.Spec); err != nil {
		return 0, err
	}
	d.layers++
	for k := range d.layer.ChunkCount() {
		d.buf = slices.Grow(d.buf[:0], 1<<20)
		chunk, err := c.Chunks.Chunk(d.buf, k)
		if err != nil {
			return 0, err
		}
		if err := d.dataset.WriteChunk(d.offset(d.layers, k), chunk); err != nil {
			return 0, err
		}
	}
	return d.layers, nil
}

func (d *data) makeRoom(layer h5.Spec) error {
	if !d.exists {
		if err := d.create(layer); err != nil {
			return err
		}
	}
	if !slices.Equal(layer.Chunk, d.layer.Chunk) || layer.Unshuffled != d.layer.Unshuffled {
		return errRechunked
	}
	if d.stale { // Shrinking frees their space for the layers to come.
		if err := d.resize(d.layers); err != nil {
			return err
		}
	}
	if d.layers < d.room {
		return nil
	}
	return d.resize(2 * (d.layers + 1))
}

func (d *data) removeLast() {
	d.layers--
	d.stale = true
}

func (d *data) resize(room int) error {
	d.room = room
	d.stale = false
	return d.dataset.Resize(append([]int{room}, d.layer.Shape...))
}

func (d *data) offset(layer, k int) []int { return append([]int{layer - 1}, d.layer.ChunkOffset(k)...) }

func (d *data) copyLayer(to, from int) (err error) {
	largestChunk := 2*d.layer.Chunk[0]*d.layer.Chunk[1]*d.layer.Type.Size + 1<<16
	for k := range d.layer.ChunkCount() {
		if d.buf, err = d.dataset.ReadChunk(d.buf[:0], d.offset(from, k), largestChunk); err != nil {
			return err
		}
		if err := d.dataset.WriteChunk(d.offset(to, k), d.buf); err != nil {
			return err
		}
	}
	return nil
}
