package table

import (
	"context"
	"math"

	"github.com/collecth5/collect-h5/internal/view"
)

// maxAverageBytes bounds the memory for averages row by row. If they need more, the
// runs are read in several passes.
const maxAverageBytes = 128 << 20

// averages holds some lines that are being averaged over runs. Each has a slot.
type averages struct {
	width   int       // columns in a line
	runs    []int64   // by slot
	moments []moments // by slot, then by column
}

func newAverages(slots, width int) *averages {
	return &averages{width: width, runs: make([]int64, slots), moments: make([]moments, slots*width)}
}

// addRun counts another run for a slot, and returns where its values go and its number.
func (a *averages) addRun(slot int) (columns []moments, n float64) {
	a.runs[slot]++
	return a.moments[slot*a.width:][:a.width], float64(a.runs[slot])
}

// appendLine appends each column's mean and standard error, and the count of runs.
func (a *averages) appendLine(cells []view.Cell, slot int) []view.Cell {
	runs := a.runs[slot]
	for _, m := range a.moments[slot*a.width:][:a.width] {
		cells = append(cells, view.FloatCell(m.mean), view.FloatCell(m.standardError(float64(runs))))
	}
	return append(cells, view.IntCell(runs))
}

// writeAveragedRuns gives a line for each group, from the means of its runs.
func (t *Table) writeAveragedRuns(ctx context.Context, sink Sink) error {
	groups := &t.survey.groups
	lines := newAverages(len(groups.all), len(t.survey.numeric))
	err := t.eachDigest(ctx, false, func(d *digest) error {
		g, err := groups.find(d.run)
		if err != nil {
			return err
		}
		if d.rows == 0 {
			return nil
		}
		columns, n := lines.addRun(g.place)
		for i := range columns {
			columns[i].add(d.mean(i), n)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, g := range groups.all {
		if lines.runs[g.place] == 0 {
			continue
		}
		if err := sink.Start(g.keys); err != nil {
			return err
		}
		if err := sink.Line(lines.appendLine(nil, g.place)); err != nil {
			return err
		}
	}
	return nil
}

// An alignment says which rows of different runs are averaged, by giving them the
// same slot. Runs are aligned at their starts, or at their ends if the slice is
// counted from there.
type alignment struct{ slice view.Slice }

// slots returns how many a table of so many rows needs.
func (a alignment) slots(rows int) int {
	span := a.slice.Of(rows)
	if a.slice.FromEnd() {
		return rows - span.First
	}
	return span.Count
}

// slot returns the slot for a row of a table that has so many, in a group of so many slots.
func (a alignment) slot(row, rows, slots int) int {
	if a.slice.FromEnd() {
		return slots - (rows - row)
	}
	span := a.slice.Of(rows)
	return (row - span.First) / span.Step
}

// row returns the number for a slot's line, which is negative if counted from the end.
func (a alignment) row(slot, slots int) int {
	if a.slice.FromEnd() {
		return slot - slots
	}
	return a.slice.Of(math.MaxInt / 2).Row(slot)
}

// A pass averages some consecutive lines of the result. The slots of all groups, one
// group after the other, are numbered through.
type pass struct {
	*Table
	align      alignment
	firstSlots []int // by the place of a group
	from, to   int
	lines      *averages
}

// writeAveragedRows gives a line for each row of each group.
func (t *Table) writeAveragedRows(ctx context.Context, sink Sink, maxBytes int) error {
	p := pass{Table: t, align: alignment{t.query.Rows}}
	total := 0
	for _, g := range t.survey.groups.all {
		p.firstSlots = append(p.firstSlots, total)
		total += g.slots
	}
	width := len(t.survey.numeric)
	const bytesPerCount, bytesPerMoments = 8, 16
	slotsPerPass := max(maxBytes/(bytesPerCount+bytesPerMoments*width), 1)
	p.lines = newAverages(min(slotsPerPass, total), width)
	for p.from = 0; p.from < total; p.from = p.to {
		p.to = min(p.from+slotsPerPass, total)
		clear(p.lines.runs)
		clear(p.lines.moments)
		if err := t.eachSource(ctx, func(s source) error { return p.add(ctx, s) }); err != nil {
			return err
		}
		for _, g := range t.survey.groups.all {
			if err := p.write(sink, g); err != nil {
				return err
			}
		}
	}
	return nil
}

// share returns the range of a group's own slots that this pass covers. It may be empty.
func (p *pass) share(g *group) (from, to int) {
	first := p.firstSlots[g.place]
	return max(p.from-first, 0), min(p.to-first, g.slots)
}

// line returns the index in p.lines for a group's own slot.
func (p *pass) line(g *group, slot int) int { return p.firstSlots[g.place] + slot - p.from }

func (p *pass) add(ctx context.Context, s source) error {
	g, err := p.survey.groups.find(s.Run)
	if err != nil {
		return err
	}
	from, to := p.share(g)
	if from >= to {
		return nil
	}
	return p.query.Rows.Read(ctx, s.Run, s.rowSize, func(block *view.Block) error {
		for i := range block.Count {
			slot := p.align.slot(block.Row(i), s.Rows, g.slots)
			if slot < from || slot >= to {
				continue
			}
			columns, n := p.lines.addRun(p.line(g, slot))
			row := block.At(i)
			for j, field := range p.survey.numeric {
				columns[j].add(s.fields[field].Float(row), n)
			}
		}
		return nil
	})
}

func (p *pass) write(sink Sink, g *group) error {
	from, to := p.share(g)
	if from == 0 && to > 0 {
		if err := sink.Start(g.keys); err != nil {
			return err
		}
	}
	var cells []view.Cell
	for slot := from; slot < to; slot++ {
		line := p.line(g, slot)
		if p.lines.runs[line] == 0 {
			continue
		}
		cells = append(cells[:0], view.IntCell(int64(p.align.row(slot, g.slots))))
		cells = p.lines.appendLine(cells, line)
		if err := sink.Line(cells); err != nil {
			return err
		}
	}
	return nil
}
