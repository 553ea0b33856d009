package parse

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/outline"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// Options settle what detection will not guess. The zero value detects everything.
type Options struct {
	// Delimiter separates fields: one ASCII character, or `\t` or "tab", or
	// "space" for any run of blanks.
	Delimiter string

	// Decimal is the decimal mark, '.' or ','.
	Decimal rune

	// Comments are the marks that start a comment, in place of # % @ ! and //.
	Comments []string

	// SkipRows is the number of leading lines that are header whatever they hold.
	SkipRows int

	// Widths cuts each row into fields of so many bytes. A single width is
	// repeated to the end of the line.
	Widths []int

	// Wrap joins every so many lines into one row. With 0, lines are joined if
	// their widths go through a cycle; with 1, never.
	Wrap int

	// Missing lists fields that stand for NaN. An entry "*" also matches a
	// longer run of stars, as Fortran prints on overflow.
	Missing []string

	// TextColumns are read as text where their numbers could be labels, as 17 and
	// 1234e5 could, but not 1.5. They count from 0.
	TextColumns []int

	// Float makes a table of integers Float64 (so that "-0" is -0.0), unless
	// float64 would change one of them.
	Float bool

	// AcceptShort takes a text that seems to end inside its last value or its last
	// block, with a warning in place of the refusal.
	AcceptShort bool

	// NamedNumbers has [Parser.ParseAll] read a text whose lines are all like "energy = -1.5"
	// or "E=-1.1 M=0.1" as a table with these names.
	NamedNumbers bool
}

// MaxWrap is the limit on Options.Wrap.
const MaxWrap = outline.MaxWrap

// Validate returns an error, naming the flag, if the options make no sense.
func (o Options) Validate() error {
	delimiter, ok := o.delimiter()
	switch {
	case !ok:
		return fmt.Errorf(`%v %q: want "tab", "space" or one ASCII character that is no part of a number`, flagname.Delimiter, o.Delimiter)
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fmt.Errorf(`%v %q: want "." or ","`, flagname.Decimal, string(o.Decimal))
	case o.Decimal == ',' && delimiter == ',':
		return fmt.Errorf("%v and %v cannot both be a comma", flagname.Decimal, flagname.Delimiter)
	case o.SkipRows < 0:
		return fmt.Errorf("%v %d: want 0 or more", flagname.SkipRows, o.SkipRows)
	case o.Wrap < 0 || o.Wrap > MaxWrap:
		return fmt.Errorf("%v %d: want 1 to %d", flagname.Wrap, o.Wrap, MaxWrap)
	case len(o.TextColumns) > 0 && slices.Min(o.TextColumns) < 0:
		return fmt.Errorf("parse: the text column %d does not exist", slices.Min(o.TextColumns))
	case len(o.Widths) > 0 && delimiter != 0:
		return fmt.Errorf("%v and %v cannot be used together", flagname.Widths, flagname.Delimiter)
	}
	for _, w := range o.Widths {
		if w < 1 || w > lines.MaxLength {
			return fmt.Errorf("%v %d: want 1 to %d", flagname.Widths, w, lines.MaxLength)
		}
	}
	for _, mark := range o.Comments {
		if !isCommentMark(mark) {
			return fmt.Errorf("%v %q: want a mark that starts with neither a blank nor a number", flagname.Comments, mark)
		}
		if mark == string(rune(delimiter)) {
			return fmt.Errorf("%v and %v cannot both be %q", flagname.Comments, flagname.Delimiter, mark)
		}
	}
	for _, word := range o.Missing {
		if strings.ContainsAny(word, "\r\n\x00") {
			return fmt.Errorf("%v %q: want the text of one field", flagname.Missing, word)
		}
	}
	return nil
}

func isCommentMark(mark string) bool {
	if mark == "" || !utf8.ValidString(mark) || strings.ContainsAny(mark, "\r\n\x00") {
		return false
	}
	if strings.HasPrefix(mark, split.NoBreakSpace) { // It counts as a blank.
		return false
	}
	return !strings.ContainsAny(mark[:1], "0123456789+-. \t") || strings.HasPrefix(mark, "--")
}

// forSplitter returns the options that concern the fields of a line.
func (o *Options) forSplitter() split.Options {
	delimiter, _ := o.delimiter()
	return split.Options{Delimiter: delimiter, Decimal: o.Decimal, Comments: o.Comments, Widths: o.Widths, Missing: o.Missing, TextColumns: o.TextColumns}
}

// delimiter returns the separator asked for: 0 for none, ' ' for blanks.
func (o *Options) delimiter() (c byte, ok bool) {
	switch o.Delimiter {
	case "":
		return 0, true
	case `\t`, "\t", "tab":
		return '\t', true
	case "space":
		return ' ', true
	}
	c = o.Delimiter[0]
	return c, len(o.Delimiter) == 1 && ' ' <= c && c <= '~' && !strings.Contains(`0123456789+-.eEdD"`, o.Delimiter)
}
