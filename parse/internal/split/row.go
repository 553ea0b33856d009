package split

import (
	"bytes"
)

// A Role is what a column has held so far.
type Role uint8

// The roles.
const (
	Undecided    Role = iota // only empty fields
	Inapplicable             // only n/a, and empty fields
	Absent                   // only missing values
	Numeric
	Textual
)

// Next returns the role of a column after f, and whether f can stand in it.
// A flaw passes for a number here.
func (r Role) Next(f *Field) (Role, bool) {
	switch {
	case r == Textual:
		return r, f.Class != Finite || f.Quoted
	case f.Class == Word:
		return Textual, r <= Inapplicable || r == Absent && f.Quoted
	case f.Class != Missing:
		return Numeric, true
	case f.mayBeText:
		return max(r, Inapplicable), true
	case f.Start < f.End:
		return max(r, Absent), true
	}
	return r, true
}

// Admits reports whether each of fields can stand in a column with its role.
func Admits(roles []Role, fields []Field) bool {
	for i := range fields {
		if _, ok := roles[i].Next(&fields[i]); !ok {
			return false
		}
	}
	return true
}

// SplitRow cuts line, and reports whether it has a field for each of roles.
// With openEnd, a separator is expected after the last field.
func (s *Splitter) SplitRow(line []byte, d Dialect, roles []Role, openEnd bool) bool {
	cols := len(roles)
	lastHasValues := roles[cols-1] != Undecided
	s.Split(line, d)
	if d.Separator != ByWidths && s.endsWithSeparator() {
		// A separator that was not expected is overlooked only where it cannot
		// hide a shifted field.
		if openEnd || len(s.Fields) == cols+1 && lastHasValues && s.Census().Empty == 1 {
			s.Fields = s.Fields[:len(s.Fields)-1]
		}
	}
	tabsWereDetected := d.Separator == '\t' && s.Options.Delimiter == 0
	if tabsWereDetected && (lastHasValues || openEnd) {
		return s.fitsAtTabsOrBlanks(line, d, cols)
	}
	return len(s.Fields) == cols
}

func (s *Splitter) endsWithSeparator() bool {
	return len(s.Fields) > 1 && s.Fields[len(s.Fields)-1].IsEmpty()
}

// fitsAtTabsOrBlanks reports whether line, which was just cut at tabs, has cols
// fields. Tabs may be mixed with spaces, or doubled to line columns up, so it
// cuts the line at all blanks if only that gives a row of numbers.
func (s *Splitter) fitsAtTabsOrBlanks(line []byte, d Dialect, cols int) bool {
	if len(s.Fields) == cols && s.Census().Flaws == 0 {
		return true
	}
	fields := len(s.Fields)
	s.Split(line, Dialect{Blanks, d.Marks})
	if len(s.Fields) == cols && s.Census().Numbers == cols {
		return true
	}
	s.Split(line, d)
	s.Fields = s.Fields[:fields]
	return fields == cols
}

// IsCutWrongly reports whether a field holds several numbers, or a part of a
// vector or of a complex number.
func (s *Splitter) IsCutWrongly() bool {
	for i := range s.Fields {
		f := &s.Fields[i]
		if f.Quoted || f.isOrdinary || f.Class.IsValue() {
			continue
		}
		if f.Class.hintsAtWrongCut() {
			return true
		}
		text := s.Text(f)
		if !LooksNumeric(text) {
			continue
		}
		hasHalfBrackets := bytes.ContainsAny(text, "([") != bytes.ContainsAny(text, ")]")
		if hasHalfBrackets || bytes.ContainsAny(text, ";\t") {
			return true
		}
	}
	return false
}

// FirstFlaw returns the first field that was meant as a number but is none, or nil.
func (s *Splitter) FirstFlaw() *Field {
	for i := range s.Fields {
		if s.Fields[i].Class.IsFlaw() {
			return &s.Fields[i]
		}
	}
	return nil
}

// DamagedField returns the word that spoils the line, if the rest of it shows
// that it was meant as a row of columns with these roles. c is the line's census.
func (s *Splitter) DamagedField(roles []Role, c Census) *Field {
	var spoiler *Field
	values, others := 0, 0
	for i := range s.Fields {
		f := &s.Fields[i]
		if roles[i] == Textual || roles[i] == Undecided {
			continue
		}
		if !f.Class.IsValue() && spoiler == nil {
			spoiler = f
		}
		if f.Start == f.End || f.Class == Stars && c.Words > 0 || f.Class == Word && !LooksNumeric(s.Text(f)) {
			others++
		} else {
			values++
		}
	}
	if values > others || values == others && s.Fields[0].Class == Finite {
		return spoiler
	}
	return nil
}
