package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// The stack layout is the tree transposed: each attribute of a run becomes a
// variable, which is a 1-D dataset over runs.
const (
	cubeData = "data"
	cubeRun  = "run"
	// varName holds the name that each run would have in a tree.
	varName = "source_name"
	// attrVariables, on cubeRun, tells our variables from datasets that others add.
	attrVariables = "variables"
)

var cubeDims = []string{cubeRun, "row", "column"}

// cubeReader is used on the library's thread only.
type cubeReader struct {
	layer     *Cube // nil if the file has no table
	runs      int
	data      libhdf5.Object
	exact     bool
	layout    libhdf5.Layout
	name      *variable
	variables []*variable    // without name
	index     map[string]int // made when first needed
}

func openCube(root libhdf5.Object) (*cubeReader, error) {
	c := &cubeReader{}
	if has, err := root.Has(cubeRun); !has {
		if rest, _ := root.Has(varName); rest && err == nil {
			err = &damage{fmt.Errorf("it lacks /%s", cubeRun)}
		}
		return c, err
	}
	var contents libhdf5.Contents
	var err error
	if c.data, contents, err = openDataset(root, cubeData, 3); err != nil {
		return nil, err
	}
	c.runs, c.exact, c.layer = contents.Shape[0], contents.Exact, &Cube{contents.Type, contents.Shape[1], contents.Shape[2]}
	if c.layout, err = c.data.Layout(); err != nil {
		return nil, err
	}

	list, err := root.AttrOf(cubeRun, attrVariables)
	if err != nil {
		return nil, err
	}
	names, _ := list.([]string)
	for _, name := range names {
		dataset, contents, err := openDataset(root, name, 1)
		if err != nil {
			return nil, err
		}
		t := contents.Type
		if contents.Shape[0] != c.runs || t.Class != element.String && !t.Equal(element.Int64) && !t.Equal(element.Float64) {
			return nil, &damage{fmt.Errorf("/%s does not fit /%s", name, cubeData)}
		}
		if v := (&variable{name: name, dataset: dataset, typ: t, runs: c.runs}); name == varName {
			c.name = v
		} else {
			c.variables = append(c.variables, v)
		}
	}
	if c.name == nil {
		return nil, &damage{fmt.Errorf("it lacks /%s", varName)}
	}
	return c, nil
}

// openDataset leaves the closing to the file.
func openDataset(root libhdf5.Object, name string, rank int) (d libhdf5.Object, c libhdf5.Contents, err error) {
	if d, err = root.Open(name); err == nil {
		c, err = d.Contents()
	}
	if err == nil && len(c.Shape) != rank {
		err = &damage{fmt.Errorf("it has %d dimensions, not %d", len(c.Shape), rank)}
	}
	if err != nil {
		err = fmt.Errorf("/%s: %w", name, err)
	}
	return d, c, err
}

func (c *cubeReader) cursor(f Filter) cursor {
	run := 0
	return func() (*cell, error) {
		for run < c.runs {
			run++
			if takes, err := c.takes(run, f); takes || err != nil {
				return c.open(run)
			}
		}
		return nil, nil
	}
}

func (c *cubeReader) takes(run int, f Filter) (bool, error) {
	name, err := c.nameOf(run)
	takes := err == nil && f.takesName(name) && (f.Attrs == nil || f.Attrs(name, func(attr string) (value any) {
		if i := slices.IndexFunc(c.variables, func(v *variable) bool { return v.name == attr }); i >= 0 && err == nil {
			value, err = c.variables[i].get(run)
		}
		return value
	}))
	return takes, err
}

func (c *cubeReader) nameOf(run int) (string, error) {
	value, err := c.name.get(run)
	if name, ok := value.(string); ok {
		return name, nil
	}
	return fmt.Sprintf("%s[%d]", cubeData, run-1), err
}

func (c *cubeReader) find(name string) (int, error) {
	if c.index == nil {
		index := make(map[string]int, c.runs)
		for run := 1; run <= c.runs; run++ {
			name, err := c.nameOf(run)
			if err != nil {
				return 0, err
			}
			index[name] = run
		}
		c.index = index
	}
	return c.index[name], nil
}

func (c *cubeReader) cell(e *Entry) *cell {
	return &cell{Entry: e, dataset: c.data, exact: c.exact, layout: &c.layout}
}

func (c *cubeReader) open(run int) (*cell, error) {
	name, err := c.nameOf(run)
	opened := c.cell(&Entry{Name: name, run: run})
	if err != nil {
		return opened, err
	}
	attrs, err := c.attrs(run)
	if err != nil {
		return opened, err
	}
	return opened, opened.fill(libhdf5.Contents{Type: c.layer.Type, Exact: c.exact, Shape: []int{c.layer.Rows, c.layer.Cols}}, attrs)
}

func (c *cubeReader) attrs(run int) ([]attr.Attr, error) {
	attrs := make([]attr.Attr, 0, len(c.variables))
	for _, v := range c.variables {
		value, err := v.get(run)
		if err != nil {
			return nil, err
		}
		if text, ok := value.(string); ok && v.name == attrColumns {
			value = strings.Split(text, "\n")
		}
		if value != nil {
			attrs = append(attrs, attr.Attr{Name: v.name, Value: value})
		}
	}
	return attrs, nil
}

// variable reads a dataset over runs, a chunk at a time.
type variable struct {
	name    string
	dataset libhdf5.Object
	typ     element.Type
	runs    int
	first   int // the index of the first value in window
	window  []byte
}

// variableChunk is the number of values in one chunk of a variable.
func variableChunk(t element.Type, runs int) int { return max(1, min(runs, 256<<10/t.Size)) }

// get returns nil where the run has no such value, which NaN or "" stands for.
func (v *variable) get(run int) (any, error) {
	i, size := run-1, v.typ.Size
	if i < v.first || i >= v.first+len(v.window)/size {
		step := variableChunk(v.typ, v.runs)
		v.first = i - i%step
		v.window = resized(v.window, min(step, v.runs-v.first)*size)
		if err := v.dataset.Read(v.typ, []int{v.first}, []int{len(v.window) / size}, v.window); err != nil {
			v.window = v.window[:0]
			return nil, fmt.Errorf("/%s: %w", v.name, err)
		}
	}
	var value any
	switch b := v.window[(i-v.first)*size:][:size]; v.typ.Class {
	case element.Int:
		value = int64(binary.LittleEndian.Uint64(b))
	case element.Float:
		value = math.Float64frombits(binary.LittleEndian.Uint64(b))
	default:
		text, _, _ := bytes.Cut(b, []byte{0})
		value = string(text)
	}
	if isBlank(value) {
		return nil, nil
	}
	return value, nil
}

func isBlank(value any) bool {
	switch v := value.(type) {
	case int64:
		return false
	case float64:
		return math.IsNaN(v)
	}
	return plainText(value) == ""
}
