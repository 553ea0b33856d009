package parse

import (
	"bytes"
	"slices"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// If rows of fixed widths each have one blank field, they read as a narrower table
// with its values in the wrong columns. Only the places of the fields show that.

// mayHaveBlankFields reports whether, in the table just read, some gap varies by
// more than a field, and no alignment to the left or right explains that.
func (p *pass) mayHaveBlankFields(t *Table) bool {
	if t.Reprints || t.Style != "" || p.profile.Dialect.Separator != split.Blanks || p.options.Delimiter != "" || p.wrap.joinsLines() {
		return false
	}
	return slices.ContainsFunc(p.profile.Layout.Spacings[:t.Cols], func(s profile.Spacing) bool {
		varies := func(m profile.Measure) bool { return s[m].Most-s[m].Least > s[profile.FieldSize].Least }
		return varies(profile.GapSize) && varies(profile.WithAfter) && varies(profile.WithBefore)
	})
}

// refuseBlankFields reads the blocks again that may have blank fields, and refuses the first that has.
func (p *Parser) refuseBlankFields(from source, blocks []Block) error {
	if !slices.ContainsFunc(blocks, func(b Block) bool { return b.mayHaveBlankFields }) {
		return nil
	}
	if err := p.begin(from); err != nil {
		return err
	}
	p.pass.in.Release()
	for _, b := range blocks {
		if !b.mayHaveBlankFields {
			continue
		}
		if ends := p.pass.findFixedColumns(b); len(ends) > b.Cols {
			refusal := message.Refusef(b.firstLine, "the rows have %d fields each, but these stand in %d columns, so some are blank", b.Cols, len(ends))
			refusal.Otherwise = flagname.Widths.String() + " cuts a row by the widths of all its fields"
			return refusal.With(split.CutAt(ends))
		}
	}
	return p.pass.in.Err
}

// findFixedColumns returns where the columns of b end, if its fields plainly stand in columns with blanks between them.
func (p *pass) findFixedColumns(b Block) []int {
	var filled []int // for each byte of a line, the rows that have a field there
	isEven := true   // all lines are equally long
	s := &p.split
	for rows := 1; rows <= b.Rows; {
		line, ok := p.in.Next()
		if ok && (p.in.Line < b.firstLine || s.IsAside(line)) {
			continue
		}
		s.Split(line, split.Dialect{Separator: split.Blanks, Marks: literal.Point})
		if len(s.Fields) != b.Cols || s.Respelled || bytes.IndexByte(line, '\t') >= 0 {
			return nil
		}
		isEven = isEven && (rows == 1 || len(line) == len(filled))
		filled = append(filled, make([]int, max(len(line)-len(filled), 0))...)
		for _, f := range s.Fields {
			for x := f.Start; x < f.End; x++ {
				filled[x]++
			}
		}
		const rowsBetweenLooks = 16
		if (rows%rowsBetweenLooks == 0 || rows == b.Rows) && !lineUp(filled, rows*b.Cols) {
			return nil
		}
		rows++
	}
	// One row that was typed in other places than the rest makes no column.
	ends, fields := columnsOf(filled)
	withBlanks := slices.DeleteFunc(fields, func(count int) bool { return count == b.Rows })
	hasOneWidth := ends[len(ends)-1] == len(ends)*ends[0] && !slices.ContainsFunc(ends, func(end int) bool { return end%ends[0] != 0 })
	if len(withBlanks) == 0 || !isEven && !hasOneWidth && len(withBlanks) < 3 && slices.Min(withBlanks) < 2 {
		return nil
	}
	return ends
}

// columnsOf returns where each run of filled bytes ends, and the most fields that have one of them in common.
func columnsOf(filled []int) (ends, fields []int) {
	most := 0
	for x, rows := range filled {
		most = max(most, rows)
		if rows > 0 && (x+1 == len(filled) || filled[x+1] == 0) {
			ends = append(ends, x+1)
			fields = append(fields, most)
			most = 0
		}
	}
	return ends, fields
}

// lineUp reports whether each of so many fields overlaps all others in its column.
func lineUp(filled []int, total int) bool {
	_, fields := columnsOf(filled)
	for _, count := range fields {
		total -= count
	}
	return total == 0
}
