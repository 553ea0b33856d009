package parse

import (
	"bytes"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/names"
	"github.com/collecth5/collect-h5/parse/internal/outline"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A doubter looks at a text that read cleanly, but that a person might read in
// another way. It only warns.
type doubter struct {
	options  *Options
	split    *split.Splitter
	profile  *profile.Profile
	names    *names.Finder
	kept     *keptText
	warnings *message.Warnings

	isOutlined bool // the lines around the table have been checked already
}

// doubtTop looks at where t starts, once all its rows are known.
func (d *doubter) doubtTop(t *Table, firstLine int) {
	o, first := d.options, d.profile.Layout.First
	if d.kept.headerLines > o.SkipRows && !d.isOutlined {
		rest, above := lines.CutLast(d.kept.header)
		if endsWithRow(above, d.split, d.profile) {
			d.warnings.Add(message.JoinedRow, d.kept.headerLines, above)
		}
		// The rules of a banner come in pairs.
		if len(above) == len(first) && len(bytes.Trim(above, "*")) == 0 && !bytes.Contains(rest, []byte("***")) {
			d.warnings.Add(message.StarsHeader, d.kept.headerLines, nil)
		}
	}
	if _, above := lines.CutLast(d.kept.header); d.kept.headerLines > o.SkipRows && opensWithRow(above) && !d.split.IsAside(above) {
		d.warnings.Add(message.JoinedRow, firstLine-1, above)
	}
	if d.warnings.Has(message.NumericHeader) && !d.isOutlined && d.headerCountsRows() {
		d.warnings.Drop(message.NumericHeader)
	}
	if o.Wrap == 0 && len(t.Columns) == 0 && d.kept.headerLines > 0 {
		n := d.names.LinesPerRow(d.kept.header, names.Table{Cols: t.Cols, Separator: d.profile.Dialect.Separator})
		if n > 1 && t.Rows%n == 0 {
			d.warnings.AddCount(message.MayWrap, firstLine, n)
		}
	}
	if o.SkipRows == 0 && !d.isOutlined && d.startsWithHeading() {
		d.warnings.Add(message.HeadingAsRow, firstLine, first)
	}
	if d.profile.Dialect.Separator == ',' && o.Delimiter == "" && o.Decimal == 0 && len(t.Columns) == 0 && d.commasMayJoin() {
		d.warnings.Add(message.CutAtCommas, firstLine, nil)
	}
	if d.profile.Marks == literal.Comma && !d.profile.SureComma && o.Decimal == 0 {
		d.warnings.Add(message.Grouped, firstLine, nil)
	}
}

// opensWithRow reports whether line is like "A = [1 2", which leaves a bracket open after a first row.
func opensWithRow(line []byte) bool {
	_, row, found := bytes.Cut(line, []byte("["))
	return found && bytes.IndexByte(row, ']') < 0 && bytes.ContainsAny(row, "0123456789")
}

// doubtEncoding warns of names that depend on how a header was decoded that is not Unicode.
func (d *doubter) doubtEncoding(columns []string, line int) {
	for _, name := range columns {
		if utf8.RuneCountInString(name) != len(name) {
			d.warnings.Add(message.Encoding, line, []byte(name))
		}
	}
}

// doubtFooter looks at the footer of the last table of a text, which ends at
// lastLine. A crash message gets a warning of its own in place of that about
// the footer's first line, and marks that only close the table get none.
func (d *doubter) doubtFooter(footer string, lastLine int) {
	if footer == "" {
		return
	}
	text := append(d.kept.scratch[:0], footer...)
	d.kept.scratch = text
	number := lastLine - bytes.Count(text, []byte("\n")) - 1
	onlyCloses := true
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		number++
		if d.split.IsAside(line) {
			continue
		}
		if message.IsCrash(line) {
			d.warnings.Add(message.CrashFooter, number, line)
		}
		onlyCloses = onlyCloses && outline.IsClosingMark(line)
	}
	if onlyCloses || d.warnings.Has(message.CrashFooter) {
		d.warnings.Drop(message.Footer)
	}
}

// headerCountsRows reports whether a line of the header holds the count of the
// rows, or numbers whose product that is. No row can then be hiding in the header.
func (d *doubter) headerCountsRows() bool {
	s, p := d.split, d.profile
	all, hasText := p.AllTraits()
	for line := range bytes.SplitSeq(d.kept.header, []byte("\n")) {
		if s.IsAside(line) {
			continue
		}
		s.Split(line, p.Dialect)
		if len(s.Fields) == 1 {
			s.Split(line, split.Dialect{Separator: split.Blanks, Marks: literal.Point})
		}
		// What is left of a damaged row may hold that number by chance.
		c := s.Census()
		isUnlikeRow := len(s.Fields) == 1 || max(len(s.Fields)-len(p.Columns), len(p.Columns)-len(s.Fields)) > 1 ||
			!c.Floats && (hasText || all.Has(literal.Float)) && len(s.Fields) < len(p.Columns)+c.Words
		if isUnlikeRow && c.Values() >= c.Words && holdsCount(s.Fields, p.Rows) {
			return true
		}
	}
	return false
}

