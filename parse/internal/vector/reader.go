package vector

import (
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/intern"
	"github.com/collecth5/collect-h5/parse/internal/recent"
)

// state is what a Reader keeps from call to call.
type state struct {
	kernels  kernels
	catalog  *catalog
	cores    intern.Pool
	pace     pace
	plan     plan
	block    block
	measured recent.Set // see measureRows

	summaries []summary // one for each segment of a row, and one for the end of the line
}

// A summary holds what the shapes of some rows say about one column and the gap before it.
type summary struct {
	union union
	gap   extremes
}

// Reset starts on another table.
func (r *Reader) Reset() {
	r.Taken = 0
	r.pace.reset()
	r.plan.grammar = grammar{}
	if r.catalog != nil {
		r.catalog.makeRoomForPlaces()
	}
}

// Read takes as many rows as the vector path can, each of so many lines.
func (r *Reader) Read(lines int) error {
	if r.pace.skipsLine(len(r.Profile.Columns)) {
		return nil
	}
	before := r.Profile.Rows
	var err error
	if r.prepare(lines) {
		err = r.readBlocks()
	}
	r.pace.noteAttempt(r.Profile.Rows - before)
	return err
}

// prepare brings the plan up to date, and reports whether rows can be read.
func (r *Reader) prepare(lines int) bool {
	g, ok := r.grammar(lines)
	if !ok || len(r.Profile.Layout.First) > maxBlockSize {
		return false
	}
	if r.catalog == nil {
		r.kernels = newKernels(r.Level)
		r.catalog = newCatalog()
	}
	if g != r.plan.grammar || r.Profile.Changes != r.plan.changes {
		r.plan.works = r.makePlan(g)
	}
	return r.plan.works
}

// readBlocks reads up to the first line that needs the plain path.
func (r *Reader) readBlocks() error {
	r.summaries = r.summaries[:0]
	for range len(r.plan.parts) + 1 {
		r.summaries = append(r.summaries, summary{gap: noExtremes})
	}
	r.kernels.beginSummaries()
	r.measured.Reset()
	r.block.forgetScrutiny()
	before := r.Profile.Rows
	for more := true; more; {
		var rows int
		rows, more = r.readBlock()
		if rows == 0 {
			break
		}
		if err := r.commit(rows); err != nil {
			return err
		}
	}
	if r.Profile.Rows > before && !r.plan.hasComplex {
		for c := range r.summaries {
			r.summaries[c].gap.addTo(&r.Profile.Layout.Spacings[c])
		}
	}
	if r.catalog.isFull() {
		r.catalog.forgetShapes()
		r.pace.noteFullCatalog()
	}
	return nil
}

// commit passes over so many rows of the block, whose values are in the sink's room.
// A refusal leaves the reader and the profile after its row, as the plain path does.
func (r *Reader) commit(rows int) error {
	rows, err := r.keepComments(rows)
	r.In.Skip(r.sizeOf(rows), rows*r.plan.grammar.lines)
	r.In.End = r.Profile.RowEnd
	r.Profile.Rows += rows
	r.Taken += rows
	if err != nil {
		return err
	}
	return r.Sink.Commit(rows)
}

// keepComments passes on those of so many rows. It returns the count of rows down to the one that fails, or of all.
func (r *Reader) keepComments(rows int) (done int, err error) {
	b, top := &r.block, r.In.Line
	defer func() { r.In.Line = top }()
	for _, c := range b.comments {
		if c.row >= rows {
			break
		}
		r.In.Line = top + c.row + 1
		if err := r.Comments.AddComment(r.Profile.Rows+c.row, b.text[c.start:c.end]); err != nil {
			return c.row + 1, err
		}
	}
	return rows, nil
}

// repeatRows repeats the whole rows in s until it has at least count elements.
func repeatRows[T any](s []T, count int) []T {
	for len(s) < count {
		s = append(s, s...)
	}
	return s
}

// sized returns n elements of any value, in the room of s if that is enough.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
