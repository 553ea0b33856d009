package fsys

// Writers is what this host can tell about programs that have a file open for writing.
type Writers uint8

// The answers of [WritersOf].
const (
	// NoWriters means that a writer would have been seen, and there is none.
	NoWriters Writers = iota
	// SomeWriter means that a process on this host has the file open for writing.
	SomeWriter
	// UnknownWriters means that none is seen, but that this proves nothing.
	UnknownWriters
)
