package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// cubeWriter appends layers to the cube. It keeps the variables in memory and
// writes them last, when their types and lengths are known.
type cubeWriter struct {
	root  libhdf5.Object
	level int
	layer *Cube // nil until the first
	data  libhdf5.Object
	room  int // the cube's extent, which is ahead of runs

	runs    int
	dropped map[int]bool
	names   []string                // of the variables, in order
	values  map[string][]any        // by run, from 0; nil or absent if the run has none
	old     map[string]element.Type // the variables that the file has
	buf     []byte
}

func newCubeWriter(root libhdf5.Object, level int) (*cubeWriter, error) {
	w := &cubeWriter{root: root, level: level, dropped: map[int]bool{}, values: map[string][]any{}, old: map[string]element.Type{}}
	return w, libhdf5.Do(func() error {
		r, err := openCube(root)
		if err != nil || r.layer == nil {
			return err
		}
		w.layer, w.data, w.runs, w.room = r.layer, r.data, r.runs, r.runs
		if !r.cell(w.entry(1, &Source{})).direct() {
			return &damage{errors.New("its cube has been rewritten with other chunks or filters; merge it into a new file first")}
		}
		for _, v := range append([]*variable{r.name}, r.variables...) {
			values := make([]any, r.runs)
			for i := range values {
				if values[i], err = v.get(i + 1); err != nil {
					return err
				}
			}
			w.names, w.values[v.name], w.old[v.name] = append(w.names, v.name), values, v.typ
			if err := v.dataset.Close(); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *cubeWriter) entry(run int, s *Source) *Entry {
	return &Entry{Type: w.layer.Type, Rows: w.layer.Rows, Cols: w.layer.Cols, Source: s, run: run}
}

// nameForCube makes the parameters of t fit to be variables.
func nameForCube(t *Table) error {
	fit := make([]attr.Attr, 0, len(t.Params))
	for _, a := range t.Params {
		_, isList := a.Value.([]string)
		a.Name = params.CubeName(a.Name)
		reserved := a.Name == "." || a.Name == varName || a.Name == FilesGroup || a.Name == attrColumns ||
			t.textField(a.Name, new(string), new(string)) != nil
		switch {
		case isBlank(a.Value):
		case isList || isOpaque(a.Value) || reserved || strings.Contains(a.Name, "/") || attr.Get(fit, a.Name) != nil:
			return refuse("a cube has no place for its attribute %q; use --layout tree", a.Name)
		default:
			fit = append(fit, a)
		}
	}
	if t.Params = fit; isBlank(t.Columns) {
		t.Columns = nil
	}
	return nil
}

// hasRoomFor refuses a new variable whose name somebody has given to something else.
func (w *cubeWriter) hasRoomFor(attrs []attr.Attr) error {
	for _, a := range attrs {
		if _, known := w.values[a.Name]; known {
			continue
		}
		if taken, err := w.root.Has(a.Name); err != nil {
			return err
		} else if taken {
			return refuse("the output has an object named %q, which is one of this table's parameters", a.Name)
		}
	}
	return nil
}

func (w *cubeWriter) put(t *Table, attrs []attr.Attr, writeChunks chunkWriter) error {
	if err := w.hasRoomFor(attrs); err != nil {
		return err
	}
	t.run = w.runs + 1
	if w.layer == nil {
		if err := w.create(t); err != nil {
			return err
		}
	}
	if w.runs++; w.runs > w.room {
		if err := w.resize(2 * w.runs); err != nil {
			return err
		}
	}
	w.set(t.run, []attr.Attr{{Name: varName, Value: t.Name}})
	w.set(t.run, attrs)
	return writeChunks(w.data, t)
}

func (w *cubeWriter) create(t *Table) (err error) {
	w.layer = &Cube{t.Type, t.Rows, t.Cols}
	shape := []int{0, t.Rows, t.Cols}
	w.data, err = w.root.CreateDataset(cubeData, libhdf5.Spec{Type: t.Type, Shape: shape, Chunk: t.chunkShape(), Level: w.level, Grows: true})
	// The datasets for the dimensions are never written, and so take no room.
	for i := 0; i < len(shape) && err == nil; i++ {
		spec := libhdf5.Spec{Type: element.Float32, Shape: shape[i : i+1]}
		if cubeDims[i] == cubeRun {
			spec.Chunk, spec.Grows = []int{1024}, true
		}
		var dim libhdf5.Object
		if dim, err = w.root.CreateDataset(cubeDims[i], spec); err == nil {
			err = errors.Join(dim.MakeScale(shape[i]), dim.Close())
		}
	}
	if err != nil {
		return err
	}
	return w.root.Attach(cubeData, cubeDims...)
}

func (w *cubeWriter) resize(runs int) error {
	w.room = runs
	return w.data.Resize([]int{runs, w.layer.Rows, w.layer.Cols})
}

func (w *cubeWriter) set(run int, attrs []attr.Attr) {
	for _, a := range attrs {
		values, known := w.values[a.Name]
		if !known {
			w.names = append(w.names, a.Name)
		}
		values = append(values, make([]any, max(0, run-len(values)))...)
		values[run-1], w.values[a.Name] = a.Value, values
	}
}

func (w *cubeWriter) drop(run int) { w.dropped[run] = true }

// replace puts a later run in the place of an earlier one.
func (w *cubeWriter) replace(earlier, later int) error {
	w.drop(later)
	return w.move(earlier, later)
}

func (w *cubeWriter) move(to, from int) (err error) {
	for _, values := range w.values {
		if from <= len(values) {
			values[to-1], values[from-1] = values[from-1], nil
		} else if to <= len(values) {
			values[to-1] = nil
		}
	}
	source, target := cell{Entry: w.entry(from, nil), dataset: w.data}, w.entry(to, nil)
	for k := 0; k < target.chunks() && err == nil; k++ {
		if w.buf, err = source.chunk(w.buf[:0], k); err == nil {
			err = w.data.WriteChunk(target.chunkOffset(k), w.buf)
		}
	}
	return err
}

// complete closes the gaps that dropped runs left, and writes the variables.
func (w *cubeWriter) complete() error {
	if w.layer == nil {
		return nil
	}
	runs := 0
	for run := 1; run <= w.runs; run++ {
		if w.dropped[run] {
			continue
		}
		if runs++; runs != run {
			if err := w.move(runs, run); err != nil {
				return err
			}
		}
	}
	if err := w.resize(runs); err != nil {
		return err
	}

	var written []string
	for _, name := range w.names {
		values := append(w.values[name], make([]any, max(0, runs-len(w.values[name])))...)[:runs]
		if _, old := w.old[name]; name != varName && !old && !slices.ContainsFunc(values, func(v any) bool { return v != nil }) {
			continue
		}
		if err := w.writeVariable(name, values); err != nil {
			return fmt.Errorf("/%s: %w", name, err)
		}
		written = append(written, name)
	}
	run, err := w.root.Open(cubeRun)
	if err != nil {
		return err
	}
	return errors.Join(run.Resize([]int{runs}), run.SetAttrs(attr.Attr{Name: attrVariables, Value: written}), run.Close())
}

func (w *cubeWriter) writeVariable(name string, values []any) error {
	var kept []attr.Attr // such as the units that somebody gave it
	t := variableType(values)
	if was, ok := w.old[name]; ok {
		if was.Class == element.String && t.Class != element.String { // no value is left to say so
			t = textType(values)
		}
		old, err := w.root.Open(name)
		if err != nil {
			return err
		}
		kept, err = old.Attrs()
		if err := errors.Join(err, old.Close(), w.root.Detach(name, cubeRun), w.root.Delete(name)); err != nil {
			return err
		}
	}
	step := variableChunk(t, len(values))
	dataset, err := w.root.CreateDataset(name, libhdf5.Spec{Type: t, Shape: []int{len(values)}, Chunk: []int{step}, Level: w.level, Grows: true})
	if err != nil {
		return err
	}
	err = errors.Join(dataset.AddAttrs(usersAttrs(name, kept)), w.root.Attach(name, cubeRun))
	encoder, raw := codec.Encoder{Level: w.level}, make([]byte, step*t.Size)
	for first := 0; first < len(values) && err == nil; first += step {
		clear(raw)
		for i, v := range values[first:min(first+step, len(values))] {
			putValue(raw[i*t.Size:], t, v)
		}
		w.buf = encoder.Encode(w.buf[:0], raw, t.Size)
		err = dataset.WriteChunk(libhdf5.Offset{first}, w.buf)
	}
	return errors.Join(err, dataset.Close())
}

// usersAttrs drops our own from the attributes of one of the cube's datasets.
func usersAttrs(name string, attrs []attr.Attr) []attr.Attr {
	return slices.DeleteFunc(attrs, func(a attr.Attr) bool {
		return a.Name == libhdf5.AttrScales || name == cubeRun && a.Name == attrVariables ||
			slices.Contains(cubeDims, name) && slices.Contains(libhdf5.ScaleAttrs, a.Name)
	})
}

// variableType returns the first of int64, float64 and string that holds all
// values unchanged. Integers have no way to say that a value is absent.
func variableType(values []any) element.Type {
	integers, floats := true, true
	for _, v := range values {
		switch v := v.(type) {
		case int64:
			floats = floats && attr.Equal(v, float64(v))
		case nil, float64:
			integers = false
		default:
			integers, floats = false, false
		}
	}
	switch {
	case integers && len(values) > 0:
		return element.Int64
	case floats:
		return element.Float64
	}
	return textType(values)
}

func textType(values []any) element.Type {
	t := element.Type{Class: element.String, Size: 1}
	for _, v := range values {
		t.Size = max(t.Size, len(plainText(v)))
	}
	return t
}

func putValue(dst []byte, t element.Type, v any) {
	integer, isInteger := v.(int64)
	float, isFloat := v.(float64)
	switch {
	case t.Class == element.String:
		copy(dst, plainText(v))
		return
	case t.Class == element.Int:
		binary.LittleEndian.PutUint64(dst, uint64(integer))
		return
	case isInteger:
		float = float64(integer)
	case !isFloat:
		float = math.NaN()
	}
	binary.LittleEndian.PutUint64(dst, math.Float64bits(float))
}
