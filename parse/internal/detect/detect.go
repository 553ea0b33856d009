// Package detect finds where a table starts, and how its lines are cut.
//
// Whether each line from there on is a row is for the row reader to say, so a
// wrong choice here ends in a refusal, never in a wrong table.
package detect

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A Detector looks at the head of a text. It reuses its buffers from text to text.
type Detector struct {
	In       *lines.Reader
	Split    *split.Splitter
	Warnings *message.Warnings
	// PlainOnly takes no shortcut, so that tests can compare.
	PlainOnly bool

	candidates [2]series
}

// A Table is what a detector has found.
type Table struct {
	Start   lines.Position // of the first row
	Dialect split.Dialect
	Fields  int  // of a row, with the empty one that OpenEnd makes
	OpenEnd bool // the rows that were seen all end with a separator

	// LaterStart is set if lines above the likeliest table were taken for its
	// first rows. It is the count of lines before that likeliest table.
	LaterStart int

	NumericLines int // above it, that hold nothing but numbers
}

// Find returns the table that starts after the next skipRows lines or further
// down. It leaves the reader at no particular line.
func (d *Detector) Find(skipRows int) (Table, error) {
	for range skipRows {
		_, ok := d.In.Next()
		if !ok || d.In.Offset > lines.MaxKept {
			break
		}
	}
	top := d.In.Position
	table, err := d.findSeries()
	if err != nil {
		return Table{}, err
	}
	d.In.Seek(top)
	judge := headerJudge{Detector: d, table: table}
	if err := judge.judgeLines(); err != nil {
		return Table{}, err
	}
	if len(table.roles) > split.MaxColumns {
		return Table{}, TooManyColumns(table.start.Line + 1)
	}
	return Table{
		Start:        table.start,
		Dialect:      table.dialect,
		Fields:       len(table.roles),
		OpenEnd:      table.openEnd,
		LaterStart:   judge.laterStart,
		NumericLines: judge.numericLines,
	}, nil
}

// TooManyColumns returns the refusal for a row at line that passes split.MaxColumns.
func TooManyColumns(line int) error {
	return message.Refusef(line, "more than the limit of %d columns", split.MaxColumns).Final()
}

// findSeries returns the series in the head of the text that is most like a table.
func (d *Detector) findSeries() (*series, error) {
	best, current := &d.candidates[0], &d.candidates[1]
	best.rows = 0
	current.rows = 0
	endSeries := func() {
		if current.outranks(best) {
			best, current = current, best
		}
		current.rows = 0
	}
	var lastLine []byte // that is no comment
	for d.In.Offset <= lines.MaxKept {
		at := d.In.Position
		line, ok := d.In.Next()
		if !ok {
			break
		}
		aside := d.Split.IsAside(line)
		if !aside && current.rows > 0 && d.extend(current, line) {
			if current.isSettled(d.Split.Options.Delimiter != 0) {
				return current, nil
			}
			continue
		}
		if err := d.In.CheckText(line); err != nil {
			if refusal, ok := err.(*message.Refusal); ok {
				refusal.Damaged = current.rows > 1 && !current.hasText
			}
			return nil, err
		}
		if !aside {
			lastLine = line
			endSeries()
			d.begin(current, line, at)
		}
	}
	endSeries()
	switch {
	case d.In.Err != nil:
		return nil, d.In.Err
	case best.rows > 0:
		return best, nil
	case d.In.Offset > lines.MaxKept:
		return nil, lines.TooMuchText(d.In.Line)
	case d.In.Line == 0:
		return nil, message.Refuse(0, "the file is empty")
	}
	return nil, message.Refuse(0, "no numbers, so no table").With(split.SeparatorRemedies(bytes.ReplaceAll(lastLine, []byte(" "), nil))...)
}

// begin starts r at line, unless that holds no value.
func (d *Detector) begin(r *series, line []byte, at lines.Position) {
	dialect, census := d.ChooseDialect(line)
	if census.Values() == 0 || isIndexHeading(d.Split.Fields) {
		r.rows = 0
		return
	}
	r.reset(at, dialect, census, len(d.Split.Fields))
	r.add(d.Split.Fields)
}

// extend adds line to r if it can be its next row, and reports whether it could.
func (d *Detector) extend(r *series, line []byte) bool {
	if r.isAllNumeric() && !d.PlainOnly {
		if numbers, hasFloat := d.Split.Skim(line, r.dialect); numbers == len(r.roles) {
			r.hasFloat = r.hasFloat || hasFloat
			r.rows++
			return true
		}
	}
	if !d.splitLike(r, line) || !r.admits(d.Split.Fields) {
		return false
	}
	r.add(d.Split.Fields)
	return true
}

// splitLike cuts line as the rows of r are cut, and reports whether it is as wide.
func (d *Detector) splitLike(r *series, line []byte) bool {
	if d.Split.SplitRow(line, r.dialect, r.roles, false) {
		return true
	}
	// The line may lack the separator that the rows so far end with.
	fields := d.Split.Fields
	return r.openEnd && len(fields) == len(r.roles)-1 && !fields[len(fields)-1].IsEmpty()
}
