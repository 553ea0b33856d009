// Package names finds the names of a table's columns in its header.
package names

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/intern"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// How far above the table its names may stand, in lines that are not blank.
const (
	nearLines = 4
	farLines  = 1000 // if only comments stand between, and the names are plainly such
)

// A Table is what the names have to fit.
type Table struct {
	Cols      int
	Separator byte
	RowNames  bool // the first column is text or quoted, as R prints the names of rows
}

// A Finder looks for names. It reuses its buffers from text to text.
type Finder struct {
	Split *split.Splitter // knows the comment marks

	pieces   [][]byte // of the line last cut
	words    [][]byte // of one piece
	cutBy    byte     // what separates the pieces
	atSpaces bool     // single spaces separate them, as they would the words of a sentence
	legend   [][]byte // the names of a legend, by column
	names    []string
	texts    intern.Pool
}

// A grade says how sure it is that a line holds the names.
type grade int

const (
	noNames      grade = iota
	descriptions       // such as units, which serve as names if there are no others
	plainWords         // which could also be a title
	surely
)

// Find returns the names of the columns, or none if it is in doubt. The slice is
// valid until the next call.
func (f *Finder) Find(header []byte, t Table) []string {
	f.names = f.names[:0]
	below, hasLegend := f.readNumberedLegend(header, t.Cols)
	if !hasLegend && f.readPlotLegend(header, t.Cols) {
		hasLegend = true
		_, below, _ = bytes.Cut(header[bytes.LastIndex(header, []byte("\n@"))+1:], []byte("\n"))
	}
	if f.findLine(below, t) < surely && hasLegend {
		f.keep(f.legend)
	}
	return f.names
}

// findLine keeps the lowest of the lines with the best grade.
func (f *Finder) findLine(header []byte, t Table) grade {
	best := noNames
	onlyComments := true
	for seen := 0; len(header) > 0 && best < surely && seen < farLines; {
		var line []byte
		header, line = lines.CutLast(header)
		if split.SkipBlanks(line, 0) == len(line) {
			continue
		}
		seen++
		isFar := seen > nearLines
		if isFar && !onlyComments {
			break
		}
		if seen > 1 && split.HasPrefix(line, "set ") { // a command for a plotting program
			continue
		}
		onlyComments = onlyComments && f.Split.IsAside(line)
		if g := f.gradeLine(line, t); g > best && (g == surely || !isFar) {
			best = g
			f.keep(f.pieces)
		}
	}
	if _, above := lines.CutLast(header); best == surely && f.isTopLevel(above, t) {
		f.keep(f.pieces)
	}
	return best
}

// isTopLevel reports whether line is like ",x,y", with another name for each column
// beside an empty corner. The line below it is then a further level, such as labels.
func (f *Finder) isTopLevel(line []byte, t Table) bool {
	if t.Separator == split.Blanks || len(line) == 0 || line[0] != t.Separator || f.gradeLine(line, t) != surely {
		return false
	}
	sorted := slices.SortedFunc(slices.Values(f.pieces), bytes.Compare)
	return t.Cols > 2 && len(slices.CompactFunc(sorted, bytes.Equal)) == t.Cols
}

// gradeLine cuts line into f.pieces, and grades them.
func (f *Finder) gradeLine(line []byte, t Table) grade {
	text, labelled := f.bare(line)
	switch {
	case !f.cutNames(text, t):
		return noNames
	case labelled && !isFormat(f.pieces[0]):
		return surely
	case describeColumns(f.pieces):
		return descriptions
	case f.readsLikeProse(t, f.Split.IsAside(line)):
		return noNames
	case mostlySymbols(f.pieces), f.cutBy == t.Separator && f.cutBy != ' ', f.cutBy == '\t':
		return surely
	}
	return plainWords
}

// readsLikeProse reports whether the pieces are parts of a sentence. The table's own
// separator makes names of any words, unless it is blanks or the line is a comment.
func (f *Finder) readsLikeProse(t Table, isComment bool) bool {
	switch {
	case f.atSpaces:
		return isProse(f.pieces)
	case f.cutBy == '\t', f.cutBy == t.Separator && f.cutBy != ' ' && !isComment && t.Cols > 1:
		return false
	}
	for _, name := range f.pieces {
		f.words = slices.AppendSeq(f.words[:0], bytes.FieldsSeq(name))
		isClause := f.cutBy == ',' && f.cutBy != t.Separator && len(f.words) > 2 && isProse(f.words)
		if isClause || slices.ContainsFunc(f.words, proseWords.has) || len(f.words) > 2 && slices.ContainsFunc(f.words, reportWords.has) {
			return true
		}
	}
	return false
}

func (f *Finder) keep(names [][]byte) {
	f.names = f.names[:0]
	for _, name := range names {
		f.names = append(f.names, f.texts.String(name))
	}
}

// Heads reports whether line could be the names of the columns or their units,
// and whether it can hardly be anything else. first is valid until the next call.
func (f *Finder) Heads(line []byte, t Table) (first []byte, fits, sure bool) {
	g := f.gradeLine(line, t)
	if g == noNames {
		return nil, false, false
	}
	if !f.Split.IsAside(line) && slices.ContainsFunc(f.pieces, isMeantAsValue) {
		return nil, false, false // it may as well be a damaged row
	}
	return f.pieces[0], true, g != plainWords
}

// isMeantAsValue reports whether text is a number, or a spreadsheet's error in place of one.
func isMeantAsValue(text []byte) bool {
	return literal.IsNumber(text, literal.AnyMark) || split.HasPrefix(text, "#") && split.LooksNumeric(text)
}

// LinesPerRow returns n if the header's last line has plainly n names for each
// column, as when each row takes n lines. Otherwise it returns 1.
func (f *Finder) LinesPerRow(header []byte, t Table) int {
	_, line := lines.CutLast(bytes.TrimRight(header, " \n"))
	text, _ := f.bare(line)
	f.cutAt(text, string(rune(cmp.Or(t.Separator, ' '))))
	if len(f.pieces) < 2*t.Cols || t.Cols < 2 {
		return 1
	}
	f.pieces = joinUnits(f.pieces)
	if len(f.pieces)%t.Cols != 0 || !areNames(f.pieces) || isProse(f.pieces) || !mostlySymbols(f.pieces) {
		return 1
	}
	return len(f.pieces) / t.Cols
}

// NamesEveryField reports whether the header's last line, cut at separator, has so many names.
func (f *Finder) NamesEveryField(header []byte, separator byte, fields int) bool {
	_, line := lines.CutLast(bytes.TrimRight(header, " \n"))
	f.cutAt(f.Split.Uncomment(line), string(rune(separator)))
	return len(f.pieces) == fields && len(f.pieces[fields-1]) > 0
}

// CountAtCommas returns how many names line has between its commas, or 0 if it holds other things.
func (f *Finder) CountAtCommas(line []byte) int {
	f.cutAt(line, ",")
	if !areNames(f.pieces) {
		return 0
	}
	return len(f.pieces)
}
