package read

// This file has what only the files of earlier releases need. The first did not say of a file whether it is a part.

// A candidate is a file that is named like a part. Not each is one: collect.2025.h5 may be last year's collection.
type candidate struct {
	number   int
	previous int // the number of the last part before it, or 0

	unreadable bool
	// saysPart and saysWhole are what its root group says.
	saysPart, saysWhole bool
	// firstWrittenAsIs means that its history begins with a job that wrote it under this very name.
	firstWrittenAsIs bool
}

// isPart decides whether the file belongs to the collection.
func (c candidate) isPart() bool {
	// Nobody pads a year or a label with zeros, and no series of parts jumps by hundreds.
	numberFits := c.number < 1000 || c.number-c.previous <= 100
	switch {
	case c.saysPart:
		return true
	case c.saysWhole:
		return false
	case c.number == c.previous+1:
		return true
	}
	return numberFits && (c.firstWrittenAsIs || c.unreadable)
}
