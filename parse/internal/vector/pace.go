package vector

const (
	usualBlockSize = 8 << 10  // with its patterns and its shapes it fits the first cache
	maxBlockSize   = 60 << 10 // the end of a segment is a 16-bit offset

	firstBlockRows = 16
	leastBlockRows = 4 // some work is done once for each column of a block
	longestBackoff = 64

	// restWhenFull is how many fields are left to the plain path when the catalog
	// has filled up. That bounds the share of the time that learning can take.
	restWhenFull = 16 * maxShapes
)

// A pace keeps the vector path from costing more than it gains where odd lines
// are frequent. What a block holds after such a line is worked on in vain.
type pace struct {
	rowSize int // in bytes, lately
	rows    int // that the last block had
	pause   int // lines to leave to the plain path
	backoff int // grows with each attempt in vain
	rest    int // fields to leave to the plain path, in this table or the next
}

func (p *pace) reset() { *p = pace{rest: p.rest} }

// skipsLine reports whether the next line, in a table of cols columns, is to be left alone.
func (p *pace) skipsLine(cols int) bool {
	switch {
	case p.rest > 0:
		p.rest -= cols
	case p.pause > 0:
		p.pause--
	default:
		return false
	}
	return true
}

func (p *pace) noteFullCatalog() { p.rest = restWhenFull }

// noteAttempt learns from how many rows one call took.
func (p *pace) noteAttempt(rows int) {
	if rows >= 2 {
		p.backoff = 0
		return
	}
	p.pause = p.backoff
	p.backoff = min(2*p.backoff+1, longestBackoff)
}

// blockSize returns how many bytes to try next, for a table whose first row has firstSize.
func (p *pace) blockSize(firstSize int) int {
	if p.rowSize == 0 {
		p.rowSize = firstSize + len("\r\n")
		p.rows = firstBlockRows
	}
	rows := min(2*p.rows+leastBlockRows, max(usualBlockSize/p.rowSize, leastBlockRows))
	return min(rows*p.rowSize+p.rowSize/8, maxBlockSize)
}

// noteBlock learns from a block that had so many rows in size bytes.
func (p *pace) noteBlock(rows, size int) {
	p.rows = rows
	if rows > 0 {
		p.rowSize = size/rows + 1
	}
}

// noteNoRow learns from a block that was too small for one row.
func (p *pace) noteNoRow() { p.rowSize = min(2*p.rowSize, maxBlockSize) }
