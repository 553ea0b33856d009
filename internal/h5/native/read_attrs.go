package native

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// attrsAt returns the attributes of the object at an address.
func (s *scanner) attrsAt(address uint64) ([]attr.Attr, error) {
	o, err := s.readObject(address)
	if err != nil {
		return nil, err
	}
	if err := s.gatherAttrs(o); err != nil {
		return nil, err
	}
	var holder h5.Dataset
	err = s.decodeAttrs(o, &holder)
	return holder.Attrs, err
}

// gatherAttrs completes o.attributes, by fetching those that are not in the header.
func (s *scanner) gatherAttrs(o *object) error {
	if !o.has(format.AttributeInfoMessage) {
		if len(o.attributes) > 0 {
			return h5.Damagef("an object has attributes but no attribute info message")
		}
		return nil
	}
	info, err := format.DecodeAttributeInfo(o.attributeInfo)
	if err != nil || info.Heap == format.Undefined {
		return err
	}
	h, err := s.openHeap(info.Heap, format.AttributeHeap)
	if err != nil {
		return err
	}
	byName, err := s.openTree(info.NameIndex, format.AttributeNames)
	if err != nil {
		return err
	}
	if len(o.attributes) > 0 || byName.Root.Total != h.count() {
		return h5.Damagef("an object's heap and index disagree about the number of its attributes")
	}

	var lastHash uint64
	var lastName []byte
	room := s.file.end
	return s.eachRecord(byName, func(b []byte) error {
		record := format.DecodeIndexRecord(b, format.AttributeNames)
		message, err := s.heapObject(h, record.ID)
		if err != nil {
			return err
		}
		var a format.Attribute
		if err := a.Decode(message); err != nil {
			return err
		}
		inOrder := cmp.Or(cmp.Compare(lastHash, record.Key), bytes.Compare(lastName, a.Name)) < 0
		if !inOrder || uint64(format.Checksum(a.Name)) != record.Key || uint64(len(message)) > room {
			return h5.Damagef("an object's index by name does not match its attributes")
		}
		room -= uint64(len(message))
		// A copy does not keep the whole block from being freed.
		o.attributes = append(o.attributes, bytes.Clone(message))
		lastHash = record.Key
		lastName = a.Name
		return nil
	})
}

// decodeAttrs gives d the attributes that were gathered, and adds their types to s.form.
func (s *scanner) decodeAttrs(o *object, d *h5.Dataset) error {
	d.Attrs = make([]attr.Attr, 0, len(o.attributes))
	if o.partial {
		d.Lost = append(d.Lost, h5.OtherAttrs)
	}
	values := valueReader{scanner: s, room: s.file.end}
	for _, message := range o.attributes {
		var a format.Attribute
		err := a.Decode(message)
		if err == nil {
			err = values.addTo(d, &a)
		}
		if s.putsUpWith(err) {
			d.Lost = append(d.Lost, cmp.Or(string(a.Name), h5.OtherAttrs))
		} else if err != nil {
			return err
		}
	}
	if name, found := repeatedName(d.Attrs); found {
		return h5.Damagef("an object has two attributes named %q", name)
	}
	s.previous.attrs = append(s.previous.attrs[:0], d.Attrs...)
	return nil
}

// addTo appends an attribute to those of d.
func (r *valueReader) addTo(d *h5.Dataset, a *format.Attribute) (err error) {
	// The dataset before nearly always has the same names, and some of the same strings.
	var next attr.Attr
	if i := len(d.Attrs); i < len(r.previous.attrs) {
		next = r.previous.attrs[i]
	}
	if string(a.Name) != next.Name {
		next.Name = string(a.Name)
	}
	next.Value, err = r.read(a, next.Value)
	if err != nil {
		return err
	}
	if next.Name == attrScales || next.Name == attrServes {
		if err := r.readScales(d, a); err != nil {
			return err
		}
	}
	d.Attrs = append(d.Attrs, next)
	r.form = append(r.form, a.Datatype...)
	r.form = append(r.form, uint8(len(r.shape)))
	return nil
}

// attrValue returns the value of one of the attributes that were gathered, or nil.
func (s *scanner) attrValue(o *object, name string) (any, error) {
	for _, message := range o.attributes {
		var a format.Attribute
		if err := a.Decode(message); err != nil {
			return nil, err
		}
		if string(a.Name) == name {
			values := valueReader{scanner: s, room: s.file.end}
			return values.read(&a, nil)
		}
	}
	return nil, nil
}

// valueReader reads the values of one object's attributes.
type valueReader struct {
	*scanner
	// room is how many more bytes of strings there can be. No two share their
	// bytes, so a small file cannot make a large value.
	room uint64
}

