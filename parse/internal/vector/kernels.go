package vector

// A Level names a set of kernels. All give the same result.
type Level int

// The levels.
const (
	Fastest  Level = iota // of those that this processor has
	Portable              // plain Go
	AVX2
	AVX512
)

// Levels returns those that this processor has, the fastest last.
func Levels() []Level { return append([]Level{Portable}, assemblyLevels...) }

func newKernels(level Level) kernels {
	if level == Fastest {
		levels := Levels()
		level = levels[len(levels)-1]
	}
	if level == Portable {
		return new(portable)
	}
	return newAssembly(level)
}

// The kernels work in whole rounds and groups, and so reach beyond what they are given.
const (
	roundSize   = 64 // bytes
	groupSize   = 4  // segments
	spareBounds = 32
	bytesBefore = 32
	bytesAfter  = 8
)

// kernels are the loops over all bytes or all segments of a block.
type kernels interface {
	// makePatterns sets the patterns of size bytes, which is a multiple of
	// roundSize. From the second bound on it stores where fields end, and it
	// returns their count.
	makePatterns(b *block, size int, classes *byteClasses) (fields int)

	// findShapes sets the shapes of the segments from first on, which stand in the
	// places that tags name. It returns the index of the first that has none, or
	// len(tags), and the catalog's free slot for that shape.
	findShapes(b *block, c *catalog, tags []uint32, first int) (end, freeSlot int)

	// beginSummaries says that the next summaries are others than the last.
	beginSummaries()

	// summarize adds the shapes of so many rows to the summaries.
	summarize(b *block, c *catalog, rows int, summaries []summary)

	// convertShort sets the values of whole groups of segments, of which none is long.
	convertShort(b *block, c *catalog, values []float64)

	// convertLong is like convertShort for any segments. It doubts those whose value
	// is not surely right, or lies too far from the number that they spell.
	// With shortest, it also doubts the long ones whose value may need fewer digits.
	convertLong(b *block, c *catalog, values []float64, shortest bool)
}
