package outline

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// separators are those that are detected, in the order in which they are tried.
const separators = ";\t,| "

// chooseDialect returns the dialect of line, which the reader just returned,
// and leaves it split that way.
func (s *scanner) chooseDialect(line []byte) (split.Dialect, split.Census) {
	cut := s.split
	if cut.Options.Delimiter != 0 || len(cut.Options.Widths) > 0 {
		return s.try(line, cut.Options.Delimiter)
	}
	// The first separator that cuts numbers out cleanly wins; failing that, the one that gives most.
	best := byte(split.Blanks)
	bestScore := -1
	var dialect split.Dialect
	var census split.Census
	for _, separator := range []byte(separators) {
		if !s.maySeparate(line, separator) {
			continue
		}
		dialect, census = s.try(line, separator)
		if separator != split.Blanks && len(cut.Fields) == 1 || separator == '|' && cut.Fields[0].IsEmpty() {
			continue
		}
		if separator == '\t' && census.Numbers > 0 && census.Words == 0 && emptyPattern(cut.Fields) != 0 {
			if !s.tabsSeparate(line, dialect) {
				continue
			}
			cut.Split(line, dialect)
		}
		if census.Values() == 0 {
			continue
		}
		if cut.IsLoneRepeat(line) {
			return s.try(line, s.separatorBelow())
		}
		if !cut.IsCutWrongly() {
			return dialect, census
		}
		score := 2*census.Values() - census.Words
		if score > bestScore || score == bestScore && separator == split.Blanks {
			best = separator
			bestScore = score
		}
	}
	if best == split.Blanks { // That was the last to be tried.
		return dialect, census
	}
	return s.try(line, best)
}

// separatorBelow returns the separator of the next line that shows one, which
// after repeat counts is a comma or blanks.
func (s *scanner) separatorBelow() byte {
	defer s.in.Return(s.in.Bookmark())
	for range enoughRecords {
		line, ok := s.in.Next()
		text := bytes.TrimSpace(line)
		switch {
		case !ok:
			return split.Blanks
		case s.split.IsAside(line):
		case bytes.Contains(text, []byte(",")) && !bytes.Contains(text, []byte("(")):
			return ','
		case bytes.ContainsAny(text, " \t"):
			return split.Blanks
		}
	}
	return split.Blanks
}

// maySeparate reports whether cutting line at separator is worth a try.
func (s *scanner) maySeparate(line []byte, separator byte) bool {
	if separator == ',' && s.split.Options.Decimal == ',' && bytes.IndexByte(line, '"') < 0 {
		return false
	}
	if separator == split.Blanks {
		return true
	}
	return bytes.IndexByte(line, separator) >= 0 && (s.split.PlainOnly || !s.split.HasOnlyWords(line, separator))
}

// try cuts line at separator.
func (s *scanner) try(line []byte, separator byte) (split.Dialect, split.Census) {
	dialect := split.Dialect{Separator: separator, Marks: literal.Point}
	switch decimal := s.split.Options.Decimal; {
	case decimal == ',':
		dialect.Marks = literal.Comma
	case decimal == 0 && (separator == ';' || separator == '\t'):
		dialect.Marks = literal.AnyMark
	}
	s.isCutAtBlanks = s.isCutAtBlanks && separator == split.Blanks
	if !s.isCutAtBlanks {
		s.split.Split(line, dialect)
	}
	return dialect, s.split.Census()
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
func (s *scanner) tabsSeparate(first []byte, dialect split.Dialect) bool {
	cut := s.split
	fields := len(cut.Fields)
	pattern := emptyPattern(cut.Fields)
	cut.Split(s.in.Above(first), dialect)
	separate := len(cut.Fields) == fields && cut.Census().Words == fields

	defer s.in.Return(s.in.Bookmark())
	for range enoughRecords {
		line, ok := s.in.Next()
		if !ok || s.in.Offset > lines.MaxKept {
			break
		}
		if cut.IsAside(line) {
			continue
		}
		cut.Split(line, dialect)
		if len(cut.Fields) != fields {
			isFooter := len(cut.Fields) == 1
			return separate && isFooter
		}
		separate = separate || emptyPattern(cut.Fields) != pattern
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
