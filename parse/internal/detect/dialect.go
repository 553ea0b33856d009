package detect

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// separators are those that are detected, in the order in which they are tried.
const separators = ";\t,| "

// ChooseDialect returns the dialect of line, which the reader just returned,
// and leaves it split that way.
func (d *Detector) ChooseDialect(line []byte) (split.Dialect, split.Census) {
	s := d.Split
	if s.Options.Delimiter != 0 || len(s.Options.Widths) > 0 {
		return d.try(line, s.Options.Delimiter)
	}
	// The first separator that cuts numbers out cleanly wins; failing that, the one that gives most.
	best := byte(split.Blanks)
	bestScore := -1
	for _, separator := range []byte(separators) {
		if !d.maySeparate(line, separator) {
			continue
		}
		dialect, census := d.try(line, separator)
		if separator != split.Blanks && len(s.Fields) == 1 || separator == '|' && s.Fields[0].IsEmpty() {
			continue
		}
		if separator == '\t' && census.Numbers > 0 && census.Words == 0 && emptyPattern(s.Fields) != 0 {
			if !d.tabsSeparate(line, dialect) {
				continue
			}
			s.Split(line, dialect)
		}
		if census.Values() == 0 {
			continue
		}
		if s.IsLoneRepeat(line) {
			return d.try(line, d.separatorBelow())
		}
		if !s.IsCutWrongly() {
			return dialect, census
		}
		score := 2*census.Values() - census.Words
		if score > bestScore || score == bestScore && separator == split.Blanks {
			best = separator
			bestScore = score
		}
	}
	return d.try(line, best)
}

// separatorBelow returns the separator of the next line that shows one, which
// after repeat counts is a comma or blanks.
func (d *Detector) separatorBelow() byte {
	defer d.In.Return(d.In.Bookmark())
	for range enoughRecords {
		line, ok := d.In.Next()
		text := bytes.TrimSpace(line)
		switch {
		case !ok:
			return split.Blanks
		case d.Split.IsAside(line):
		case bytes.Contains(text, []byte(",")) && !bytes.Contains(text, []byte("(")):
			return ','
		case bytes.ContainsAny(text, " \t"):
			return split.Blanks
		}
	}
	return split.Blanks
}

// maySeparate reports whether cutting line at separator is worth a try.
func (d *Detector) maySeparate(line []byte, separator byte) bool {
	if separator == ',' && d.Split.Options.Decimal == ',' && bytes.IndexByte(line, '"') < 0 {
		return false
	}
	return separator == split.Blanks || bytes.IndexByte(line, separator) >= 0
}

// try cuts line at separator.
func (d *Detector) try(line []byte, separator byte) (split.Dialect, split.Census) {
	dialect := split.Dialect{Separator: separator, Marks: literal.Point}
	switch decimal := d.Split.Options.Decimal; {
	case decimal == ',':
		dialect.Marks = literal.Comma
	case decimal == 0 && (separator == ';' || separator == '\t'):
		dialect.Marks = literal.AnyMark
	}
	d.Split.Split(line, dialect)
	return dialect, d.Split.Census()
}

// emptyPattern returns a hash of which fields, apart from the last, are empty: 0 for none.
func emptyPattern(fields []split.Field) (pattern uint64) {
	for i := range fields[:len(fields)-1] {
		if fields[i].IsEmpty() {
			pattern = pattern*31 + uint64(i) + 1
		}
	}
	return pattern
}

// tabsSeparate tells what the doubled or leading tabs mean in the line that was
// just split. They enclose empty fields if the rows all have as many tabs but
// not in the same places, or if the line above has a name for each field.
// Otherwise they only line the columns up.
func (d *Detector) tabsSeparate(first []byte, dialect split.Dialect) bool {
	s := d.Split
	fields := len(s.Fields)
	pattern := emptyPattern(s.Fields)
	s.Split(d.In.Above(first), dialect)
	separate := len(s.Fields) == fields && s.Census().Words == fields

	defer d.In.Return(d.In.Bookmark())
	for range enoughRecords {
		line, ok := d.In.Next()
		if !ok || d.In.Offset > lines.MaxKept {
			break
		}
		if s.IsAside(line) {
			continue
		}
		s.Split(line, dialect)
		if len(s.Fields) != fields {
			isFooter := len(s.Fields) == 1
			return separate && isFooter
		}
		separate = separate || emptyPattern(s.Fields) != pattern
	}
	return separate
}

// isIndexHeading reports whether the fields are ",0,1,2", which pandas writes
// above columns that have no names, or R's "","1","2".
func isIndexHeading(fields []split.Field) bool {
	if len(fields) < 2 || fields[0].Start < fields[0].End {
		return false
	}
	first := 0
	if fields[0].Quoted {
		first = 1
	}
	for i, f := range fields[1:] {
		if f.Class != split.Finite || f.Traits.Has(literal.Float) || f.Whole != uint64(first+i) {
			return false
		}
	}
	return true
}
