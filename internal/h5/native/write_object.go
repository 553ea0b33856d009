package native

import (
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Attributes stay in the header up to this number, since the alternative costs 2 kB an object.
const (
	maxCompactAttrs = 100
	minDenseAttrs   = 90
)

// objectWriter writes the headers of datasets and groups, each after all that it points to.
type objectWriter struct {
	out     *output
	level   uint32
	strings stringWriter

	// The rest is memory that each object reuses.
	messages format.Messages
	attrs    attrEncoder
	chunks   chunkIndexWriter
}

// writeDataset returns the address of the header. The strings must be written already.
func (w *objectWriter) writeDataset(d *pending) uint64 {
	chunked := len(d.chunk) > 0
	layout := format.Layout{Address: format.Undefined, Chunk: d.chunk, ElementSize: d.elementSize}
	switch {
	case len(d.pieces) > 0 && chunked:
		layout.Address = w.chunks.write(w.out, d)
	case len(d.pieces) > 0:
		layout.Address = d.pieces[0].address
	}
	size, _ := format.Dataspace(d.shape).Bytes(d.elementSize) // checkGeometry has seen that it fits.
	layout.Size = uint64(size)

	w.messages = w.messages[:0]
	w.messages.Add(format.DataspaceMessage, format.Dataspace(d.shape).Append)
	w.messages.Add(format.DatatypeMessage, func(b []byte) []byte { return append(b, d.datatype...) })
	w.messages.Add(format.FillValueMessage, format.FillValue{Chunked: chunked}.Append)
	if chunked {
		pipeline := format.Pipeline{Level: w.level}
		if !d.unshuffled {
			pipeline.Shuffle = uint32(d.elementSize)
		}
		w.messages.Add(format.PipelineMessage, pipeline.Append)
	}
	w.messages.Add(format.LayoutMessage, layout.Append)
	return w.finishHeader(d.attrs)
}

// writeGroup returns the address of the header of a group with count links.
func (w *objectWriter) writeGroup(count int, link func(i int) format.Link, attrs []attr.Attr) uint64 {
	links := messageList{
		count: count,
		name:  func(i int) []byte { return link(i).Name },
		append: func(b []byte, i int) []byte {
			l := link(i)
			return l.Append(b)
		},
	}
	info := format.LinkInfo{
		NextOrder: uint64(count),
		Heap:      format.Undefined, NameIndex: format.Undefined, OrderIndex: format.Undefined,
	}
	compact := count <= format.MaxCompactLinks
	for i := 0; i < count && compact; i++ {
		w.messages = links.append(w.messages[:0], i)
		compact = len(w.messages) <= format.MaxMessageSize
	}
	if !compact {
		var ids []format.HeapID
		info.Heap, ids = writeFractalHeap(w.out, format.LinkHeap, links)
		info.NameIndex = writeNameIndex(w.out, format.LinkNames, links, ids)
		info.OrderIndex = writeOrderIndex(w.out, ids)
	}

	w.messages = w.messages[:0]
	w.messages.Add(format.LinkInfoMessage, info.Append)
	w.messages.Add(format.GroupInfoMessage, format.AppendGroupInfo)
	for i := 0; i < count && compact; i++ {
		w.messages.Add(format.LinkMessage, func(b []byte) []byte { return links.append(b, i) })
	}
	return w.finishHeader(attrs)
}

// finishHeader adds the attributes to the messages, and writes the header.
func (w *objectWriter) finishHeader(attrs []attr.Attr) uint64 {
	if len(attrs) > 0 {
		w.addAttrs(attrs)
	}
	header := format.Header{Messages: w.messages}
	// jsfive cannot read a header that states limits, so only one that needs them does.
	if len(attrs) > format.DefaultMaxCompact {
		header.MaxCompact = maxCompactAttrs
		header.MinDense = minDenseAttrs
	}
	return w.out.add(header.Append)
}

func (w *objectWriter) addAttrs(attrs []attr.Attr) {
	largest := w.attrs.encode(attrs, &w.strings)
	if len(attrs) > maxCompactAttrs || largest > format.MaxMessageSize {
		w.messages.Add(format.AttributeInfoMessage, w.writeDenseAttrs(attrs).Append)
		return
	}
	w.messages.Add(format.AttributeInfoMessage, format.AttributeInfo{Heap: format.Undefined, NameIndex: format.Undefined}.Append)
	for i := range attrs {
		w.messages.Add(format.AttributeMessage, func(b []byte) []byte { return w.attrs.appendMessage(b, i) })
	}
}

func (w *objectWriter) writeDenseAttrs(attrs []attr.Attr) format.AttributeInfo {
	list := messageList{
		count:  len(attrs),
		name:   func(i int) []byte { return []byte(attrs[i].Name) },
		append: w.attrs.appendMessage,
	}
	heap, ids := writeFractalHeap(w.out, format.AttributeHeap, list)
	return format.AttributeInfo{Heap: heap, NameIndex: writeNameIndex(w.out, format.AttributeNames, list, ids)}
}

// messageList gives the links or the attributes of an object, without holding them all encoded.
type messageList struct {
	count  int
	name   func(i int) []byte
	append func(b []byte, i int) []byte
}
