package cube

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// Reader is the [h5.Reader] of a cube. Its datasets are the layers, and then those under [schema.FilesGroup].
type Reader struct {
	h5.Reader // of the file as it is

	data      *h5.Dataset // nil if the file has no table
	names     *variableReader
	variables []*variableReader // without names
	layerOf   func() (map[string]int, error)

	allowsLoss bool     // see AllowLoss
	lost       []string // the variables of which nothing is left
}

// NewReader takes over the reader of a file in the stack layout, unless it fails.
func NewReader(file h5.Reader) (*Reader, error) { return newReader(file, true) }

// NewPlainReader is NewReader without help from package codec, for checking that package.
func NewPlainReader(file h5.Reader) (*Reader, error) { return newReader(file, false) }

func newReader(file h5.Reader, mayUseCodec bool) (*Reader, error) {
	r := &Reader{Reader: file}
	r.layerOf = sync.OnceValues(r.indexNames)
	run, err := file.Lookup(runName)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := file.Lookup(nameVariable); err == nil {
			return nil, h5.Damagef("it lacks /%s", runName)
		}
		return r, nil
	}
	if err != nil {
		return nil, fmt.Errorf("/%s: %w", runName, err)
	}
	if r.data, err = lookup(file, dataName, 3); err != nil {
		return nil, err
	}
	names, _ := attr.Get(run.Attrs, attrVariables).([]string)
	for _, name := range names {
		d, err := lookup(file, name, 1)
		if err != nil {
			return nil, err
		}
		if !r.fits(d) {
			return nil, h5.Damagef("/%s does not fit /%s", name, dataName)
		}
		if r.variable(name) != nil {
			return nil, h5.Damagef("/%s lists /%s twice", runName, name)
		}
		r.add(newVariableReader(d, mayUseCodec))
	}
	if r.names == nil {
		return nil, h5.Damagef("it lacks /%s", nameVariable)
	}
	return r, nil
}

// fits reports whether d has the shape and the type of a variable.
func (r *Reader) fits(d *h5.Dataset) bool {
	knownType := d.Type.Class == element.String || d.Type.Equal(element.Int64) || d.Type.Equal(element.Float64)
	return knownType && len(d.Shape) == 1 && d.Shape[0] == r.Layers()
}

func (r *Reader) add(v *variableReader) {
	if v.Name == nameVariable {
		r.names = v
	} else {
		r.variables = append(r.variables, v)
	}
}

func lookup(file h5.Reader, name string, rank int) (*h5.Dataset, error) {
	d, err := file.Lookup(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, h5.Damagef("it lacks /%s", name)
	case err != nil:
		return nil, fmt.Errorf("/%s: %w", name, err)
	case len(d.Shape) != rank:
		return nil, h5.Damagef("/%s: it has %d dimensions, not %d", name, len(d.Shape), rank)
	}
	return d, nil
}

// Layer returns the type and shape of the layers, or nil if there has never been one.
func (r *Reader) Layer() *schema.Cube {
	if r.data == nil {
		return nil
	}
	return &schema.Cube{Type: r.data.Type, Rows: r.data.Shape[1], Cols: r.data.Shape[2]}
}

// Layers returns how many layers there are.
func (r *Reader) Layers() int {
	if r.data == nil {
		return 0
	}
	return r.data.Shape[0]
}

// Owns reports whether name is one of the real datasets that make up the cube.
func (r *Reader) Owns(name string) bool {
	if r.data == nil {
		return false
	}
	return name == dataName || name == nameVariable || IsDimension(name) || r.variable(name) != nil
}