// read returns the value of a. It returns likely itself if that is an equal string.
func (r *valueReader) read(a *format.Attribute, likely any) (value any, err error) {
	r.shape, err = format.DecodeDataspace(r.shape, a.Dataspace)
	if err != nil {
		return nil, err
	}
	t, err := attrType(a.Datatype)
	if err != nil {
		return nil, err
	}
	size, ok := r.shape.Bytes(t.Size)
	if !ok || size > len(a.Data) {
		return nil, h5.Damagef("the attribute %q is cut short", a.Name)
	}
	data := a.Data[:size]
	isScalar := len(r.shape) == 0

	switch {
	case t.IsText() && isScalar:
		text, err := r.text(data)
		if same, is := likely.(string); is && same == string(text) {
			return likely, err
		}
		return string(text), err
	case t.IsText() && len(r.shape) == 1:
		return r.texts(data)
	case t.Refers:
		return attr.Opaque{}, nil
	case isScalar && !r.verbatim:
		value, err = scalarValue(t, data)
		if value != nil || err != nil {
			return value, err
		}
	}
	var sides []byte
	for _, side := range r.shape {
		sides = binary.LittleEndian.AppendUint64(sides, uint64(side))
	}
	return attr.Opaque{Type: opaquePrefix + string(t.Encoding), Shape: string(sides), Data: string(data)}, nil
}

// usualAttrTypes are decoded once, for nearly every attribute has one of them.
var usualAttrTypes = func() (types [3]format.Datatype) {
	for i, encoded := range [][]byte{format.TextType, format.Int64Type, format.Float64Type} {
		types[i], _ = format.DecodeDatatype(encoded)
	}
	return types
}()

func attrType(encoded []byte) (*format.Datatype, error) {
	for i := range usualAttrTypes {
		if bytes.Equal(encoded, usualAttrTypes[i].Encoding) {
			return &usualAttrTypes[i], nil
		}
	}
	t, err := format.DecodeDatatype(encoded)
	return &t, err
}

// scalarValue returns an int64, a float64 or a string, or nil for a value that none of them can hold.
func scalarValue(t *format.Datatype, data []byte) (any, error) {
	const wordSize = 8
	if t.Class == format.String {
		if text := bytes.TrimRight(data, "\x00"); bytes.IndexByte(text, 0) < 0 {
			return string(text), nil
		}
	}
	if t.Class != format.FixedPoint && t.Class != format.FloatingPoint || t.Size > wordSize {
		return nil, nil
	}
	e, exact := t.Element()
	if !exact {
		return nil, format.Unknown("a number that must be converted")
	}
	var padded [wordSize]byte
	copy(padded[:], data)
	word := binary.LittleEndian.Uint64(padded[:])
	switch {
	case e.Class == element.Int:
		unused := 8 * (wordSize - e.Size)
		return int64(word) << unused >> unused, nil
	case e.Class == element.Uint && e.Size < wordSize:
		return int64(word), nil
	case e.Class == element.Float && e.Size < wordSize:
		return float64(math.Float32frombits(uint32(word))), nil
	case e.Class == element.Float:
		return math.Float64frombits(word), nil
	}
	return nil, nil
}

func (r *valueReader) texts(data []byte) ([]string, error) {
	list := make([]string, len(data)/format.HeapStringSize)
	for i := range list {
		text, err := r.text(data[i*format.HeapStringSize:])
		if err != nil {
			return nil, err
		}
		list[i] = string(text)
	}
	return list, nil
}

// text returns the string that data starts with.
func (r *valueReader) text(data []byte) ([]byte, error) {
	text, err := r.globalObject(format.DecodeHeapString(data))
	// libhdf5 stores a string up to its first NUL, and would silently stop at this one.
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, h5.Damagef("a string in the global heap holds a zero byte")
	}
	return text, err
}

// globalObject returns the bytes at a place in the global heap.
func (r *valueReader) globalObject(place format.HeapString) ([]byte, error) {
	if place.Block == 0 {
		return nil, nil
	}
	if uint64(place.Length) > r.room {
		return nil, h5.Damagef("the strings of an object are larger than the file")
	}
	r.room -= uint64(place.Length)
	if r.file.damaged {
		return r.findString(place)
	}
	block, err := r.globalBlock(place.Block)
	if err != nil {
		return nil, err
	}
	return block.Text(place)
}

func (s *scanner) globalBlock(address uint64) (*format.GlobalBlock, error) {
	if block, found := s.globalBlocks.get(address); found {
		return block, nil
	}
	prefix, err := s.read(address, format.GlobalPrefixSize)
	if err != nil {
		return nil, err
	}
	size, err := format.GlobalBlockSize(prefix)
	if err != nil {
		return nil, err
	}
	b, err := s.read(address, size)
	if err != nil {
		return nil, err
	}
	block, err := format.DecodeGlobalBlock(b)
	if err == nil {
		s.globalBlocks.put(address, block, block.Memory())
	}
	return block, err
}
