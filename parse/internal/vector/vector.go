// Package vector reads rows of plain numbers in bulk, with AVX2. It leaves every
// other line to the plain path, which would give the same result for all.
package vector

import (
	"math"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A Reader takes rows from In, adds them to Profile, and gives their values to Sink.
type Reader struct {
	In      *lines.Reader
	Split   *split.Splitter // knows the options
	Profile *profile.Profile
	Sink    Sink

	blocks
}

// A Sink takes the values of rows.
type Sink interface {
	// Room returns the place for the next count values.
	Room(count int) []float64

	// Commit keeps so many rows from the start of the room. The profile already counts them.
	Commit(rows int) error
}

// ToIntegers gives each of values, which are integers of at most 15 digits, the bits of an int64.
func ToIntegers(values []float64) {
	for i := toIntegers(values); i < len(values); i++ {
		values[i] = math.Float64frombits(uint64(int64(values[i])))
	}
}
