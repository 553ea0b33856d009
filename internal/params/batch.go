package params

import (
	"bytes"
	"fmt"
	"slices"
)

// A Batch is the parameter list that one job was given, as the files that it came in.
type Batch []ListFile

// The lists of a collection are held in memory, at nearly a kilobyte for each line.
const (
	maxListBytes = 32_000_000
	maxListLines = 1_100_000
)

var errListSize = fmt.Errorf("the parameter lists of a collection may have %d MB and %.1f million lines in all; divide the sweep among several outputs",
	maxListBytes/1_000_000, maxListLines/1e6)

// CheckSize fails if the lists together are more than a collection may have.
func CheckSize(batches ...Batch) error {
	size, lines := 0, 0
	for _, batch := range batches {
		for _, file := range batch {
			size += len(file.Text)
			lines += max(bytes.Count(file.Text, []byte("\n")), bytes.Count(file.Text, []byte("\r")))
			if size > maxListBytes || lines > maxListLines {
				return fmt.Errorf("%s is too long: %w", file.Path, errListSize)
			}
		}
	}
	return nil
}

// Paths returns those of the batch's files.
func (b Batch) Paths() []string {
	paths := make([]string, len(b))
	for i, file := range b {
		paths[i] = file.Path
	}
	return paths
}

// Covers reports whether b begins with all lines of other, whatever their files are called.
func (b Batch) Covers(other Batch) bool {
	if len(other) > len(b) {
		return false
	}
	for i, file := range other {
		more, continues := bytes.CutPrefix(b[i].Text, file.Text)
		// A 1 that has become 12 is another row, and further rows in the middle change the numbers of later ones.
		lineIsWhole := bytes.HasSuffix(file.Text, []byte("\n")) || bytes.IndexAny(more, "\r\n") == 0
		if !continues || len(more) > 0 && (!lineIsWhole || i < len(other)-1) {
			return false
		}
	}
	return true
}

// Join returns batches followed by each of later, less those that a later one covers.
func Join(batches []Batch, later ...Batch) []Batch {
	batches = slices.Clone(batches)
	for _, batch := range later {
		batches = append(slices.DeleteFunc(batches, batch.Covers), batch)
	}
	return batches
}
