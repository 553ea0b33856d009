// Package vector reads rows that are like the first one in bulk. It leaves every
// other line to the plain path, which would give the same result for all.
//
// A segment is a field with the gap before it and, in the last column, the end
// of the line. Its pattern has a 1 for each digit that tells nothing about the
// spelling:
//
//	segment  "  -0.00472950e-07\n"
//	pattern  "  -0.00111110e-07\n"
//
// A file has few patterns, and its siblings have the same. A pattern is itself a
// segment, so it is read once, by the code of the plain path, and what that finds
// is kept as a shape. The kernels never parse. For a block of rows they
//
//  1. make the patterns, and find where the segments end,
//  2. look up the shape of each segment, which shows that the segments are rows,
//  3. sum up the shapes of each column, for the profile, and
//  4. convert the digits, which stand where their shape says.
//
// The kernels know only numbers, and the rest is brought into their form. A complex
// number is two segments (complex.go). A text is checked by itself, and its pattern
// shows only its length (texts.go). Segments are cut by hand where empty fields,
// blanks in a text or comments mislead the kernel (cut.go), and fixed widths get
// a separator between them (widths.go).
//
// Read kernels.go and portable.go before the generator of the assembly in _asm.
package vector

import (
	"math"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A Reader takes rows from In, adds them to Profile, and gives their values to Sink.
type Reader struct {
	In       *lines.Reader
	Split    *split.Splitter // knows the options
	Profile  *profile.Profile
	Sink     Sink
	Comments Comments
	Level    Level // must not change once rows were read

	Taken int // the rows that it has read since Reset

	state
}

// A Sink takes the values of rows. Each is a cell, and a complex number is two.
type Sink interface {
	// Room returns the place for the next count cells.
	Room(count int) []float64

	// SetText makes cell i of the room stand for a text, which is UTF-8.
	SetText(i int, text []byte)

	// SetWhole gives cell i of the room an integer that its float may not hold.
	SetWhole(i int, whole uint64)

	// Commit keeps so many rows from the start of the room. The profile already counts them.
	Commit(rows int) error
}

// Comments take what ends a row.
type Comments interface {
	// AddComment keeps the comment of a row, which is in the line last read.
	AddComment(row int, text []byte) error
}

// ToIntegers gives each of values, which are integers of at most 15 digits, the bits of an int64.
func ToIntegers(values []float64) {
	for i := toIntegers(values); i < len(values); i++ {
		values[i] = math.Float64frombits(uint64(int64(values[i])))
	}
}