func holdsCount(fields []split.Field, count int) bool {
	product := 1.0
	for i := range fields {
		f := &fields[i]
		if f.Class != split.Finite || f.Traits.Has(literal.Float) {
			continue
		}
		product *= f.Value
		if f.Value == float64(count) {
			return true
		}
	}
	return count > 1 && product == float64(count)
}

// endsWithRow reports whether a line of text lost its line end, so that a row
// was printed onto it. That row is spelled like the others, and either touches
// the text or has their padding.
func endsWithRow(line []byte, s *split.Splitter, p *profile.Profile) bool {
	if len(p.Columns) < 2 || len(line) == 0 || !literal.IsDigit(line[len(line)-1]) {
		return false
	}
	text := s.Uncomment(line)
	return endsWithPaddedRow(text, s, p) || touchesRow(text, s, p)
}

func endsWithPaddedRow(text []byte, s *split.Splitter, p *profile.Profile) bool {
	first := p.Layout.First
	start := len(text) - len(first)
	if start <= 0 || !split.IsBlank(first[0]) || bytes.ContainsAny(text[:start], "=:") {
		return false
	}
	s.Split(text[start:], p.Dialect)
	return len(s.Fields) == len(p.Columns) && int(s.Fields[0].End) == p.Layout.FirstFields[0].End && spelledAlike(s.Fields, p.Columns)
}

func touchesRow(text []byte, s *split.Splitter, p *profile.Profile) bool {
	s.Split(text, p.Dialect)
	if len(s.Fields) < len(p.Columns) {
		return false
	}
	row := s.Fields[len(s.Fields)-len(p.Columns):]
	joint := s.Text(&row[0])
	return row[0].Class == split.Word && literal.IsDigit(joint[len(joint)-1]) && bytes.IndexByte(joint, '=') < 0 &&
		spelledAlike(row[1:], p.Columns[1:])
}

// spelledAlike reports whether fields, among them a float, are printed like these columns.
func spelledAlike(fields []split.Field, columns []profile.Column) bool {
	const spelling = literal.AnyFraction | literal.Fixed | literal.AnyExponent
	var all literal.Traits
	for i := range fields {
		f := &fields[i]
		if f.Class != split.Finite || f.Traits&spelling&^columns[i].Traits != 0 {
			return false
		}
		all |= f.Traits
	}
	return all.Has(literal.Float)
}

// startsWithIntegerIn reports whether the first row has an integer literal in column c.
func (d *doubter) startsWithIntegerIn(c int) bool {
	span := d.profile.Layout.FirstFields[c]
	return !bytes.ContainsAny(d.profile.Layout.First[span.Start:span.End], ".,eEdD")
}

// startsWithHeading reports whether the first row, above floats, is the count
// of the others, the 0,1,2 of pandas, or headings beside an empty corner.
func (d *doubter) startsWithHeading() bool {
	s, rows := d.split, d.profile.Rows
	if all, hasText := d.profile.AllTraits(); hasText || !all.Has(literal.Float) || rows < 3 {
		return false
	}
	if d.profile.Dialect.Separator == split.Blanks && bytes.IndexByte(d.profile.Layout.First, '.') >= 0 {
		return false // it is no count, and the others have separators
	}
	s.Split(d.profile.Layout.First, d.profile.Dialect)
	c := s.Census()
	corner := &s.Fields[0]
	if !c.Floats && c.Empty == 0 && corner.Class == split.Finite && corner.Whole == uint64(rows-1) && rows > 3 {
		return true
	}
	if d.kept.headerLines > 0 || d.profile.Dialect.Separator == split.Blanks || c.Numbers < 2 {
		return false
	}
	// Headings ascend, which tells them from most rows that lack their first value.
	for i := 2; i < len(s.Fields); i++ {
		if f := &s.Fields[i]; f.Class != split.Finite || f.Value <= s.Fields[i-1].Value {
			return false
		}
	}
	last := len(s.Fields) - 1
	countsFromZero := !c.Floats && last > 1 && corner.Value == 0 && s.Fields[1].Value == 1 && s.Fields[last].Value == float64(last)
	return corner.IsEmpty() || countsFromZero
}

// commasMayJoin reports whether commas that were taken for separators may be
// decimal marks or mark thousands: the header has too few names, or the second
// of two integers has leading zeros.
func (d *doubter) commasMayJoin() bool {
	if bytes.Contains(d.profile.Layout.First, []byte(", ")) {
		return false
	}
	columns := d.profile.Columns
	all, hasText := d.profile.AllTraits()
	isPair := len(columns) == 2 && !hasText && !all.Has(literal.AnyMark) && !columns[1].Traits.Has(literal.Negative)
	if isPair && columns[1].Traits.Has(literal.Padded) {
		return true
	}
	_, above := lines.CutLast(d.kept.header)
	if d.kept.headerLines <= d.options.SkipRows || d.split.IsAside(above) || bytes.Contains(above, []byte(", ")) {
		return false
	}
	named := d.names.CountAtCommas(above)
	return named < len(columns) && (named > 1 || named == 1 && isPair)
}
