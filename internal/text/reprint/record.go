package reprint

import (
	"bytes"
	"io"

	"github.com/collecth5/collect-h5/internal/text/difference"
	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/parse"
)

// So many bytes of a table's first rows decide its style. They are tried in pieces.
const (
	sampleSize = 64 << 10
	pieceSize  = 512
)

// A Recorder finds the difference between a source's text and its table: call
// Begin, Rows for all rows, and Finish. The zero value is ready for use, and it
// keeps its buffers from one table to the next.
//
// Rows and Finish fail with an error of the source, with [difference.ErrTooLarge],
// or if the table cannot be printed. The source must then be kept.
type Recorder struct {
	table   *parse.Table
	printer render.Printer
	edits   difference.Recorder

	// The first rows wait in sample until the style is chosen.
	sample []byte
	chosen bool
	style  render.Style
	out    switchWriter
}

// Begin starts on the table t, which was parsed from the text of source. It does
// not use t.Data, and t must not change before Finish.
func (r *Recorder) Begin(source io.Reader, t *parse.Table) {
	r.table = t
	r.edits.Reset(source)
	r.sample = r.sample[:0]
	r.chosen = false
}

// Rows takes the next rows, laid out as in parse.Table.Data, with the values that
// will be stored. It does not keep the slice.
func (r *Recorder) Rows(rows []byte) error {
	if r.chosen {
		return r.printer.Rows(rows)
	}
	rowSize := max(r.table.RowSize(), 1)
	missing := max(sampleSize/rowSize, 1)*rowSize - len(r.sample)
	if len(rows) < missing {
		r.sample = append(r.sample, rows...)
		return nil
	}
	r.sample = append(r.sample, rows[:missing]...)
	if err := r.chooseStyle(); err != nil {
		return err
	}
	return r.printer.Rows(rows[missing:])
}

// Finish returns the difference, having checked that it gives the source's text.
func (r *Recorder) Finish() (string, error) {
	if !r.chosen {
		if err := r.chooseStyle(); err != nil {
			return "", err
		}
	}
	if err := r.printer.End(); err != nil {
		return "", err
	}
	edits, err := r.edits.Finish()
	if err != nil {
		return "", err
	}
	return joinLine(r.style, edits), nil
}

// chooseStyle finds the style that prints the sample most like the source, and
// leaves the printer just after the sample, in that style.
func (r *Recorder) chooseStyle() error {
	var lastCost int
	style, err := r.printer.BestStyle(func(style render.Style) (int, error) {
		var err error
		lastCost, err = r.try(style)
		return lastCost, err
	})
	if err != nil {
		return err
	}
	r.style = style
	r.chosen = true
	// A trial that matched was the last one, and the printer can go on from it.
	if lastCost == 0 {
		return r.out.release(&r.edits)
	}
	if err := r.printer.Begin(&r.edits, r.table, style); err != nil {
		return err
	}
	return r.printer.Rows(r.sample)
}

// try prints the sample in style, piece by piece, until it departs from the
// source. So a wrong style costs little time. The result is 0 if it never does.
// Otherwise it is lower the later that happens, and then the closer that piece is.
func (r *Recorder) try(style render.Style) (cost int, err error) {
	r.out.hold()
	if err := r.printer.Begin(&r.out, r.table, style); err != nil {
		return 0, err
	}
	rowSize := max(r.table.RowSize(), 1)
	rest := r.sample
	for matched := 0; len(rest) > 0; matched = r.out.held.Len() {
		size := min(max(pieceSize/rowSize, 1)*rowSize, len(rest))
		if err := r.printer.Rows(rest[:size]); err != nil {
			return 0, err
		}
		rest = rest[size:]
		distance, err := r.distanceFrom(matched)
		if err != nil || distance > 0 {
			const maxDistance = 1<<24 - 1
			return len(rest)*(maxDistance+1) + min(distance, maxDistance), err
		}
	}
	return 0, nil
}

// distanceFrom returns how far the text printed so far is from the source, after so many bytes that match.
func (r *Recorder) distanceFrom(matched int) (int, error) {
	if err := r.printer.Flush(); err != nil {
		return 0, err
	}
	printed := r.out.held.Bytes()[matched:]
	source, err := r.edits.Peek(matched + 2*len(printed)) // The source may be the longer one.
	if err != nil {
		return 0, err
	}
	return difference.Distance(source[matched:], printed), nil
}

// A switchWriter holds what it is written until it is told where that belongs.
type switchWriter struct {
	held bytes.Buffer
	w    io.Writer // nil while it holds
}

// hold forgets what was held, and holds what follows.
func (s *switchWriter) hold() {
	s.held.Reset()
	s.w = nil
}

// release passes what was held, and all that follows, to w.
func (s *switchWriter) release(w io.Writer) error {
	s.w = w
	_, err := s.held.WriteTo(w)
	return err
}

func (s *switchWriter) Write(text []byte) (int, error) {
	if s.w == nil {
		return s.held.Write(text)
	}
	return s.w.Write(text)
}
