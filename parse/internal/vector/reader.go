package vector

import (
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/intern"
)

// state is what a Reader keeps from call to call.
type state struct {
	kernels kernels
	catalog *catalog
	cores   intern.Pool
	pace    pace
	plan    plan
	block   block

	summaries []summary // one for each column, and one for the end of the line
}

// A plan says what the segments of a block must be like. It holds as long as its
// grammar and its count of words are those of the profile.
type plan struct {
	grammar  grammar
	wordsMet int
	classes  byteClasses
	tags     []uint32 // of the place of each segment
}

// A summary holds what the shapes of some rows say about one column and the gap before it.
type summary struct {
	union union
	gap   extremes
}

// Reset starts on another table.
func (r *Reader) Reset() {
	r.pace.reset()
	r.plan.grammar = grammar{}
	if r.catalog != nil {
		r.catalog.makeRoomForPlaces()
	}
}

// Read takes as many rows as the vector path can.
func (r *Reader) Read() error {
	if r.pace.skipsLine(len(r.Profile.Columns)) {
		return nil
	}
	before := r.Profile.Rows
	var err error
	if r.prepare() {
		err = r.readBlocks()
	}
	r.pace.noteAttempt(r.Profile.Rows - before)
	return err
}

// prepare brings the plan up to date, and reports whether rows can be read.
func (r *Reader) prepare() bool {
	g, ok := r.grammar()
	if !ok || len(r.Profile.Layout.First) > maxBlockSize {
		return false
	}
	if r.catalog == nil {
		r.kernels = newKernels(r.Level)
		r.catalog = newCatalog()
	}
	if g == r.plan.grammar && r.Profile.WordsMet == r.plan.wordsMet {
		return true
	}
	return r.makePlan(g)
}

// makePlan reports false if the columns need too many places.
func (r *Reader) makePlan(g grammar) bool {
	r.plan = plan{wordsMet: r.Profile.WordsMet, classes: g.classes(), tags: r.plan.tags[:0]}
	for c := range r.Profile.Columns {
		at := r.placeOf(c, g)
		tag, ok := r.catalog.tagOf(&at)
		if !ok {
			return false
		}
		r.plan.tags = append(r.plan.tags, tag)
	}
	r.plan.grammar = g
	return true
}

// readBlocks reads up to the first line that needs the plain path.
func (r *Reader) readBlocks() error {
	r.summaries = r.summaries[:0]
	for range len(r.Profile.Columns) + 1 {
		r.summaries = append(r.summaries, summary{gap: noExtremes})
	}
	r.kernels.beginSummaries()
	r.block.forgetScrutiny()
	for more := true; more; {
		var rows int
		rows, more = r.readBlock()
		if rows == 0 {
			break
		}
		if err := r.Sink.Commit(rows); err != nil {
			return err
		}
	}
	for c := range r.summaries {
		r.summaries[c].gap.addTo(&r.Profile.Layout.Spacings[c])
	}
	if r.catalog.isFull() {
		r.catalog.forgetShapes()
		r.pace.noteFullCatalog()
	}
	return nil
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
