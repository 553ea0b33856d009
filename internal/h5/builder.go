package h5

import (
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Contents is a dataset to be written. Its chunks divide only the first dimension.
type Contents struct {
	Spec
	Attrs []attr.Attr
	// Chunks gives the values of a dataset that has chunks.
	Chunks Chunks
	// Scalar is the value of a dataset without dimensions. A dataset that has
	// neither chunks nor a scalar has no elements.
	Scalar []byte
}

// A Builder fills one file. Names are paths without a leading slash. A builder
// is for one goroutine at a time, and keeps nothing that it is handed but names
// and attribute values. After an error that is no [Refusal], only Close is left.
type Builder interface {
	// Put adds a dataset, and the groups above it. It refuses a name that is
	// taken, and one that has a dataset or a link where a group should be.
	Put(name string, c *Contents) error

	// Drop undoes the Put of name, and removes the groups that
	// only it needed. Dropping the latest datasets, last first, frees their space.
	Drop(name string) error

	// Finish sets these attributes of the root group, and completes the file.
	Finish(root []attr.Attr) error

	// Close frees the builder, finished or not. It leaves the storage open.
	Close()
}

// Changes are what is to happen to datasets that are in a file already, once all new ones have been put.
// They are made in the order of the fields.
type Changes struct {
	Removed []string
	Linked  []Link
	// Unlinked are names that were needed only as the targets of those.
	Unlinked []string
	Renamed  []Rename
	Amended  []Amendment
}

// Link gives the dataset called Target a further name.
type Link struct{ Name, Target string }

// StandInPrefix begins the name that a dataset has until a [Rename].
const StandInPrefix = ".replacement "

// Rename gives a dataset its name, which may be free only after the removals.
type Rename struct {
	From, To string
	// Replaces is the removed dataset whose place it takes where there are places, or "".
	Replaces string
}

// Amendment sets attributes of a dataset. An attribute whose value is nil is removed.
type Amendment struct {
	Name  string
	Attrs []attr.Attr
}

// IsEmpty reports whether there is nothing to do.
func (c Changes) IsEmpty() bool {
	return len(c.Removed)+len(c.Linked)+len(c.Unlinked)+len(c.Renamed)+len(c.Amended) == 0
}

// Null is the builder of a dry run. It accepts everything and writes nothing.
type Null struct{}

// Put implements [Builder].
func (Null) Put(string, *Contents) error { return nil }

// Drop implements [Builder].
func (Null) Drop(string) error { return nil }

// Finish implements [Builder].
func (Null) Finish([]attr.Attr) error { return nil }

// Close implements [Builder].
func (Null) Close() {}
