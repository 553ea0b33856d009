package cube

import (
	"fmt"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Apply makes those changes that are about layers, and returns the others. Only Finish may follow.
func (b *Builder) Apply(c h5.Changes) (others h5.Changes, err error) {
	others = h5.Changes{Linked: c.Linked, Unlinked: c.Unlinked}
	vacant := map[string]int{} // the layers that are removed, by name
	for _, name := range c.Removed {
		if layer, isLayer := b.layerOf[name]; isLayer {
			vacant[name] = layer
		} else {
			others.Removed = append(others.Removed, name)
		}
	}
	for _, r := range c.Renamed {
		if _, isLayer := b.layerOf[r.From]; !isLayer {
			others.Renamed = append(others.Renamed, r)
		} else if err := b.rename(r, vacant); err != nil {
			return others, err
		}
	}
	for _, a := range c.Amended {
		layer, isLayer := b.layerOf[a.Name]
		if !isLayer {
			others.Amended = append(others.Amended, a)
			continue
		}
		if err := b.variables.checkNames(a.Attrs); err != nil {
			return others, fmt.Errorf("%s: %w", a.Name, err)
		}
		b.variables.set(layer, a.Attrs...)
	}
	if len(vacant) == 0 {
		return others, nil
	}
	for _, layer := range vacant {
		b.dropped[layer] = true
	}
	return others, b.checkNothingLinesUp()
}

// rename also moves the layer to the place of the one that it replaces, so that all others keep theirs.
func (b *Builder) rename(r h5.Rename, vacant map[string]int) error {
	layer := b.layerOf[r.From]
	b.variables.set(layer, attr.Attr{Name: nameVariable, Value: r.To})
	place, hasPlace := vacant[r.Replaces]
	if !hasPlace {
		return nil
	}
	delete(vacant, r.Replaces)
	b.dropped[layer] = true
	return b.move(place, layer)
}

// checkNothingLinesUp fails if somebody's dataset has a value for each old layer, since those are about to move.
func (b *Builder) checkNothingLinesUp() error {
	isUsers := func(name string) bool {
		return name != dataName && !IsDimension(name) && b.variables.byName[name] == nil && !strings.HasPrefix(name, schema.FilesGroup+"/")
	}
	return libhdf5.ReaderOf(b.file).Walk("", h5.Filter{Name: isUsers}, func(d *h5.Dataset, err error) error {
		if err == nil && len(d.Shape) > 0 && d.Shape[0] == b.oldLayers && !strings.HasPrefix(d.Name, h5.StandInPrefix) {
			return fmt.Errorf("%q seems to have a value for each run, and a source with fewer tables would move the runs (h5py can take it out)", d.Name)
		}
		return err
	})
}
