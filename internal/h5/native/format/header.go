package format

import (
	"encoding/binary"
	"math"

	"github.com/collecth5/collect-h5/internal/h5"
)

const (
	headerSignature       = "OHDR"
	continuationSignature = "OCHK"
	headerVersion         = 2

	// MaxHeaderPrefix is enough of an object header for [HeaderSize].
	MaxHeaderPrefix = signatureSize + 2 + timesSize + 4 + 8
	timesSize       = 16

	// MaxMessageSize is the largest body that a message can have.
	MaxMessageSize = math.MaxUint16

	// DefaultMaxCompact is how many attributes a header holds, unless it says otherwise.
	DefaultMaxCompact = 8
)

// The flags of an object header.
const (
	headerSizeWidth    = 0b11 // the size of the first block has 1<<n bytes
	headerTracksOrder  = 1 << 2
	headerIndexesOrder = 1 << 3
	headerHasLimits    = 1 << 4
	headerHasTimes     = 1 << 5
	headerAllFlags     = headerSizeWidth | headerTracksOrder | headerIndexesOrder | headerHasLimits | headerHasTimes
)

// MessageType says what the body of a message is.
type MessageType uint8

// The types of message that this package knows.
const (
	NilMessage           MessageType = 0x00
	DataspaceMessage     MessageType = 0x01
	LinkInfoMessage      MessageType = 0x02
	DatatypeMessage      MessageType = 0x03
	FillValueMessage     MessageType = 0x05
	LinkMessage          MessageType = 0x06
	LayoutMessage        MessageType = 0x08
	GroupInfoMessage     MessageType = 0x0a
	PipelineMessage      MessageType = 0x0b
	AttributeMessage     MessageType = 0x0c
	CommentMessage       MessageType = 0x0d
	ContinuationMessage  MessageType = 0x10
	TreeKMessage         MessageType = 0x13
	AttributeInfoMessage MessageType = 0x15
	RefCountMessage      MessageType = 0x16
)

// The flags of a message.
const (
	messageConstant    = 1 << 0
	messageNeverShared = 1 << 2
)

// usualFlags returns the flags that libhdf5 gives to a message.
func (t MessageType) usualFlags() uint8 {
	switch t {
	case DatatypeMessage, FillValueMessage, GroupInfoMessage, PipelineMessage:
		return messageConstant
	case AttributeInfoMessage:
		return messageNeverShared
	case TreeKMessage:
		return messageConstant | messageNeverShared
	}
	return 0
}

// Message is one item of an object header.
type Message struct {
	Type MessageType
	Body []byte
}

// Messages collects the encoded messages of an object header.
type Messages []byte

// Add appends a message, whose body is what appendBody appends. That must be at
// most [MaxMessageSize] bytes.
func (m *Messages) Add(t MessageType, appendBody func([]byte) []byte) {
	const sizeToFollow = 0
	start := len(*m)
	b := append(*m, uint8(t), sizeToFollow, sizeToFollow, t.usualFlags())
	bodyStart := len(b)
	b = appendBody(b)
	binary.LittleEndian.PutUint16(b[start+1:], uint16(len(b)-bodyStart))
	*m = b
}

// Header is a version 2 object header in one block, without times.
type Header struct {
	// Attributes move out of the header when there are more than MaxCompact, and
	// back when there are fewer than MinDense. Zeros stand for the defaults.
	MaxCompact, MinDense uint16
	Messages             Messages
}

// Append appends the encoding of h.
func (h Header) Append(b []byte) []byte {
	start := len(b)
	size := uint64(len(h.Messages))
	width := widthCode(size)
	b = append(b, headerSignature...)
	if h.MaxCompact == 0 {
		b = append(b, headerVersion, width)
	} else {
		b = append(b, headerVersion, width|headerHasLimits)
		b = append16(b, h.MaxCompact)
		b = append16(b, h.MinDense)
	}
	b = appendUint(b, size, 1<<width)
	b = append(b, h.Messages...)
	return appendChecksum(b, start)
}

// HeaderFlags are what the first block of an object header says about all its blocks.
type HeaderFlags uint8

