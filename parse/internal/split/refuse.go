package split

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
)

// RefuseField says why f, a field of the line last split, cannot stand in a column of numbers.
func (s *Splitter) RefuseField(f *Field, line int) *message.Refusal {
	text := s.Text(f)
	refuse := func(cause string, remedies ...message.Remedy) *message.Refusal {
		return message.Refuse(line, message.Quote(text)+" "+cause).With(remedies...)
	}
	digits := bytes.TrimLeft(text, "+-")
	switch class := f.Class; {
	case class == Stars && bytes.ContainsAny(text, "0123456789"):
		return s.withWidths(refuse("has a value that overflowed its Fortran field and is lost, and touches another"))
	case class == Stars:
		return refuse("is a value that overflowed its Fortran field and is lost", message.NewRemedy("%s makes it NaN", flagname.Missing, "*"))
	case class == CutOff:
		return refuse("is cut off inside a number", message.NewRemedy("%s makes it NaN", flagname.Missing, string(text)))
	case class == touching && literal.IsNumber(text, literal.Point):
		return refuse("has a point, although the comma is named as decimal mark; groups of digits are not read")
	case class == touching:
		return s.withWidths(refuse("looks like columns that touch"))
	case class == overflow:
		refusal := refuse("is too large for float64 (out of range)", message.NewRemedy("%s makes it NaN", flagname.Missing, string(text)))
		refusal.Misfit = s.MisfitAt(f, line)
		return refusal
	case class == hexadecimal, HasPrefix(digits, "0x"), HasPrefix(digits, "0X"):
		return refuse("is a hexadecimal number, which is not read; print decimal numbers")
	case class == complexNumber:
		return refuse("is a complex number that is incomplete, or has a part that float64 cannot hold")
	case class == tooManyRepeats:
		return refuse("is a repeat count beyond the limit on the values that such counts may stand for").Final()
	case class == grouped && bytes.Contains(text, []byte(".")):
		return refuse("has groups of digits, which are not read", SeparatorRemedies(s.Line)...)
	case class == grouped:
		return refuse("has a decimal comma or groups of digits", decimalComma).With(SeparatorRemedies(s.Line)...)
	case class == several:
		return refuse("mixes separators", decimalComma).With(SeparatorRemedies(s.Line)...)
	case class == unpaired:
		return refuse("has a bracket without its partner")
	}
	refusal := refuse("is not a number", message.MakeMissing(text))
	refusal.Misfit = s.MisfitAt(f, line)
	return refusal
}

// MisfitAt returns the place of f, a field of the line last split.
func (s *Splitter) MisfitAt(f *Field, line int) message.Misfit {
	column := slices.IndexFunc(s.Fields, func(other Field) bool { return other.Start == f.Start })
	return message.Misfit{Line: line, Column: column, Fields: len(s.Fields)}
}

// OpenQuote is the cause to give after a text for which HasOpenQuote holds.
const OpenQuote = " has a quote that does not close on its line"

func (s *Splitter) withWidths(r *message.Refusal) *message.Refusal {
	r.Otherwise = flagname.Widths.String() + " cuts a row by the widths of all its fields"
	return r.With(s.guessWidths())
}

var decimalComma = message.NewRemedy("if its commas are decimal marks, use %s", flagname.Decimal, ",")

// SeparatorRemedies returns the remedies that name one of the signs in line as the separator.
func SeparatorRemedies(line []byte) (remedies []message.Remedy) {
	const words = "if that is the separator, use %s"
	for _, c := range []byte(",;|:&/~^\t ") {
		name := string(rune(c))
		switch c {
		case '\t':
			name = "tab"
		case ' ':
			name = "space"
		}
		if bytes.IndexByte(bytes.TrimSpace(line), c) >= 0 {
			remedies = append(remedies, message.NewRemedy(words, flagname.Delimiter, name))
		}
	}
	return remedies
}

// guessWidths cuts the line last split where its fields end, and those that
// touch after as many decimals as the last of them has.
func (s *Splitter) guessWidths() message.Remedy {
	var ends []int
	for i := range s.Fields {
		f := &s.Fields[i]
		text := s.Text(f)
		decimals := len(text) - bytes.LastIndexByte(text, '.')
		for j := 1; j < len(text) && f.Class.IsFlaw(); j++ {
			afterDecimals := f.Class == touching && j >= decimals && text[j-decimals] == '.'
			if afterDecimals || (text[j] == '*') != (text[j-1] == '*') {
				ends = append(ends, int(f.Start)+j)
			}
		}
		ends = append(ends, int(f.End))
	}
	return CutAt(ends)
}

// CutAt returns the remedy that cuts each row at these offsets.
func CutAt(ends []int) message.Remedy {
	widths := make([]string, len(ends))
	start := 0
	for i, end := range ends {
		widths[i] = strconv.Itoa(end - start)
		start = end
	}
	const readable = 8 // A list also keeps blank fields at the end of a line.
	if len(widths) > readable && len(slices.Compact(slices.Clone(widths))) == 1 {
		widths = widths[:1]
	}
	return message.NewRemedy("if the columns have fixed widths, try %s", flagname.Widths, strings.Join(widths, ","))
}

// SkipRemedy returns the remedy that makes header of so many lines, unless there
// are none, or the line just split has Fortran's stars and so is surely a row.
func (s *Splitter) SkipRemedy(lines int) []message.Remedy {
	if lines == 0 || s.Census().Stars > 0 {
		return nil
	}
	return []message.Remedy{message.SkipLines(lines)}
}

// CommentRemedy returns the remedy that makes a comment of line. Naming its mark
// ends the use of the usual ones, so it also names those that header has.
func (s *Splitter) CommentRemedy(line, header []byte) message.Remedy {
	r := message.Remedy{Words: "if it is a comment, use %s", Flag: flagname.Comments}
	for _, mark := range defaultComments {
		isUsed := HasPrefix(header, mark) || bytes.Contains(header, []byte("\n"+mark))
		if isUsed && len(s.Options.Comments) == 0 {
			r.Values = append(r.Values, mark)
		}
	}
	line = line[SkipBlanks(line, 0):]
	isLetter := func(c rune) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80 }
	end := bytes.IndexFunc(line, func(c rune) bool { return !isLetter(c) })
	if end < 0 {
		end = len(line)
	}
	r.Values = append(r.Values, string(line[:max(end, min(len(line), 1))]))
	return r
}
