package cube

import (
	"cmp"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// AllowLoss lets a layer do without the values that lie in damaged chunks of
// the variables, and name them in its Lost. It must come before any reading.
// Without it such a layer is an error, so that nothing copies it unawares.
func (r *Reader) AllowLoss() { r.allowsLoss = true }

// Check calls report for each fault in the datasets that the cube is made of, or
// that lie beside it, which reading its layers would not show. That includes the loss
// of checksums, without which a layer must not be read by way of a damaged index.
func (r *Reader) Check(report func(name string, err error)) {
	isOutsideFiles := func(name string) bool { return !isAtOrBelow(name, schema.FilesGroup) }
	var own []*h5.Dataset
	names := map[uint64]string{} // by address
	isWhole := true
	_ = r.Reader.Walk("", h5.Filter{Name: isOutsideFiles}, func(d *h5.Dataset, err error) error { // It fails only if this does.
		switch {
		case err == nil:
			if r.Owns(d.Name) {
				own = append(own, d)
			}
			if names[d.Address] == "" || IsDimension(d.Name) { // It may have several names.
				names[d.Address] = d.Name
			}
		case isOutsideFiles(d.Name):
			isWhole = false
			report("/"+strings.TrimPrefix(d.Name, "/"), err)
		}
		return nil
	})
	for _, d := range own {
		if isWhole && !r.hasRightScales(d, names) {
			report("/"+d.Name, h5.Damagef("its list of dimensions leads astray"))
		}
	}
	if err := r.checkSums(); err != nil {
		report("", err)
	}
}

// checkSums fails if the layers are allowed to do without their checksums, and some have to.
func (r *Reader) checkSums() error {
	sums := r.variable(schema.AttrInfo)
	if sums == nil || !r.allowsLoss {
		return nil
	}
	for layer := 1; layer <= r.Layers(); layer++ {
		if _, err := r.valueOf(sums, layer); err != nil {
			return err
		}
	}
	return nil
}

// hasRightScales checks the addresses by which a dataset of the cube names its
// dimensions. They lie among the strings, which have no checksum. Somebody may
// have put a dataset of their own in the place of ours.
func (r *Reader) hasRightScales(d *h5.Dataset, names map[uint64]string) bool {
	for i, scales := range d.Scales[:min(len(d.Scales), len(dimensions))] {
		if len(scales) == 0 {
			continue
		}
		name, exists := names[scales[0]]
		if !exists || name != dimensions[i] && r.Owns(name) {
			return false
		}
	}
	return true
}

// Remains is what a search through a damaged file has found of a cube.
type Remains struct {
	*Reader
	// guessed has the values of /data with the chunks that its index has lost. Since those
	// may be anybody's, it serves only the layers that have a checksum to tell.
	guessed h5.Values
}

// A ChunkFinder looks for the chunks that the index of a dataset has lost.
type ChunkFinder interface {
	// MendStack gives the dataset those that are certainly its own.
	MendStack(*h5.Dataset) error
	// GuessChunks returns its values with those that may be.
	GuessChunks(*h5.Dataset) (h5.Values, error)
}

// Reassemble makes a cube of these datasets, which come with the surest first
// and have the name "" if that is lost. It returns nil if none holds the layers.
func Reassemble(found []*h5.Dataset, finder ChunkFinder) (*Remains, error) {
	run := firstThat(found, func(d *h5.Dataset) bool { return attr.Get(d.Attrs, attrVariables) != nil || d.Name == runName })
	run = cmp.Or(run, new(h5.Dataset))
	r := &Reader{allowsLoss: true}
	r.data = firstThat(found, func(d *h5.Dataset) bool {
		mayBeData := len(run.Serves) == 0 && hasDimensions(d) || len(run.Serves) > 0 && run.Serves[0] == d.Address
		return len(d.Shape) == 3 && (d.Name == dataName || d.Name == "" && mayBeData)
	})
	if r.data == nil {
		return nil, nil
	}
	r.findVariables(run, found)
	if err := finder.MendStack(r.data); err != nil || r.variable(schema.AttrInfo) == nil {
		return &Remains{Reader: r}, err
	}
	guessed, err := finder.GuessChunks(r.data)
	return &Remains{r, guessed}, err
}

// findVariables takes the variables from among the datasets that were found, and notes those that are lost.
func (r *Reader) findVariables(run *h5.Dataset, found []*h5.Dataset) {
	// Nothing but the checksums in its chunks vouches for a variable.
	isUsable := func(d *h5.Dataset) bool { return d != nil && d.Standard && r.fits(d) }
	names, isListed := attr.Get(run.Attrs, attrVariables).([]string)
	if !isListed {
		r.lost = append(r.lost, h5.OtherAttrs)
		for _, d := range found {
			if d.Name != "" && !IsDimension(d.Name) && isUsable(d) && !slices.Contains(names, d.Name) {
				names = append(names, d.Name)
			}
		}
	}
	for i, name := range names {
		d := firstThat(found, func(d *h5.Dataset) bool { return d.Name == name })
		// /run serves /data, and then the variables in the order of its list, so it tells which
		// is which without their links. If a link disagrees, either may lead to an earlier version.
		if isListed && len(run.Serves) == 1+len(names) {
			address := run.Serves[1+i]
			if d == nil {
				d = firstThat(found, func(d *h5.Dataset) bool { return d.Address == address })
			} else if d.Address != address {
				d = nil
			}
		}
		if !isUsable(d) {
			r.lost = append(r.lost, name)
			continue
		}
		named := *d
		// The list has no checksum, and a link has. But the link may be that of an earlier version of another variable.
		if d.Name == "" || slices.Contains(names, d.Name) {
			named.Name = name
		}
		r.add(newVariableReader(&named, true))
	}
}

func firstThat(datasets []*h5.Dataset, is func(*h5.Dataset) bool) *h5.Dataset {
	if i := slices.IndexFunc(datasets, is); i >= 0 {
		return datasets[i]
	}
	return nil
}

// At returns a layer, counted from 1, and whether it still has its name.
func (r *Remains) At(layer int) (d *h5.Dataset, isNamed bool, err error) {
	name := placeName(layer)
	if r.names != nil {
		name, err = r.NameOf(layer)
	}
	if err != nil && !h5.IsDamage(err) {
		return nil, false, err
	}
	isNamed = r.names != nil && err == nil
	d, err = r.describe(layer, name)
	if err == nil && attr.Text(d.Attrs, schema.AttrInfo) != "" {
		d.Values = layerValues{cube: r.guessed, index: layer - 1, chunks: d.ChunkCount()}
	}
	return d, isNamed, err
}

// LayersAmong returns the length of the variable that has the layers' checksums, or 0 if it is not among the datasets.
func LayersAmong(found []*h5.Dataset) int {
	if d := firstThat(found, func(d *h5.Dataset) bool { return d.Name == schema.AttrInfo && len(d.Shape) == 1 }); d != nil {
		return d.Shape[0]
	}
	return 0
}

// HasDimensions reports whether the layers' dataset names its dimensions, as that of every cube does.
func (r *Remains) HasDimensions() bool { return hasDimensions(r.data) }

func hasDimensions(d *h5.Dataset) bool {
	return attr.Get(d.Attrs, libhdf5.AttrScales) != nil || len(d.Lost) > 0
}