// prefixSize returns the offset of the first message.
func (f HeaderFlags) prefixSize() int {
	size := signatureSize + 2 + f.sizeWidth()
	if f&headerHasTimes != 0 {
		size += timesSize
	}
	if f&headerHasLimits != 0 {
		size += 4
	}
	return size
}

func (f HeaderFlags) sizeWidth() int { return 1 << (f & headerSizeWidth) }

// HeaderSize returns the size of the first block of the object header that b starts with.
func HeaderSize(b []byte) (uint64, error) {
	const what = "an object header"
	const oldVersion = "\x01\x00"
	if len(b) >= len(oldVersion) && string(b[:len(oldVersion)]) == oldVersion {
		return 0, Unknown("an object header of version 1")
	}
	c := cursor{rest: b}
	if string(c.bytes(signatureSize)) != headerSignature || c.uint8() != headerVersion {
		return 0, h5.Damagef("%s has a wrong signature", what)
	}
	flags := HeaderFlags(c.uint8())
	c = cursor{rest: b}
	c.skip(flags.prefixSize() - flags.sizeWidth())
	size := c.uint(flags.sizeWidth())
	if flags&^headerAllFlags != 0 || size > math.MaxInt64 {
		return 0, h5.Damagef("%s has invalid flags or an impossible size", what)
	}
	return uint64(flags.prefixSize()) + size + checksumSize, c.done(what)
}

// DecodeHeader appends to dst the messages in the first block of an object
// header, which has the size that [HeaderSize] gave. It leaves out nil messages.
func DecodeHeader(dst []Message, b []byte) ([]Message, HeaderFlags, error) {
	c, err := openBlock(b, headerSignature, "an object header")
	if err != nil {
		return dst, 0, err
	}
	c.skip(1) // the version
	flags := HeaderFlags(c.uint8())
	if flags&headerHasTimes != 0 {
		c.skip(timesSize)
	}
	if flags&headerHasLimits != 0 {
		maxCompact := c.uint16()
		if minDense := c.uint16(); minDense > maxCompact {
			return dst, 0, h5.Damagef("an object header has invalid limits for attributes")
		}
	}
	c.skip(flags.sizeWidth())
	dst, err = decodeMessages(dst, c, flags)
	return dst, flags, err
}

// DecodeContinuationBlock is [DecodeHeader] for a further block.
func DecodeContinuationBlock(dst []Message, b []byte, flags HeaderFlags) ([]Message, error) {
	c, err := openBlock(b, continuationSignature, "the continuation of an object header")
	if err != nil {
		return dst, err
	}
	return decodeMessages(dst, c, flags)
}

func decodeMessages(dst []Message, c cursor, header HeaderFlags) ([]Message, error) {
	const prefixSize = 4
	orderSize := 0
	if header&headerTracksOrder != 0 {
		orderSize = 2
	}
	// A block may end with a gap that is too small for a nil message.
	for len(c.rest) >= prefixSize+orderSize {
		messageType := MessageType(c.uint8())
		size := c.uint16()
		flags := c.uint8()
		c.skip(orderSize)
		body := c.bytes(int(size))
		if flags&^(messageConstant|messageNeverShared) != 0 && messageType != NilMessage && !c.overrun {
			return dst, Unknown("a message that is shared or has rare flags")
		}
		if messageType != NilMessage {
			dst = append(dst, Message{messageType, body})
		}
	}
	return dst, c.done("a message in an object header")
}

// DecodeContinuation reads the message that points to a further block of an object header.
func DecodeContinuation(b []byte) (address, size uint64, err error) {
	c := cursor{rest: b}
	address = c.uint64()
	size = c.uint64()
	return address, size, c.done("a continuation message")
}

// DecodeRefCount reads the message that counts the hard links to an object. An
// object without it has one.
func DecodeRefCount(b []byte) (int, error) {
	c := cursor{rest: b}
	if version := c.uint8(); version != 0 {
		return 0, Unknown("this version of the reference count")
	}
	count := c.uint32()
	return int(count), c.done("a reference count")
}