func (r *Reader) variable(name string) *variableReader {
	for _, v := range r.variables {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// NameOf returns the name of a layer, counted from 1.
func (r *Reader) NameOf(layer int) (string, error) {
	value, err := r.valueOf(r.names, layer)
	if name, ok := value.(string); ok {
		return name, nil
	}
	return placeName(layer), err
}

// placeName names a layer that has no name of its own.
func placeName(layer int) string { return fmt.Sprintf("%s[%d]", dataName, layer-1) }

// valueOf returns the value that a variable has for a layer, or nil.
func (r *Reader) valueOf(v *variableReader, layer int) (any, error) {
	value, err := v.get(layer)
	if h5.IsDamage(err) && r.isAddedByHand(layer) {
		return v.getFromLibrary(layer)
	}
	return value, err
}

// isAddedByHand reports whether a layer lacks what every job stores for one. Somebody
// who resizes the variables for such a layer need not write their chunks.
func (r *Reader) isAddedByHand(layer int) bool {
	present := 0
	for _, v := range []*variableReader{r.names, r.variable(schema.AttrInfo), r.variable(filenameVariable)} {
		if v == nil {
			continue
		}
		if value, _ := v.get(layer); value != nil { // One that is damaged counts as absent.
			present++
		}
	}
	return present < 2
}

func (r *Reader) indexNames() (map[string]int, error) {
	layers := make(map[string]int, r.Layers())
	for layer := 1; layer <= r.Layers(); layer++ {
		name, err := r.NameOf(layer)
		if err != nil {
			return nil, err
		}
		layers[name] = layer
	}
	return layers, nil
}

// Lookup implements [h5.Reader].
func (r *Reader) Lookup(name string) (*h5.Dataset, error) {
	layers, err := r.layerOf()
	if err != nil {
		return nil, err
	}
	if layer, found := layers[name]; found {
		return r.At(layer)
	}
	if !strings.HasPrefix(name, schema.FilesGroup+"/") {
		return nil, fs.ErrNotExist
	}
	return r.Reader.Lookup(name)
}

// Walk implements [h5.Reader].
func (r *Reader) Walk(top string, f h5.Filter, visit func(*h5.Dataset, error) error) error {
	for layer := 1; layer <= r.Layers(); layer++ {
		name, err := r.NameOf(layer)
		if err == nil && (!isAtOrBelow(name, top) || !r.passes(layer, name, f)) {
			continue
		}
		d, err := r.At(layer)
		if err != nil {
			d = &h5.Dataset{Name: name}
		}
		if err := visit(d, err); err != nil {
			return err
		}
	}
	top = cmp.Or(top, schema.FilesGroup)
	if !isAtOrBelow(top, schema.FilesGroup) {
		return nil
	}
	return r.Reader.Walk(top, f, visit)
}

func isAtOrBelow(name, top string) bool {
	return top == "" || name == top || strings.HasPrefix(name, top+"/")
}

// passes reports whether f takes a layer. One that cannot be read passes, so that the walk reports it.
func (r *Reader) passes(layer int, name string, f h5.Filter) bool {
	if !f.TakesName(name) {
		return false
	}
	unreadable := false
	get := func(attrName string) any {
		v := r.variable(attrName)
		if v == nil {
			return nil
		}
		value, err := r.valueOf(v, layer)
		unreadable = unreadable || err != nil
		return value
	}
	return f.Attrs == nil || f.Attrs(name, get) || unreadable
}

// At returns a layer, counted from 1.
func (r *Reader) At(layer int) (*h5.Dataset, error) {
	if layer < 1 || layer > r.Layers() {
		return nil, fs.ErrNotExist
	}
	name, err := r.NameOf(layer)
	if err != nil {
		return nil, err
	}
	return r.describe(layer, name)
}

func (r *Reader) describe(layer int, name string) (*h5.Dataset, error) {
	d := &h5.Dataset{Name: name, Layer: layer, Names: 1, Lost: slices.Clip(r.lost), Readable: r.data.Readable, Spec: r.layerSpec()}
	d.Standard = r.data.Standard && d.Chunk != nil
	d.Values = layerValues{cube: r.data.Values, index: layer - 1, chunks: d.ChunkCount()}
	d.Attrs = make([]attr.Attr, 0, len(r.variables))
	for _, v := range r.variables {
		value, err := r.valueOf(v, layer)
		if r.allowsLoss && h5.IsDamage(err) {
			d.Lost = append(d.Lost, v.Name)
		} else if err != nil {
			return nil, err
		}
		if text, isText := value.(string); isText && v.Name == columnsVariable {
			value = strings.Split(text, "\n")
		}
		if value != nil {
			d.Attrs = append(d.Attrs, attr.Attr{Name: v.Name, Value: value})
		}
	}
	return d, nil
}

// layerSpec has chunks only if each chunk of the cube lies within one layer.
func (r *Reader) layerSpec() h5.Spec {
	s := h5.Spec{Type: r.data.Type, Shape: r.data.Shape[1:], Unshuffled: r.data.Unshuffled}
	if r.data.Chunk != nil && r.data.Chunk[0] == 1 {
		s.Chunk = r.data.Chunk[1:]
	}
	return s
}

// layerValues implements [h5.Values] for one layer.
type layerValues struct {
	cube   h5.Values
	index  int // of the layer, from 0
	chunks int // in each layer
}

func (v layerValues) Chunk(buf []byte, k int) ([]byte, error) {
	return v.cube.Chunk(buf, v.index*v.chunks+k)
}

func (v layerValues) Read(start, count []int, dst []byte) error {
	return v.cube.Read(append([]int{v.index}, start...), append([]int{1}, count...), dst)
}

// Dump is asked only of a cube whose type is no number, which nobody here writes.
func (layerValues) Dump(func([]byte)) (bool, error) { return false, nil }
