package parse

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/detect"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// whyNoRow says what is wrong with the line just split.
func (r *rowReader) whyNoRow(misfit int) string {
	s := r.split
	if message.IsCrash(s.Line) {
		return "an error message has broken into this row: " + message.Quote(s.Line)
	}
	if misfit >= 0 {
		return r.whyMisfit(misfit)
	}
	if f := s.FirstFlaw(); f != nil {
		return split.WhyNoNumber(f, s.Text(f))
	}
	return r.whyWrongWidth()
}

// whyMisfit says why field i cannot stand in its column.
func (r *rowReader) whyMisfit(i int) string {
	s := r.split
	f := &s.Fields[i]
	text := s.Text(f)
	if f.Class == split.Finite {
		return fmt.Sprintf("column %d holds text above and the number %s here; if that text stands for no value, --missing makes it NaN",
			i+1, message.Quote(text))
	}
	if s.HasOpenQuote(f) {
		return message.Quote(text) + split.OpenQuote
	}
	endsText := r.in.End == "" && int(f.End) == len(s.Line)
	if endsText && f.Class == split.Word && startsNumber(text) {
		f.Class = split.CutOff
	}
	return split.WhyNoNumber(f, text)
}

func (r *rowReader) whyWrongWidth() string {
	fields, cols := len(r.split.Fields), len(r.profile.Columns)
	kind := "long"
	if fields < cols {
		kind = "short"
	}
	hint := "; if its fields are cut wrongly, use --delimiter or --widths"
	switch {
	case r.laterStart != 0: // the hint for --skip-rows is the better one
		hint = ""
	case r.in.End == "" && fields < cols:
		hint = "; the file was cut short"
	case r.in.End != "" && r.profile.Rows <= detect.MaxNumericLines:
		hint += ", and if the lines above are header, --skip-rows"
	}
	return fmt.Sprintf("%s row: the table has %d columns, this row %d%s", kind, cols, fields, hint)
}

// startsNumber reports whether one more digit would make text a number.
func startsNumber(text []byte) bool {
	return literal.IsNumber(append(bytes.Clone(text), '0'), literal.AnyMark)
}

// isMeantAsRow tells a damaged row from a line of a footer.
func (r *rowReader) isMeantAsRow(line []byte, wide bool) bool {
	s, roles := r.split, r.profile.Roles
	c := s.Census()
	switch {
	case r.inFooter() && c.Words > c.Values()+1 && !slices.Contains(roles, split.Textual):
		return false // prose, though it may start with a number
	case r.in.End == "" && len(s.Fields) == 1 && startsNumber(s.Text(&s.Fields[0])),
		wide && (s.DamagedField(roles, c) != nil || c.Stars == len(roles)),
		startsLikeRow(s, roles, c):
		return true
	}
	// Its separator may be what is wrong with it.
	_, c = r.detector.ChooseDialect(line)
	if !c.MostlyValues() {
		return false
	}
	r.numericFooter++
	return c.Words == 0 || r.numericFooter > detect.MaxNumericLines
}

// startsLikeRow reports whether the line just split is the start of a row,
// perhaps with the message of whatever cut it short.
func startsLikeRow(s *split.Splitter, roles []split.Role, c split.Census) bool {
	values := 0
	for i := range min(len(s.Fields), len(roles)) {
		f := &s.Fields[i]
		role, fits := roles[i].Next(f)
		if !fits {
			var n literal.Number
			startsWithNumber := f.Class == split.Word && n.Scan(s.Text(f), literal.AnyMark) > 0
			isFraction := n.Traits.Has(literal.AnyMark) && !n.Traits.Has(literal.BarePoint)
			if startsWithNumber && (values > 0 || isFraction) {
				return true
			}
			break
		}
		if role != split.Textual && f.Start < f.End && f.Class != split.Stars {
			values++
		}
	}
	return values > 1 || values == 1 && c.Values() >= c.Words
}

// interruption refuses what seemed to be the footer, since a row follows it.
func (r *rowReader) interruption() error {
	return message.Refusef(r.footerLine, "text inside the table: %s; if it is a comment, name every comment mark with --comments%s",
		r.footerQuote, r.split.SkipHint(r.laterStart))
}

// howCutShort says why the last value of the line just split seems incomplete,
// if it does. A job that is restarted prints its header onto such a value.
func (r *rowReader) howCutShort() string {
	s := r.split
	comment := s.Comment()
	if len(comment) == 0 {
		if r.in.End == "" && r.looksCutShort() {
			return "is shorter than those above it and has no line end"
		}
		return ""
	}
	last := &s.Fields[len(s.Fields)-1]
	if last.Class != split.Finite || int(last.End) != s.Content || split.IsBlank(comment[0]) {
		return ""
	}
	top, _, _ := bytes.Cut(r.kept.header, []byte("\n"))
	if r.looksCutShort() || len(top) > 1 && bytes.Equal(top, comment) {
		return "runs into " + message.Quote(comment) + ", as when a job is killed and restarted"
	}
	return ""
}

// looksCutShort reports whether the line's last value is incomplete, judging by those above it.
func (r *rowReader) looksCutShort() bool {
	c := len(r.profile.Columns) - 1
	f := &r.split.Fields[c]
	if r.profile.Rows < 2 || int(f.End) != r.split.Content || r.profile.Roles[c] != split.Numeric {
		return false
	}
	if f.Class != split.Finite {
		nan, seen := r.profile.Word(c, textformat.NaN)
		emptyAbove := seen && nan == ""
		return f.IsEmpty() && !emptyAbove
	}
	return isShorter(f.Traits, r.profile.Columns[c].Traits)
}

// isShorter reports whether a number lacks digits that all those above it have.
func isShorter(own, above literal.Traits) bool {
	switch {
	case own.Has(literal.Exp1):
		return above.Has(literal.AnyExponent) && !above.Has(literal.Exp1)
	case own.Has(literal.Exp2):
		return above.Has(literal.Exp3) && !above.Has(literal.Exp1|literal.Exp2|literal.Fixed|literal.NoLetter)
	case own.Has(literal.Exp3):
		return false
	case above.Has(literal.AnyExponent) && !above.Has(literal.Fixed):
		return true
	}
	ownDecimals, _ := own.Fraction()
	decimals, same := above.Fraction()
	return same && ownDecimals < decimals
}
