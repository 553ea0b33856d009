// Package render prints a table back as the text that it came from.
package render

import (
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// Rows hands all rows of a table to emit, in order and in pieces of whole rows
// laid out as in parse.Table.Data. It returns an error of emit as it is.
type Rows = func(emit func(rows []byte) error) error

// An Original identifies the text that a table was parsed from.
type Original struct {
	Size int64
	XXH3 uint64 // the 64-bit hash, without a seed
}

// Write prints t to w in bounded memory. It uses Rows, Cols, Kind, Fields,
// Header, Footer, Notes and Format, which may be empty, and calls rows several times.
//
// If it can print a text with the size and hash of original, it writes that and
// reports true. Otherwise, and if original is the zero value, it writes plain
// UTF-8 with the fewest digits that read back as the same values.
func Write(w io.Writer, t *parse.Table, rows Rows, original Original) (exact bool, err error) {
	if t.Cols < 1 || t.Kind == parse.Records && len(t.Fields) != t.Cols {
		return false, fmt.Errorf("a table of %d columns and %d fields cannot be printed", t.Cols, len(t.Fields))
	}
	// A format that is missing, damaged or of a later version costs only the look.
	format, err := textformat.Parse(t.Format, t.Cols)
	if err != nil {
		format, original = &textformat.Format{Cells: []textformat.Cell{{Count: t.Cols}}}, Original{}
	}
	p := newPrinter(t, format)
	if original != (Original{}) {
		for style := range p.styles() {
			check := checker{left: original.Size, hash: xxh3.New()}
			err := p.print(&check, rows, style)
			if err != nil && !errors.Is(err, errTooLong) {
				return false, err
			}
			if err == nil && check.left == 0 && check.hash.Sum64() == original.XXH3 {
				err := p.print(w, rows, style)
				return err == nil, err
			}
		}
	}
	return false, p.print(w, rows, style{plain: true})
}

var errTooLong = errors.New("longer than the original")

// A checker hashes a text, and gives up once it is too long.
type checker struct {
	left int64
	hash *xxh3.Hasher
}

func (c *checker) Write(text []byte) (int, error) {
	if c.left -= int64(len(text)); c.left < 0 {
		return 0, errTooLong
	}
	return c.hash.Write(text)
}
