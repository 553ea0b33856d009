// Package source finds a job's inputs, opens them, and tells whether they are
// still what was read.
package source

import (
	"fmt"
	"io"

	"github.com/collecth5/collect-h5/internal/flagname"
)

// DefaultInFlight is how many calls to the file system overlap. On a network
// each is a round trip, to a server that everyone shares.
const DefaultInFlight = 64

// Query says which files a job is about.
type Query struct {
	Args      []string // files, folders and globs
	FilesFrom string   // a list of more files and folders; "-" is Stdin
	Null      bool     // NULs end the entries of that list, not line ends
	Stdin     io.Reader
	Recursive bool
	// Filter applies in folders. Globs that it was given apply to named files too.
	Filter Filter
	// Bundles means that folders are searched for bundles, and Filter is for their members.
	Bundles bool
	// All means that everything in the folders and bundles is taken, but for what
	// Filter excludes. What Filter includes is tried as a table.
	All      bool
	InFlight int
}

// Input is a file to read. Nothing says yet that it exists.
type Input struct {
	Path string // as typed
	Name string // see [Namer]
	Form Form
}

// Form says how an input is to be read.
type Form uint8

// The forms. Only [Query.All] finds links and folders. A folder's Path ends in a slash.
const (
	Plain Form = iota
	Bundle
	Link
	Folder
	EmptyFolder
)

// IsFolder reports whether the input stands for a folder itself, and not for what is in it.
func (in Input) IsFolder() bool { return in.Form == Folder || in.Form == EmptyFolder }

// Problem is something that may have inputs, and cannot be looked into.
type Problem struct {
	Path, Reason string
	// Special means a pipe, a socket or a device, behind which no result can hide.
	Special bool
}

// MayBeTable reports whether a file or member that is taken is also read as a table.
func (q *Query) MayBeTable(name string) bool {
	return q.All && len(q.Filter.Include) == 0 || q.Filter.Takes(name)
}

// formOfFiles returns the form of the files that a query without All finds.
func (q *Query) formOfFiles() Form {
	if q.Bundles {
		return Bundle
	}
	return Plain
}

// isRecursive reports whether folders are searched.
func (q *Query) isRecursive() bool { return q.Recursive || q.All }

// takesEverything reports whether hidden files, links and folders are inputs too.
func (q *Query) takesEverything() bool { return q.All && !q.Bundles }

// takesNamed reports whether a file that an argument or the list names is an input.
func (q *Query) takesNamed(name string) bool {
	if q.Bundles || q.All || len(q.Filter.Include) == 0 {
		return !q.Filter.Excludes(name)
	}
	return q.Filter.Takes(name)
}

// takesInFolder reports whether a file that lies in a searched folder is an input.
func (q *Query) takesInFolder(name string) bool {
	if q.Bundles {
		_, isBundle := CutBundleExt(name)
		return isBundle && !q.Filter.Excludes(name)
	}
	if q.All {
		return !q.Filter.Excludes(name)
	}
	return q.Filter.Takes(name)
}

// whyNoneInFolder says what a folder without inputs was searched for.
func (q *Query) whyNoneInFolder() string {
	switch {
	case q.Bundles:
		return "no bundle in this folder"
	case len(q.Filter.Include) > 0:
		return "no file in this folder matches " + flagname.Include.String()
	}
	return fmt.Sprintf("no *.dat file in this folder; %v chooses others, and %v takes everything", flagname.Include, flagname.All)
}
