package parse

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A wrapping says how many lines each row takes. The zero value stands for one.
type wrapping struct {
	lines   int
	detect  bool // the widths of the lines are to show that
	isGuess bool // from the first few lines
}

func (w wrapping) joinsLines() bool { return w.lines > 1 || w.detect }

var errNoCycle error = &message.Refusal{Reason: "the rows do not wrap"}

// A joiner makes one row of several lines. It keeps their line ends, which pass
// for blanks, so that the table's format prints them back.
type joiner struct {
	outline.Wrap
	row   []byte
	parts []rowPart
}

// A rowPart is one line of a row.
type rowPart struct{ start, line int }

func (j *joiner) reset(w outline.Wrap) {
	j.Wrap = w
	j.row = j.row[:0]
	j.parts = j.parts[:0]
}

// readWrappedRows reads to the end of the text.
func (r *rowReader) readWrappedRows(j *joiner) error {
	for {
		if len(j.parts) == 0 {
			if err := r.readInBulk(len(j.Widths)); err != nil {
				return err
			}
		}
		line, ok := r.in.Next()
		if !ok {
			break
		}
		if err := r.readPart(j, line); err != nil {
			return err
		}
	}
	if r.in.Err == nil && len(j.parts) > 0 {
		return message.Refusef(j.parts[len(j.parts)-1].line,
			"short row: each row takes %d lines, and the last one has %d; the file was cut short, or has lost a line", len(j.Widths), len(j.parts))
	}
	return r.in.Err
}

// readPart reads a line that may be a part of a row.
func (r *rowReader) readPart(j *joiner, line []byte) error {
	s := r.split
	if s.IsAside(line) {
		if len(j.parts) > 0 {
			r.profile.Disprove() // it will be printed above the row
		}
		return r.kept.addNote(line, r.profile.Rows, false)
	}
	isDue := j.Repeats && !r.inFooter() && j.Dialect.Separator == split.Blanks
	if isDue && len(j.parts) > 0 && split.CountPlainFields(line) == j.Widths[len(j.parts)] {
		return r.addPlainPart(j, line)
	}
	s.Split(line, j.Dialect)
	census, width := s.Census(), outline.PartWidth(s)
	if err := r.in.CheckText(line); err != nil {
		return err
	}
	switch {
	case r.inFooter() && census.Words == 0:
		return r.interruption()
	case r.inFooter(), len(j.parts) == 0 && r.profile.Rows > 0 && !census.MostlyValues():
		return r.readLine(line)
	case census.Values() == 0:
		return message.Refusef(r.in.Line, "text inside a row that takes %d lines: %s", len(j.Widths), message.Quote(line))
	case j.Repeats && width != j.Widths[len(j.parts)]:
		return message.Refusef(r.in.Line, "each row takes %d lines, and this one of them has %d fields in place of %d",
			len(j.Widths), width, j.Widths[len(j.parts)])
	}

	j.parts = append(j.parts, rowPart{len(j.row), r.in.Line})
	if len(j.parts) == len(j.Widths) {
		j.row = append(j.row, line...)
		return r.readJoined(j)
	}
	j.appendLine(s, r.in.End)
	if j.Dialect.Separator != split.Blanks || len(s.Comment()) > 0 || s.Respelled {
		r.profile.Disprove()
	}
	if comment := s.Comment(); len(comment) > 0 {
		if err := r.kept.addNote(comment, r.profile.Rows, false); err != nil {
			return err
		}
	}
	return r.checkRowLength(j)
}

// addPlainPart adds a later line of a row that has just the fields that it
// should have. They are checked with the whole row.
func (r *rowReader) addPlainPart(j *joiner, line []byte) error {
	j.parts = append(j.parts, rowPart{len(j.row), r.in.Line})
	j.row = append(j.row, line...)
	if len(j.parts) == len(j.Widths) {
		return r.readJoined(j)
	}
	j.row = append(j.row, r.in.End...)
	return r.checkRowLength(j)
}

func (r *rowReader) checkRowLength(j *joiner) error {
	if len(j.row) > lines.MaxLength {
		return message.Refusef(r.in.Line, "the row is longer than the limit of %d MiB", lines.MaxLength>>20)
	}
	return nil
}

// appendLine adds the fields of the line just split, and what separates them from those of the next.
func (j *joiner) appendLine(s *split.Splitter, lineEnd string) {
	separator := j.Dialect.Separator
	if separator == split.ByWidths {
		j.row = append(j.row, bytes.TrimRight(s.Line[:s.Content], " ")...)
		return
	}
	j.row = append(j.row, s.Line[:s.Content]...)
	if separator != split.Blanks && outline.PartWidth(s) == len(s.Fields) {
		j.row = append(j.row, separator)
	}
	j.row = append(j.row, lineEnd...)
}

// readJoined reads the row whose last line has come.
func (r *rowReader) readJoined(j *joiner) error {
	defer j.reset(j.Wrap)
	misfit := -1
	if r.splitRow(j.row) {
		if misfit = r.profile.FirstMisfit(r.split); misfit < 0 {
			return r.takeRow()
		}
	}
	r.markCutOff(misfit)
	refusal := r.whyNoRow(misfit)
	for _, part := range j.parts {
		if misfit >= 0 && part.start <= int(r.split.Fields[misfit].Start) {
			refusal.Line = part.line
		}
	}
	return refusal
}
