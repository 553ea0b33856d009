package cube

import (
	"errors"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// variables holds the attributes of all layers until they are written.
type variables struct {
	root  libhdf5.Object
	level int

	list   []*variable // in the order in which they first appeared
	byName map[string]*variable
}

type variable struct {
	name   string
	values []any       // by layer, from 0; nil or beyond the end where a layer has none
	old    *h5.Dataset // as the file has it, or nil
}

func (v *variable) set(layer int, value any) {
	if missing := layer - len(v.values); missing > 0 {
		v.values = append(v.values, make([]any, missing)...)
	}
	v.values[layer-1] = value
}

func (v *variable) get(layer int) any {
	if layer > len(v.values) {
		return nil
	}
	return v.values[layer-1]
}

// named returns the variable of that name, which it adds if need be.
func (vs *variables) named(name string) *variable {
	v := vs.byName[name]
	if v == nil {
		if vs.byName == nil {
			vs.byName = map[string]*variable{}
		}
		v = &variable{name: name}
		vs.byName[name] = v
		vs.list = append(vs.list, v)
	}
	return v
}

// load reads the variables of an existing cube.
func (vs *variables) load(old *Reader) error {
	for _, stored := range append([]*variableReader{old.names}, old.variables...) {
		v := vs.named(stored.Name)
		v.old = stored.Dataset
		for layer := 1; layer <= old.Layers(); layer++ {
			value, err := old.valueOf(stored, layer)
			if err != nil {
				return err
			}
			v.set(layer, value)
		}
	}
	return nil
}

// checkNames refuses a new variable whose name somebody has given to something else.
func (vs *variables) checkNames(attrs []attr.Attr) error {
	for _, a := range attrs {
		if vs.byName[a.Name] != nil {
			continue
		}
		taken, err := vs.root.Has(a.Name)
		if err != nil {
			return err
		}
		if taken {
			return h5.Refusef("the output has an object named %q, which is one of this table's parameters", a.Name)
		}
	}
	return nil
}

func (vs *variables) set(layer int, attrs ...attr.Attr) {
	for _, a := range attrs {
		vs.named(a.Name).set(layer, a.Value)
	}
}

func (vs *variables) clear(layer int) {
	for _, v := range vs.list {
		v.set(layer, nil)
	}
}

func (vs *variables) move(to, from int) {
	for _, v := range vs.list {
		v.set(to, v.get(from))
	}
}

// write stores the values of the first layers, and lists the variables on /run.
func (vs *variables) write(layers int) error {
	var written []string
	for _, v := range vs.list {
		v.set(layers+1, nil) // This pads it to its full length.
		v.values = v.values[:layers]
		hasValue := slices.ContainsFunc(v.values, func(value any) bool { return value != nil })
		if !hasValue && v.old == nil && v.name != nameVariable {
			continue
		}
		if err := vs.writeOne(v); err != nil {
			return fmt.Errorf("/%s: %w", v.name, err)
		}
		written = append(written, v.name)
	}
	run, err := vs.root.Open(runName)
	if err != nil {
		return err
	}
	list := attr.Attr{Name: attrVariables, Value: written}
	return errors.Join(run.Resize([]int{layers}), run.SetAttrs(list), run.Close())
}

// writeOne makes a variable anew, since its type may have to widen.
func (vs *variables) writeOne(v *variable) error {
	t := variableType(v.values)
	var usersAttrs []attr.Attr // such as the units that somebody gave it
	if v.old != nil {
		if v.old.Type.Class == element.String { // It stays text even if no value is left to say so.
			t = textType(v.values)
		}
		usersAttrs = UsersAttrs(v.name, v.old.Attrs)
		if err := errors.Join(vs.root.Detach(v.name, runName), vs.root.Delete(v.name)); err != nil {
			return err
		}
	}
	spec := h5.Spec{Type: t, Shape: []int{len(v.values)}, Chunk: []int{chunkLength(t, v.values)}}
	dataset, err := vs.root.CreateDataset(v.name, libhdf5.Spec{Spec: spec, Level: vs.level, Grows: true})
	if err != nil {
		return err
	}
	return errors.Join(
		dataset.AddAttrs(usersAttrs),
		vs.root.Attach(v.name, runName),
		vs.writeValues(dataset, spec, v.values),
		dataset.Close(),
	)
}

func (vs *variables) writeValues(dataset libhdf5.Object, spec h5.Spec, values []any) error {
	step := spec.Chunk[0]
	encoder := codec.Encoder{Level: vs.level}
	raw := make([]byte, step*spec.Type.Size)
	var chunk []byte
	var padder padder
	for first := 0; first < len(values); first += step {
		if text := schema.CubeText(values[first]); step == 1 && isPadded(len(text), spec.Type.Size) {
			if err := dataset.WriteChunk([]int{first}, padder.encode(text, spec.Type.Size)); err != nil {
				return err
			}
			continue
		}
		clear(raw)
		for i, value := range values[first:min(first+step, len(values))] {
			encodeValue(raw[i*spec.Type.Size:], spec.Type, value)
		}
		chunk = encoder.Encode(chunk[:0], raw, shuffleSize(spec.Type, step))
		if err := dataset.WriteChunk([]int{first}, chunk); err != nil {
			return err
		}
	}
	return nil
}
