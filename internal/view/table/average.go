package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table/stats"
	"github.com/collecth5/collect-h5/parse"
)

// maxAverageBytes bounds the lines that are being averaged row by row, and again those that wait
// to be written. If they need more, the runs are read several times.
const maxAverageBytes = 48 << 20

// averages holds some lines that are being averaged over runs.
type averages struct {
	width   int             // columns in a line
	runs    []int64         // by line
	moments []stats.Moments // by line, then by column
}

func newAverages(lines, width int) *averages {
	return &averages{width: width, runs: make([]int64, lines), moments: make([]stats.Moments, lines*width)}
}

func (a *averages) line(line int) []stats.Moments { return a.moments[line*a.width:][:a.width] }

// addRun counts another run for a line, and returns where its values go and its number.
func (a *averages) addRun(line int) (columns []stats.Moments, n float64) {
	a.runs[line]++
	return a.line(line), float64(a.runs[line])
}

// addMeans takes the means of the blocks of one run as that run's values, and empties them.
func (a *averages) addMeans(blocks *averages) {
	for line, count := range blocks.runs {
		if count == 0 {
			continue
		}
		columns, n := a.addRun(line)
		for i, m := range blocks.line(line) {
			columns[i].Add(m.Mean, n)
		}
	}
	clear(blocks.runs)
	clear(blocks.moments)
}

// appendLine appends each column's mean and standard error, and the count of runs.
func (a *averages) appendLine(cells []view.Cell, line int) []view.Cell {
	runs := a.runs[line]
	for _, m := range a.line(line) {
		cells = append(cells, view.FloatCell(m.Mean), view.FloatCell(m.StandardError(float64(runs))))
	}
	return append(cells, view.IntCell(runs))
}

// A StepsError says that rows of the same number are not of the same step or time.
type StepsError struct {
	Column string
	Align  string // what names that column in a Query
	Row    int
	Tables [2]string
	Values [2]float64
}

func (e *StepsError) Error() string {
	return fmt.Sprintf("the rows do not match: in row %d, %s is %v in %s and %v in %s",
		e.Row, e.Column, e.Values[0], e.Tables[0], e.Values[1], e.Tables[1])
}

// A window is some consecutive slots of a group, as many as can be averaged at once.
type window struct {
	*group
	from, to int
	lines    *averages // nil until they are averaged

	// firsts has, for each line, the first column of the table that came first.
	firsts   []firstValue
	mismatch *StepsError
}

type firstValue struct {
	in    *input
	value float64
}

// checkedWindows cuts the groups into windows, and unless the query says how rows are matched, checks that they do.
func (t *Table) checkedWindows(ctx context.Context, maxBytes int) (windows []*window, err error) {
	const bytesPerLine, bytesPerValue = 24, 16
	maxLines := max(maxBytes/(bytesPerLine+bytesPerValue*len(t.values)), 1)
	for _, g := range t.groups {
		for from := 0; from < g.slots; from += maxLines {
			windows = append(windows, &window{group: g, from: from, to: min(from+maxLines, g.slots)})
		}
	}
	if t.query.Align == "" {
		err = t.checkSteps(ctx, windows, maxLines)
	}
	return windows, err
}

// writeAveragedRows gives a line for each row of each group.
func (t *Table) writeAveragedRows(ctx context.Context, sink Sink, maxBytes int) error {
	windows, err := t.checkedWindows(ctx, maxBytes)
	if err != nil {
		return err
	}
	for _, w := range windows {
		if w.lines == nil {
			if err := t.average(ctx, w); err != nil {
				return err
			}
		}
		if err := t.writeWindow(sink, w); err != nil {
			return err
		}
		w.lines = nil
	}
	return nil
}

// checkSteps fails with a [StepsError] if the first column rises in every run, and differs in a row that
// two of a group have. It must see all runs before a line is written, and keeps as many as it may.
func (t *Table) checkSteps(ctx context.Context, windows []*window, maxLines int) error {
	var mismatch *StepsError
	for _, w := range windows {
		if err := t.average(ctx, w); err != nil {
			return err
		}
		mismatch = cmp.Or(mismatch, w.mismatch)
		if maxLines -= w.to - w.from; maxLines < 0 {
			w.lines = nil
		}
	}
	if mismatch != nil && t.hasSteps() {
		return mismatch
	}
	return nil
}

