package native

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// dataset holds an [h5.Dataset] together with what it points to, so that a
// usual one needs a single allocation.
type dataset struct {
	h5.Dataset
	values       values
	shape, chunk [2]int
}

// previous is what a scanner keeps of the last dataset, since the next is much alike.
type previous struct {
	datatype []byte
	element  element.Type
	attrs    []attr.Attr
}

// handOut completes a dataset for the callers of a reader.
func (d *dataset) handOut(r *reader, name string) *h5.Dataset {
	d.Name = name
	d.values.reader = r
	d.values.name = name
	d.Values = &d.values
	return &d.Dataset
}

// datasetAt describes the dataset at an address.
func (s *scanner) datasetAt(address uint64) (*dataset, error) {
	o, err := s.readObject(address)
	if err != nil {
		return nil, err
	}
	if o.isGroup() {
		return nil, errors.New("it is not a dataset")
	}
	err = s.gatherAttrs(o)
	if s.putsUpWith(err) {
		o.partial = true
	} else if err != nil {
		return nil, err
	}
	return s.describe(o)
}

// describe describes a dataset whose attributes were gathered.
func (s *scanner) describe(o *object) (d *dataset, err error) {
	d = new(dataset)
	d.Address = o.address
	d.Names = o.names
	d.Readable = true
	if err := s.decodeStorage(o, d); err != nil {
		return nil, err
	}
	d.values.file = s.file
	d.values.spec = d.Spec
	depth, err := d.values.indexDepth(s)
	if err != nil && !s.putsUpWith(err) {
		return nil, err
	}

	s.form = binary.LittleEndian.AppendUint32(s.form[:0], o.types)
	s.form = append(s.form, uint8(len(d.Shape)), uint8(depth), uint8(len(o.pipeline)))
	s.form = append(s.form, o.datatype...)
	err = s.decodeAttrs(o, &d.Dataset)
	d.Form = max(1, xxh3.Hash(s.form))
	return d, err
}

// decodeStorage reads the messages that say what the values are, and where.
func (s *scanner) decodeStorage(o *object, d *dataset) (err error) {
	if !o.has(format.DataspaceMessage) || !o.has(format.DatatypeMessage) || !o.has(format.LayoutMessage) {
		return h5.Damagef("an object is neither a group nor a dataset")
	}
	if err := format.CheckFillValue(o.fillValue); err != nil {
		return err
	}
	d.Type, err = s.elementType(o.datatype)
	if err != nil {
		return err
	}
	d.Shape, err = format.DecodeDataspace(d.shape[:], o.dataspace)
	if err != nil {
		return err
	}
	size, ok := format.Dataspace(d.Shape).Bytes(d.Type.Size)
	if !ok {
		return format.Unknown("a dataset of this size")
	}
	layout, err := format.DecodeLayout(d.chunk[:], o.layout)
	if err != nil {
		return err
	}
	d.Chunk = layout.Chunk
	d.values.address = layout.Address

	if d.Chunk == nil {
		if layout.Size != uint64(size) || o.has(format.PipelineMessage) {
			return h5.Damagef("a dataset's layout does not match its shape, type or filters")
		}
		if layout.Address == format.Undefined || s.file.damaged {
			return nil
		}
		return s.file.checkBounds(layout.Address, layout.Size)
	}
	if len(d.Chunk) != len(d.Shape) || layout.ElementSize != d.Type.Size {
		return h5.Damagef("a dataset's chunks do not match its shape or type")
	}
	if !o.has(format.PipelineMessage) {
		return format.Unknown("chunks without filters")
	}
	pipeline, err := format.DecodePipeline(o.pipeline)
	if err != nil {
		return err
	}
	d.Standard = true
	d.Unshuffled = pipeline.Shuffle == 0
	if !d.Unshuffled && int(pipeline.Shuffle) != d.Type.Size {
		return h5.Damagef("a dataset's shuffle filter does not match its type")
	}
	return nil
}

func (s *scanner) elementType(encoded []byte) (element.Type, error) {
	if len(encoded) > 0 && bytes.Equal(encoded, s.previous.datatype) {
		return s.previous.element, nil
	}
	t, err := format.DecodeDatatype(encoded)
	if err != nil {
		return element.Type{}, err
	}
	e, exact := t.Element()
	if !exact {
		return e, format.Unknown("elements that must be converted")
	}
	s.previous.datatype = encoded
	s.previous.element = e
	return e, nil
}
