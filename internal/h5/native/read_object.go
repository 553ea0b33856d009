package native

import (
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// object is the messages of an object header, sorted by their types.
type object struct {
	address uint64
	names   int    // the number of hard links to it
	types   uint32 // has a bit for each type of message that is present
	partial bool   // some of its attributes or links may be lost, which only a search puts up with

	// A message that is absent is nil.
	dataspace, datatype, fillValue, pipeline, layout []byte
	linkInfo, groupInfo, attributeInfo               []byte
	links, attributes                                [][]byte
}

func (o *object) has(t format.MessageType) bool { return o.types&(1<<t) != 0 }

func (o *object) isGroup() bool { return o.has(format.LinkInfoMessage) }

// readObject reads the header of a group or a dataset. The result holds until the next call.
func (s *scanner) readObject(address uint64) (*object, error) {
	messages, err := s.readMessages(address)
	if err != nil {
		return nil, err
	}
	o := &s.object
	*o = object{address: address, names: 1, partial: s.lacksMessages, links: o.links[:0], attributes: o.attributes[:0]}
	for _, m := range messages {
		err := o.add(m)
		// A search has no other reader to turn to, and checksums judge what it finds.
		if err != nil && (!s.file.damaged || !isUnknown(err)) {
			return nil, err
		}
	}
	if o.isGroup() && o.has(format.PipelineMessage) {
		return nil, format.Unknown("a group with filters")
	}
	if !o.isGroup() && o.has(format.DatatypeMessage) && !o.has(format.DataspaceMessage) {
		return nil, format.Unknown("a named datatype")
	}
	return o, nil
}

func (o *object) add(m format.Message) (err error) {
	repeats := false
	switch m.Type {
	case format.DataspaceMessage:
		o.dataspace = m.Body
	case format.DatatypeMessage:
		o.datatype = m.Body
	case format.FillValueMessage:
		o.fillValue = m.Body
	case format.PipelineMessage:
		o.pipeline = m.Body
	case format.LayoutMessage:
		o.layout = m.Body
	case format.LinkInfoMessage:
		o.linkInfo = m.Body
	case format.GroupInfoMessage:
		o.groupInfo = m.Body
	case format.AttributeInfoMessage:
		o.attributeInfo = m.Body
	case format.LinkMessage:
		o.links = append(o.links, m.Body)
		repeats = true
	case format.AttributeMessage:
		o.attributes = append(o.attributes, m.Body)
		repeats = true
	case format.RefCountMessage:
		o.names, err = format.DecodeRefCount(m.Body)
	case format.ContinuationMessage, format.CommentMessage:
		repeats = true
	default:
		return format.Unknown("an object with a rare kind of message")
	}
	if o.has(m.Type) && !repeats {
		return h5.Damagef("an object header has two messages of type %d", m.Type)
	}
	o.types |= 1 << m.Type
	return err
}

// readMessages returns the messages in all blocks of an object header, in the
// order in which libhdf5 meets them. The result holds until the next call.
func (s *scanner) readMessages(address uint64) ([]format.Message, error) {
	if err := s.file.checkBounds(address, 1); err != nil {
		return nil, err
	}
	prefix, err := s.read(address, min(format.MaxHeaderPrefix, s.file.end-address))
	if err != nil {
		return nil, err
	}
	total, err := format.HeaderSize(prefix)
	if err != nil {
		return nil, err
	}
	block, err := s.readHeaderBlock(address, total)
	if err != nil {
		return nil, err
	}
	var flags format.HeaderFlags
	s.messages, flags, err = format.DecodeHeader(s.messages[:0], block)
	if err != nil {
		return nil, err
	}

	// The list grows as further blocks are read.
	s.lacksMessages = false
	for i := 0; i < len(s.messages); i++ {
		if s.messages[i].Type != format.ContinuationMessage {
			continue
		}
		address, size, err := format.DecodeContinuation(s.messages[i].Body)
		if err != nil {
			return nil, err
		}
		if size > s.file.end-total {
			err = h5.Damagef("an object header is larger than the file")
		} else {
			total += size
			err = s.readContinuation(address, size, flags)
		}
		if s.putsUpWith(err) {
			s.lacksMessages = true
		} else if err != nil {
			return nil, err
		}
	}
	return s.messages, nil
}

// readContinuation adds the messages of a further block to those of an object header.
func (s *scanner) readContinuation(address, size uint64, flags format.HeaderFlags) error {
	block, err := s.readHeaderBlock(address, size)
	if err != nil {
		return err
	}
	s.messages, err = format.DecodeContinuationBlock(s.messages, block, flags)
	return err
}

// readHeaderBlock returns one block of an object header.
func (s *scanner) readHeaderBlock(address, size uint64) ([]byte, error) {
	if !s.file.damaged {
		return s.read(address, size)
	}
	if size > largestHeader {
		return nil, h5.Damagef("an object header has an impossible size")
	}
	block, err := s.read(address, size)
	if missing := s.file.cutFromChecksum(address, size); err == nil && missing > 0 {
		return format.CompleteChecksum(block, missing), nil
	}
	return block, err
}
