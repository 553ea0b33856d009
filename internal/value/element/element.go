// Package element describes the elements of a dataset: numbers, text or records.
package element

import (
	"fmt"
	"slices"
)

// Class is a kind of element.
type Class uint8

// The classes. Other is any type that has no form here.
const (
	Other Class = iota
	Float
	Int
	Uint
	String // fixed-length UTF-8, padded with NULs
	Record
)

// Type is the type of an element as it lies in Go's memory: little-endian, and
// for records packed.
type Type struct {
	Class  Class
	Size   int
	Fields []Field
}

// Field is one member of a record.
type Field struct {
	Name string
	Type Type
}

// The types that tables and files are stored as.
var (
	Float64 = Type{Class: Float, Size: 8}
	Float32 = Type{Class: Float, Size: 4}
	Int64   = Type{Class: Int, Size: 8}
	Int32   = Type{Class: Int, Size: 4}
	Uint64  = Type{Class: Uint, Size: 8}
	Byte    = Type{Class: Uint, Size: 1}
)

// Complex128 is the record that h5py reads as a complex number.
var Complex128 = Type{Class: Record, Size: 16, Fields: []Field{{"r", Float64}, {"i", Float64}}}

// IsComplex reports whether the type is Complex128.
func (t Type) IsComplex() bool { return t.Equal(Complex128) }

// IsRow reports whether one element holds a whole row of a table.
func (t Type) IsRow() bool { return t.Class == Record && !t.IsComplex() }

// IsNumber reports whether the type is that of a float or an integer.
func (t Type) IsNumber() bool { return t.Class == Float || t.Class == Int || t.Class == Uint }

// Equal reports whether both are the same type.
func (t Type) Equal(u Type) bool {
	return t.Class == u.Class && t.Size == u.Size &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// String names the type as numpy does.
func (t Type) String() string {
	switch t.Class {
	case Float:
		return fmt.Sprint("float", 8*t.Size)
	case Int:
		return fmt.Sprint("int", 8*t.Size)
	case Uint:
		return fmt.Sprint("uint", 8*t.Size)
	case String:
		return fmt.Sprint("S", t.Size)
	case Record:
		if t.IsComplex() {
			return "complex128"
		}
		return "records"
	default:
		return "other"
	}
}
