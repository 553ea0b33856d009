package table

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// A stepShape says whether a table's first column looks like steps or times.
type stepShape uint8

const (
	stepsUnknown   stepShape = iota // it was not read, or has a single row
	stepsRise                       // from each row to the next
	stepsRestarted                  // they rise, but go back to repeat some
	noSteps
)

// watchedField returns the first field of a table if its shape matters, or else nil.
func (t *Table) watchedField(in *input) *view.Field {
	if !t.query.Averages() || t.aligned != noField || len(t.fields) == 0 || t.fields[0].Kind == parse.Text {
		return nil
	}
	return in.layout.ordered[0]
}

// hasSteps reports whether the first column has risen in every table that was read.
func (t *Table) hasSteps() bool {
	rises := false
	for _, in := range tablesOf(t.runs) {
		if in.steps == noSteps {
			return false
		}
		rises = rises || in.steps != stepsUnknown
	}
	return rises
}

func (t *Table) remarkOnRestarts() {
	if t.aligned != noField || !t.hasSteps() {
		return
	}
	for _, r := range t.runs {
		if slices.ContainsFunc(r.tables, func(in *input) bool { return in.steps == stepsRestarted }) {
			t.Remarks.Restarted.addAbout(t.alignName(), r.name)
		}
	}
}

// alignName returns the Query.Align that matches rows by the first column.
func (t *Table) alignName() string {
	if name := t.fieldName(0); name != RowColumn && !t.query.Computes(name) {
		return name
	}
	return "1"
}

// longRise is how many values in a row a measured quantity hardly ever rises before each fall.
const longRise = 8

// A stepWatcher finds the shape of a column in constant memory. A fall is a restart if it
// goes back to a value of the rise before it, or ends a long rise, and no second fall follows.
// Two falls from the same value are rather the cycle of a grid.
type stepWatcher struct {
	rise       [longRise]float64 // the first values since the last fall
	length     int               // of those
	first      float64
	last, peak float64 // the latest value, and that before the last fall

	hasRisen, hasRestarted, isOther bool
	justFell                        bool
}

func (w *stepWatcher) add(rows []byte, rowSize int, field *view.Field) {
	if w.length == 0 && len(rows) > 0 {
		w.first = field.Float(rows)
	}
	for start := 0; start < len(rows) && !w.isOther; start += rowSize {
		w.note(field.Float(rows[start:]))
		if w.length == longRise && !w.justFell {
			start += endOfRise(rows[start+field.Offset:], rowSize)
		}
		w.last = field.Float(rows[start:])
	}
}

// endOfRise returns the offset of the last value that continues a rise from the first. It only saves
// time, and may stop early. Numbers that are not negative have the order of their bits, whatever their type.
func endOfRise(values []byte, stride int) int {
	const infinity = 0x7ff << 52 // NaN and negative numbers lie above it.
	last := binary.LittleEndian.Uint64(values)
	end := 0
	for next := stride; next <= len(values)-8; next += stride {
		bits := binary.LittleEndian.Uint64(values[next : next+8])
		if bits <= last || bits >= infinity {
			break
		}
		last = bits
		end = next
	}
	return end
}

func (w *stepWatcher) note(x float64) {
	if x > w.last || w.length == 0 && !math.IsNaN(x) {
		w.hasRisen = w.hasRisen || w.length > 0
		w.justFell = false
		if w.length < longRise {
			w.rise[w.length] = x
			w.length++
		}
		return
	}
	earlier := slices.Index(w.rise[:w.length], x)
	isCycle := w.hasRestarted && w.last == w.peak
	w.isOther = earlier < 0 && w.length < longRise || w.justFell && x != w.last || isCycle || math.IsNaN(x)
	w.justFell = true
	w.hasRestarted = true
	w.peak = w.last
	w.length = max(earlier, 0) + 1
	w.rise[w.length-1] = x
}

// resumes reports whether w's table rises from within an earlier one, as after a restart that prints the header again.
func (w *stepWatcher) resumes(earlier *stepWatcher) bool {
	return w.hasRisen && earlier.first < w.first && w.first <= earlier.last
}

func (w *stepWatcher) shape() stepShape {
	switch {
	case w.isOther, w.hasRestarted && !w.hasRisen:
		return noSteps
	case w.hasRestarted:
		return stepsRestarted
	case w.hasRisen:
		return stepsRise
	}
	return stepsUnknown
}
