package rescue

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// describeLayers puts a cube together from the datasets that are no tables, if
// the file has one, and returns its layers.
func (f *File) describeLayers(ctx context.Context, finds []entry, others []other) (layers []entry, err error) {
	if f.Options != nil && f.Options.Layout != schema.Stack {
		return nil, nil
	}
	parts := partsOfCube(finds, others)
	remains, err := cube.Reassemble(parts, f.datasets.remains)
	if err != nil {
		return nil, err
	}
	if remains == nil || f.Options == nil && !remains.HasDimensions() {
		if remains, err = f.guessCube(parts); remains == nil {
			return nil, err
		}
	}
	f.datasets.cube = remains
	f.Layers = remains.Reader
	f.Cube = remains.Layer()
	f.Options = cmp.Or(f.Options, &schema.Options{Layout: schema.Stack})

	const smallestLayer = 16 // Each has a chunk, and a key in the index.
	count := min(int64(remains.Layers()), f.Size/smallestLayer)
	taken := map[string]bool{}
	for layer := 1; layer <= int(count) && ctx.Err() == nil; layer++ {
		d, isNamed, err := remains.At(layer)
		if err != nil {
			return nil, err
		}
		e := f.entryOf(native.Find{Name: d.Name}, d, uint64(layer))
		if !isNamed && e.derived != "" {
			e.Standing = native.Nameless
			e.settleName()
		}
		if taken[e.Name] && !e.lacksNumber {
			e.Name = d.Name
		}
		taken[e.Name] = true
		layers = append(layers, e)
	}
	return layers, ctx.Err()
}

// guessCube is for a cube whose /data has lost its header, and with it the type
// of the values. It tries each until a layer gives the bytes of its source.
func (f *File) guessCube(parts []*h5.Dataset) (*cube.Remains, error) {
	layers := cube.LayersAmong(parts)
	if layers == 0 {
		return nil, nil
	}
	for _, t := range []element.Type{element.Float64, element.Int64, element.Float32, element.Int32} {
		for _, unshuffled := range []bool{false, true} {
			data, err := f.datasets.remains.GuessStack("data", layers, t, unshuffled)
			if err != nil {
				return nil, err
			}
			if data == nil {
				continue
			}
			remains, err := cube.Reassemble(append([]*h5.Dataset{data}, parts...), f.datasets.remains)
			if err != nil || anyPrintsBack(remains) {
				return remains, err
			}
		}
	}
	return nil, nil
}

// anyPrintsBack tries some layers from all over a cube.
func anyPrintsBack(remains *cube.Remains) bool {
	const tries = 16
	var restorer reprint.Restorer
	for layer := remains.Layers(); layer > 0; layer -= 1 + remains.Layers()/tries {
		d, _, err := remains.At(layer)
		if err != nil {
			continue
		}
		e, err := schema.NewEntry(d)
		if err == nil && !isAllZeros(e) && (read.Text{Entries: []*schema.Entry{e}}).Check(&restorer) == nil {
			return true
		}
	}
	return false
}

// isAllZeros reports whether the values of e would be the same in any type.
func isAllZeros(e *schema.Entry) bool {
	all := true
	_, _ = read.Values(e, func(rows []byte) error { // If they cannot be read, they do not print back either.
		all = all && bytes.Count(rows, []byte{0}) == len(rows)
		return nil
	})
	return all
}

// partsOfCube returns the datasets that were or may have been in the root group, the surest first.
// One that cannot be read has only a name, which keeps an earlier version from taking its place.
func partsOfCube(finds []entry, others []other) (parts []*h5.Dataset) {
	others = slices.Clone(others)
	for _, e := range finds {
		if e.Lost && e.Standing == native.Listed {
			others = append(others, other{Find: e.Find})
		}
	}
	slices.SortStableFunc(others, func(a, b other) int { return cmp.Compare(a.Standing, b.Standing) })
	for _, o := range others {
		if strings.Contains(o.Name, "/") {
			continue
		}
		part := h5.Dataset{Name: o.Name}
		if o.dataset != nil {
			part = *o.dataset
		}
		if o.Standing > native.Nameless {
			part.Name = ""
		}
		parts = append(parts, &part)
	}
	return parts
}

// besideLayers returns those entries that count in a file with a cube. What is
// lost of the cube's own datasets shows in its layers.
func (f *File) besideLayers(entries []entry) []entry {
	if !f.datasets.remains.Groups[""] { // The links that the root has lost are those of the cube.
		f.Missing = 0
	}
	return slices.DeleteFunc(entries, func(e entry) bool {
		return e.Name != schema.FilesGroup && !strings.HasPrefix(e.Name, schema.FilesGroup+"/")
	})
}