func (t *Table) average(ctx context.Context, w *window) error {
	w.lines = newAverages(w.to-w.from, len(t.values))
	w.firsts = make([]firstValue, w.to-w.from)
	defer func() { w.firsts = nil }()
	var blocks *averages
	for _, of := range w.runs {
		into := w.lines
		if len(of.tables) > 1 {
			if blocks == nil {
				blocks = newAverages(w.to-w.from, len(t.values))
			}
			into = blocks
		}
		err := t.withReader(ctx, of, t.program.Passes, func(r *reader) error {
			for _, in := range of.tables {
				if err := r.read(ctx, in, func(*view.Block) error { t.addRows(w, into, r, in); return nil }); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if into == blocks {
			w.lines.addMeans(blocks)
		}
	}
	return nil
}

// addRows adds those of the reader's rows that lie in the window.
func (t *Table) addRows(w *window, into *averages, r *reader, in *input) {
	// Each value comes from a field of the rows, or else from a slice.
	fields := make([]*view.Field, len(t.values))
	others := make([][]float64, len(t.values))
	for j := range t.values {
		if v := &t.values[j]; v.output == nil && in.layout.ordered[v.field] != nil {
			fields[j] = in.layout.ordered[v.field]
		} else {
			others[j] = r.floats(v, 0) // All that are lacking share their NaN.
		}
	}
	first := t.watchedField(in)
	block := r.block
	matching := byNumber{t.query.Rows}
	firstSlot := matching.slot(block.First, in.rows, w.slots)
	slotStep := matching.slot(block.Row(1), in.rows, w.slots) - firstSlot

	for i := range block.Count {
		row := block.At(i)
		slot := firstSlot + i*slotStep
		if t.aligned != noField {
			slot = w.slotOf(in.layout.ordered[t.aligned].Float(row))
		}
		if slot < w.from || slot >= w.to {
			continue
		}
		if first != nil {
			t.compareFirst(w, slot, firstValue{in, first.Float(row)})
		}
		columns, n := into.addRun(slot - w.from)
		for j, field := range fields {
			if field != nil {
				columns[j].Add(field.Float(row), n)
			} else {
				columns[j].Add(others[j][i], n)
			}
		}
	}
}

// slotOf returns the slot for a value of the column that rows are matched by.
func (g *group) slotOf(step float64) int {
	slot, _ := slices.BinarySearch(g.steps, step)
	return slot
}

func (t *Table) compareFirst(w *window, slot int, next firstValue) {
	switch first := &w.firsts[slot-w.from]; {
	case first.in == nil:
		*first = next
	case first.value != next.value && w.mismatch == nil:
		w.mismatch = &StepsError{
			Column: t.fieldName(0), Row: byNumber{t.query.Rows}.row(slot, w.slots),
			Tables: [2]string{first.in.Name, next.in.Name}, Values: [2]float64{first.value, next.value},
		}
		w.mismatch.Align = t.alignName()
	}
}

func (t *Table) writeWindow(sink Sink, w *window) error {
	if w.from == 0 {
		if err := sink.Start(w.keys); err != nil {
			return err
		}
	}
	name := t.describe(w.group)
	var cells []view.Cell
	for line, runs := range w.lines.runs {
		if runs == 0 {
			continue
		}
		for i, m := range w.lines.line(line) {
			if math.IsNaN(m.Mean) {
				tallyFor(&t.Remarks.NaN, t.values[i].column.Given).add(name)
			}
		}
		cells = append(cells[:0], t.slotCell(w.group, w.from+line))
		cells = w.lines.appendLine(cells, line)
		if err := sink.Line(cells); err != nil {
			return err
		}
	}
	return nil
}

// slotCell returns what a slot stands for: the number of a row, or a value of the aligned column.
func (t *Table) slotCell(g *group, slot int) view.Cell {
	switch {
	case t.aligned == noField:
		return view.IntCell(int64(byNumber{t.query.Rows}.row(slot, g.slots)))
	case t.fields[t.aligned].Kind == parse.Float64:
		return view.FloatCell(g.steps[slot])
	}
	return view.IntCell(int64(g.steps[slot]))
}
