package rescue

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// describeLayers puts a cube together from the datasets that are no tables, if
// the file has one, and returns its layers.
func (f *File) describeLayers(ctx context.Context, others []other) (layers []entry, err error) {
	if f.Options != nil && f.Options.Layout != schema.Stack {
		return nil, nil
	}
	remains := cube.Reassemble(partsOfCube(others))
	if remains == nil || f.Options == nil && !remains.HasDimensions() {
		return nil, nil
	}
	f.datasets.cube = remains
	f.Layers = remains.Reader
	f.Cube = remains.Layer()
	f.Options = cmp.Or(f.Options, &schema.Options{Layout: schema.Stack})

	// Each layer has a chunk, so a number beyond this is not that of a cube of ours.
	count := min(int64(remains.Layers()), f.Size)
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

// partsOfCube returns the datasets that were or may have been in the root group, the surest first.
func partsOfCube(others []other) (parts []*h5.Dataset) {
	others = slices.Clone(others)
	slices.SortStableFunc(others, func(a, b other) int { return cmp.Compare(a.Standing, b.Standing) })
	for _, o := range others {
		if o.dataset == nil || strings.Contains(o.Name, "/") {
			continue
		}
		part := *o.dataset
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
	f.Unknown = f.Unknown || f.Layers == nil
	return slices.DeleteFunc(entries, func(e entry) bool {
		return e.Name != schema.FilesGroup && !strings.HasPrefix(e.Name, schema.FilesGroup+"/")
	})
}
