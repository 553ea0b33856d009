package format

// FillValue is the message that says when a dataset's space is allocated and
// filled, in version 3. The value is always the default, zero.
type FillValue struct {
	Chunked bool
}

const (
	fillValueVersion = 3

	allocateLate        = 2
	allocateIncremental = 3
	fillIfSet           = 2 << 2
	fillValueDefined    = 1 << 5
	fillReservedFlags   = 0b11 << 6
)

// Append appends the encoding of f.
func (f FillValue) Append(b []byte) []byte {
	if f.Chunked {
		return append(b, fillValueVersion, allocateIncremental|fillIfSet)
	}
	return append(b, fillValueVersion, allocateLate|fillIfSet)
}

// CheckFillValue fails unless b is the body of a message without a value of its own.
func CheckFillValue(b []byte) error {
	c := cursor{rest: b}
	version := c.uint8()
	flags := c.uint8()
	if !c.overrun && (version != fillValueVersion || flags&(fillValueDefined|fillReservedFlags) != 0) {
		return Unknown("a dataset with a fill value")
	}
	return c.done("a fill value")
}
