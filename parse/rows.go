package parse

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// A rowReader reads the lines from a table's first row on, and decides which
// of them are rows, notes, footer or damage.
type rowReader struct {
	in       *lines.Reader
	split    *split.Splitter
	warnings *message.Warnings
	outliner *outline.Finder
	profile  *profile.Profile
	vector   *vector.Reader // nil if every line is to take the plain path
	kept     *keptText
	out      *sink

	acceptShort bool
	isBlock     bool // an outline says that the reader ends with the last row
	laterStart  int  // see outline.Top.LaterStart

	// What onlyFooterFollows has found holds down to this line.
	emptyUntil    int
	emptyIsFooter bool

	isClosed bool // the latest row has ended its matrix

	// The first line below a row that is neither a row nor a comment starts the footer.
	footerLine    int    // 0 until then
	footerStart   []byte // that line
	numericFooter int    // the count of lines from there on that are mostly numbers
}

// readRows reads to the end of the text.
func (r *rowReader) readRows() error {
	for {
		if err := r.readInBulk(1); err != nil {
			return err
		}
		line, ok := r.in.Next()
		if !ok && r.in.Err == nil && r.isBlock && r.inFooter() {
			return r.interruption()
		}
		if !ok {
			return r.in.Err
		}
		if err := r.readLine(line); err != nil {
			return err
		}
	}
}

// readInBulk takes as many of the next rows as the vector path can, each of so many lines.
func (r *rowReader) readInBulk(lines int) error {
	if r.vector == nil || r.profile.Rows == 0 || r.inFooter() || r.isClosed || !r.out.takesCells() {
		return nil
	}
	r.vector.Comments = r.kept
	return r.vector.Read(lines)
}

func (r *rowReader) inFooter() bool { return r.footerLine != 0 }

// readLine is the plain path, which can read any line.
func (r *rowReader) readLine(line []byte) error {
	if r.split.IsAside(line) {
		return r.readAside(line)
	}
	if r.profile.Rows > 0 && r.isEmptyRow(line) && r.onlyFooterFollows() {
		return r.kept.addNote(line, r.profile.Rows, false)
	}
	if !r.splitRow(line) {
		return r.readOther(line, false, -1)
	}
	misfit := r.profile.FirstMisfit(r.split)
	switch {
	case misfit < 0 && !r.inFooter():
		return r.takeRow()
	case misfit < 0 && r.split.Census().Values() > 0:
		return r.interruption()
	}
	return r.readOther(line, true, misfit)
}

// isEmptyRow reports whether line has nothing but separators, as the unused rows of a spreadsheet have.
func (r *rowReader) isEmptyRow(line []byte) bool {
	separator := r.profile.Dialect.Separator
	for _, c := range line {
		if c != separator && c != '"' && !split.IsBlank(c) {
			return false
		}
	}
	return bytes.IndexByte(line, separator) >= 0 && separator != split.Blanks
}

// onlyFooterFollows reports whether the table has no row below the empty one just read.
func (r *rowReader) onlyFooterFollows() bool {
	if r.in.Line <= r.emptyUntil {
		return r.emptyIsFooter
	}
	defer r.in.Return(r.in.Bookmark())
	r.emptyIsFooter = true
	for start := r.in.Size(); r.in.Size()-start <= lines.MaxKept; {
		r.emptyUntil = r.in.Line
		line, ok := r.in.Next()
		if !ok {
			break
		}
		if !r.split.IsAside(line) && !r.isEmptyRow(line) {
			r.emptyIsFooter = !r.splitRow(line) || r.profile.FirstMisfit(r.split) >= 0
			break
		}
	}
	return r.emptyIsFooter
}

// splitRow cuts line as the table's rows are cut, and reports whether it is as wide.
func (r *rowReader) splitRow(line []byte) bool {
	return r.split.SplitRow(line, r.profile.Dialect, r.profile.Roles, r.profile.OpenEnd)
}

// readAside keeps a comment or a blank line.
func (r *rowReader) readAside(line []byte) error {
	if r.profile.Roles[0] == split.Textual && !r.inFooter() {
		if r.isCommentedRow(line) {
			r.warnings.Add(message.CommentedRow, r.in.Line, line)
		}
	} else if r.profile.Rows > 0 && endsWithRow(line, r.split, r.profile) {
		r.warnings.Add(message.JoinedRow, r.in.Line, line)
	}
	return r.kept.addNote(line, r.profile.Rows, false)
}

// isCommentedRow reports whether a comment may be a row whose first text starts with a mark.
func (r *rowReader) isCommentedRow(line []byte) bool {
	text := r.split.Uncomment(line)
	marks := line[:len(line)-len(text)]
	if len(text) == 0 || len(marks) == 0 || split.IsBlank(marks[len(marks)-1]) {
		return false
	}
	return r.splitRow(text) && r.profile.FirstMisfit(r.split) < 0
}

// readOther keeps the line just split as footer, or refuses it as a damaged row.
// If it is as wide as the table, misfit is its first field that does not fit, or -1.
func (r *rowReader) readOther(line []byte, wide bool, misfit int) error {
	if err := r.in.CheckText(line); err != nil {
		return err
	}
	if r.repeatsHeader(line) {
		return r.kept.addNote(line, r.profile.Rows, false)
	}
	r.markCutOff(misfit)
	if r.inFooter() {
		if r.isMeantAsRow(line, wide) {
			return r.interruption()
		}
		return r.kept.addNote(line, r.profile.Rows, false)
	}
	// The reason comes first, since isMeantAsRow may cut the line in another way.
	refusal := r.whyNoRow(misfit).With(r.split.SkipRemedy(r.laterStart)...)
	if r.profile.Rows == 0 || r.isMeantAsRow(line, wide) {
		return refusal
	}
	r.footerLine = r.in.Line
	r.footerStart = bytes.Clone(line)
	r.warnings.Add(message.Footer, r.in.Line, line)
	return r.kept.addNote(line, r.profile.Rows, false)
}

// repeatsHeader reports whether the line just split is a line of the header that
// a restarted job has printed again. Numbers in it would make it a count or a
// row, and a message may recur without any restart.
func (r *rowReader) repeatsHeader(line []byte) bool {
	isText := !r.split.Census().MostlyValues() && r.split.Fields[0].Class != split.Finite
	return isText && !r.inFooter() && r.profile.Rows > 0 &&
		r.kept.isInHeader(line) && !message.IsComplaint(line)
}

// startsInBracket reports whether the header ends with an opening bracket, so that no row can stand after that.
func (r *rowReader) startsInBracket() bool {
	_, above := lines.CutLast(r.kept.header)
	return outline.OpensBracket(bytes.TrimSpace(above))
}

// takeRow adds the line just split to the table.
func (r *rowReader) takeRow() error {
	s := r.split
	if s.ClosesMatrix && !r.startsInBracket() {
		return message.Refuse(r.in.Line, message.Quote(s.Line)+" has a bracket whose partner does not end the line above the rows")
	}
	r.isClosed = s.ClosesMatrix
	if how := r.howCutShort(); how != "" {
		last := s.Text(&s.Fields[len(s.Fields)-1])
		if !r.acceptShort {
			return message.Refusef(r.in.Line, "cut short: the last value, %s, %s", message.Quote(last), how).With(message.TakeAsItIs)
		}
		r.warnings.Add(message.CutShort, r.in.Line, last)
	}
	if err := r.profile.AddRow(s); err != nil {
		return err
	}
	if comment := s.Comment(); len(comment) > 0 {
		if err := r.kept.addNote(comment, r.profile.Rows-1, true); err != nil {
			return err
		}
	}
	return r.out.storeRow(s)
}
