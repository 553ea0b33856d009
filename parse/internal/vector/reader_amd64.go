//go:build !purego

package vector

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/collecth5/collect-h5/parse/internal/intern"
)

//go:generate go run -C _asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vector

// Available says whether this processor can run the kernels.
var Available = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT && cpu.X86.HasAES

// state is what a Reader keeps from call to call.
type state struct {
	catalog *catalog
	cores   intern.Pool
	pace    pace
	plan    plan
	block   block

	summaries []summary // one for each column, and one for the end of the line
}

// A plan says what the cells of a block must be like. It holds as long as its
// grammar and its count of words are those of the profile.
type plan struct {
	grammar  grammar
	wordsMet int
	classes  byteClasses
	tags     []uint32 // of the place of each cell
}

// A summary holds what the shapes of some rows say about one column and the gap before it.
type summary struct {
	union union
	gap   extremes
}

// Reset starts on another table.
func (r *Reader) Reset() {
	r.pace = pace{}
	r.plan.grammar = grammar{}
	if r.catalog != nil && len(r.catalog.places) > maxPlaces {
		r.catalog = nil
	}
}

// Read takes as many rows as the vector path can.
func (r *Reader) Read() error {
	if !Available || r.pace.skipsLine() {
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
		r.catalog = newCatalog()
	}
	if g != r.plan.grammar || r.Profile.WordsMet != r.plan.wordsMet {
		r.makePlan(g)
	}
	return true
}

func (r *Reader) makePlan(g grammar) {
	tags := r.plan.tags[:0]
	var last place
	var tag uint32
	for c := range r.Profile.Columns {
		if at := r.placeOf(c, g); at != last {
			last = at
			tag = r.catalog.tagOf(at)
		}
		tags = append(tags, tag)
	}
	r.plan = plan{grammar: g, wordsMet: r.Profile.WordsMet, classes: g.classes(), tags: tags}
}

func (r *Reader) readBlocks() error {
	r.summaries = r.summaries[:0]
	for range len(r.Profile.Columns) + 1 {
		r.summaries = append(r.summaries, summary{gap: noExtremes})
	}
	r.block.scrutiny = r.block.scrutiny[:0]
	for more := true; more; {
		var rows int
		if rows, more = r.readBlock(); rows == 0 {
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
		r.pace.pause = pauseWhenFull / len(r.Profile.Columns)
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

// toIntegers does the work of ToIntegers on the start of values, and returns its length.
func toIntegers(values []float64) int {
	count := len(values) &^ 3
	if count == 0 || !Available {
		return 0
	}
	truncate(&values[0], count)
	return count
}
