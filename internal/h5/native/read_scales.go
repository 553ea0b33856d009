package native

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// The attributes by which datasets and their dimension scales refer to each other.
const (
	attrScales = "DIMENSION_LIST"
	attrServes = "REFERENCE_LIST"
)

// readScales fills d.Scales or d.Serves from the attribute that r has just read.
func (r *valueReader) readScales(d *h5.Dataset, a *format.Attribute) error {
	t, err := attrType(a.Datatype)
	if err != nil {
		return err
	}
	size, _ := r.shape.Bytes(t.Size) // Reading it has shown that it fits.
	for value := range slices.Chunk(a.Data[:size], t.Size) {
		switch {
		case t.StartsWithReference():
			d.Serves = append(d.Serves, binary.LittleEndian.Uint64(value))
		case t.IsReferenceList():
			scales, err := r.references(format.DecodeHeapString(value))
			if err != nil {
				return err
			}
			d.Scales = append(d.Scales, scales)
		}
	}
	return nil
}

// references returns a list that lies in the global heap.
func (r *valueReader) references(place format.HeapString) (addresses []uint64, err error) {
	if place.Length > math.MaxUint32/format.ReferenceSize {
		return nil, h5.Damagef("a dimension has an impossible number of scales")
	}
	place.Length *= format.ReferenceSize
	list, err := r.globalObject(place)
	for reference := range slices.Chunk(list, format.ReferenceSize) {
		addresses = append(addresses, binary.LittleEndian.Uint64(reference))
	}
	return addresses, err
}
