package format

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// This file maps between datatype messages and the types of package element.

// The class bits of the datatypes that are written. Numbers are little-endian.
const (
	fixedSigned = 1 << 3

	floatImpliedOne = 2 << 4 // the mantissa's top bit is not stored
	floatSignShift  = 8

	stringNullPadded = 1
	stringUTF8       = 1 << 4

	variableKind   = 0xf
	variableString = 1
	variableUTF8   = 1 << 8
)

// The encoded datatypes of attributes.
var (
	Int64Type   = AppendElementType(nil, element.Int64)
	Float64Type = AppendElementType(nil, element.Float64)
	// TextType is a UTF-8 string of variable length, whose value is a [HeapString].
	TextType = AppendElementType(
		appendTypePrefix(nil, VariableLength, plainTypeVersion, variableString|variableUTF8, HeapStringSize),
		element.Byte)
)

// IsText reports whether t is a string of variable length, in any character set.
func (t *Datatype) IsText() bool {
	return t.Class == VariableLength && t.Bits&variableKind == variableString
}

// CanEncode reports whether t is a valid argument for [AppendElementType].
func CanEncode(t element.Type) bool {
	switch t.Class {
	case element.Float:
		return t.Size == 4 || t.Size == 8
	case element.Int, element.Uint:
		return t.Size == 1 || t.Size == 2 || t.Size == 4 || t.Size == 8
	case element.String:
		return t.Size > 0 && t.Size < 1<<32
	case element.Record:
		size := 0
		for _, f := range t.Fields {
			if !CanEncode(f.Type) {
				return false
			}
			size += f.Type.Size
		}
		return size == t.Size && size > 0 && size < 1<<32
	}
	return false
}

// AppendElementType appends the datatype message for t.
func AppendElementType(b []byte, t element.Type) []byte {
	switch t.Class {
	case element.Float:
		return appendFloatType(b, t.Size)
	case element.Int:
		return appendFixedType(b, t.Size, fixedSigned)
	case element.Uint:
		return appendFixedType(b, t.Size, 0)
	case element.String:
		return appendTypePrefix(b, String, plainTypeVersion, stringNullPadded|stringUTF8, t.Size)
	default:
		return appendRecordType(b, t)
	}
}

func appendFixedType(b []byte, size int, classBits uint32) []byte {
	const bitOffset = 0
	b = appendTypePrefix(b, FixedPoint, plainTypeVersion, classBits, size)
	b = append16(b, bitOffset)
	return append16(b, uint16(8*size))
}

// appendFloatType appends IEEE 754's binary32 or binary64.
func appendFloatType(b []byte, size int) []byte {
	const bitOffset, mantissaPlace = 0, 0
	precision := uint8(8 * size)
	exponentBits := uint8(11)
	if size == 4 {
		exponentBits = 8
	}
	signPlace := precision - 1
	mantissaBits := signPlace - exponentBits
	exponentPlace := mantissaBits
	bias := uint32(1)<<(exponentBits-1) - 1

	b = appendTypePrefix(b, FloatingPoint, plainTypeVersion, floatImpliedOne|uint32(signPlace)<<floatSignShift, size)
	b = append16(b, bitOffset)
	b = append16(b, uint16(precision))
	b = append(b, exponentPlace, exponentBits, mantissaPlace, mantissaBits)
	return append32(b, bias)
}

func appendRecordType(b []byte, t element.Type) []byte {
	b = appendTypePrefix(b, Compound, packedTypeVersion, uint32(len(t.Fields)), t.Size)
	offset := 0
	for _, f := range t.Fields {
		b = append(b, f.Name...)
		b = append(b, 0)
		b = appendUint(b, uint64(offset), bytesFor(uint64(t.Size)))
		b = AppendElementType(b, f.Type)
		offset += f.Type.Size
	}
	return b
}

// Element returns the type whose values have the very bytes that t's have, if there is one.
func (t *Datatype) Element() (e element.Type, ok bool) {
	switch t.Class {
	case Compound:
		return t.record()
	case String:
		return element.Type{Class: element.String, Size: t.Size}, t.Bits == stringNullPadded|stringUTF8
	}
	return t.number(), t.isUsualNumber()
}

// number returns the type of number that comes closest to t, or one of the class Other.
func (t *Datatype) number() element.Type {
	e := element.Type{Size: t.Size}
	switch {
	case t.Class == FloatingPoint:
		e.Class = element.Float
	case t.Class == FixedPoint && t.Bits&fixedSigned != 0:
		e.Class = element.Int
	case t.Class == FixedPoint:
		e.Class = element.Uint
	}
	return e
}

// isUsualNumber reports whether t is a number as [AppendElementType] encodes it.
func (t *Datatype) isUsualNumber() bool {
	// The first byte holds the version, which makes no difference to a number.
	e := t.number()
	switch {
	case e.Class == element.Float && e.Size == 8:
		return bytes.Equal(t.Encoding[1:], Float64Type[1:])
	case e.Class == element.Int && e.Size == 8:
		return bytes.Equal(t.Encoding[1:], Int64Type[1:])
	}
	return CanEncode(e) && bytes.Equal(t.Encoding[1:], AppendElementType(nil, e)[1:])
}

func (t *Datatype) record() (element.Type, bool) {
	record := element.Type{Class: element.Record, Fields: make([]element.Field, len(t.Members))}
	for i, m := range t.Members {
		field, ok := m.Type.Element()
		if !ok || m.Offset != record.Size {
			return record, false
		}
		record.Fields[i] = element.Field{Name: m.Name, Type: field}
		record.Size += field.Size
	}
	return record, record.Size == t.Size
}
