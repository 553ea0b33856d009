package parse

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// markCutOff takes a field of the line just split for the start of a number, if the text ends in it. misfit may be -1.
func (r *rowReader) markCutOff(misfit int) {
	if misfit < 0 || r.in.End != "" {
		return
	}
	s := r.split
	if f := &s.Fields[misfit]; f.Class == split.Word && int(f.End) == len(s.Line) && startsNumber(s.Text(f)) {
		f.Class = split.CutOff
	}
}

// whyNoRow says what is wrong with the line just split.
func (r *rowReader) whyNoRow(misfit int) *message.Refusal {
	s := r.split
	switch {
	case message.IsCrash(s.Line):
		return message.Refuse(r.in.Line, "an error message has broken into this row: "+message.Quote(s.Line))
	case misfit >= 0:
		return r.whyMisfit(misfit)
	case s.FirstFlaw() != nil:
		return r.withFirstWidths(s.RefuseField(s.FirstFlaw(), r.in.Line))
	}
	return r.whyWrongWidth()
}

// whyMisfit says why field i cannot stand in its column.
func (r *rowReader) whyMisfit(i int) *message.Refusal {
	s := r.split
	f := &s.Fields[i]
	text := s.Text(f)
	if f.Class == split.Finite && r.profile.Rows > 0 {
		top := r.profile.Layout.FirstFields[i]
		above := string(r.profile.Layout.First[top.Start:top.End])
		refusal := message.Refusef(r.in.Line, "column %d holds text above and the number %s here", i+1, message.Quote(text))
		refusal.Misfit = s.MisfitAt(f, r.in.Line)
		return refusal.With(message.NewRemedy("if that text stands for no value, %s makes it NaN", flagname.Missing, above))
	}
	if s.HasOpenQuote(f) {
		return message.Refuse(r.in.Line, message.Quote(text)+split.OpenQuote)
	}
	refusal := s.RefuseField(f, r.in.Line)
	if i == 0 && f.Class == split.Word && isName(text) && !r.profile.Columns[0].Traits.Has(literal.Float) {
		refusal.Remedies = nil // It may label its row, and then NaN would not mean the same.
	}
	return refusal
}

func (r *rowReader) whyWrongWidth() *message.Refusal {
	s, rows := r.split, r.profile.Rows
	fields, cols := len(s.Fields), len(r.profile.Columns)
	kind := "long"
	if fields < cols {
		kind = "short"
	}
	refusal := message.Refusef(r.in.Line, "%s row: the table has %d columns, this row %d", kind, cols, fields)
	if r.in.End == "" && fields < cols {
		refusal.Reason += "; the file was cut short"
		return refusal
	}
	if fields < cols && rows > 0 && r.profile.Dialect.Separator == split.Blanks && len(s.Line) == len(r.profile.Layout.First) {
		refusal = refusal.With(r.firstWidths()) // A field may be blank.
	}
	if r.profile.Dialect.Separator == '\t' || bytes.IndexByte(s.Line, '\t') >= 0 {
		refusal = refusal.With(message.NewRemedy("if each tab separates, use %s", flagname.Delimiter, "tab"))
	}
	if 0 < rows && rows <= outline.MaxLooseRows && !r.isBlock {
		refusal = refusal.With(message.NewRemedy(fmt.Sprintf("if each row takes %d lines, use %%s", rows+1), flagname.Wrap, strconv.Itoa(rows+1)))
		if r.laterStart == 0 {
			refusal = refusal.With(message.SkipLines(r.in.Line - 1))
		}
	}
	return refusal
}

// withFirstWidths adds the widths of the first row to a refusal that names other widths.
func (r *rowReader) withFirstWidths(refusal *message.Refusal) *message.Refusal {
	if r.profile.Rows > 0 && slices.ContainsFunc(refusal.Remedies, func(m message.Remedy) bool { return m.Flag == flagname.Widths }) {
		refusal = refusal.With(r.firstWidths())
	}
	return refusal
}

// firstWidths returns the remedy that cuts each row where the fields of the first one end.
func (r *rowReader) firstWidths() message.Remedy {
	var ends []int
	for _, span := range r.profile.Layout.FirstFields {
		ends = append(ends, span.End)
	}
	return split.CutAt(ends)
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
	_, c = r.outliner.CutAlone(line)
	if !c.MostlyValues() {
		return false
	}
	r.numericFooter++
	return c.Words == 0 || r.numericFooter > outline.MaxLooseRows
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
	return message.Refuse(r.footerLine, "text inside the table: "+message.Quote(r.footerStart)).
		With(r.split.CommentRemedy(r.footerStart, r.kept.header)).With(r.split.SkipRemedy(r.laterStart)...)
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

// breaksOff reports whether the table just refused at line is sound down to
// where its writer was stopped. See Error.Damaged.
func (p *pass) breaksOff(line int) bool {
	rows, cols := p.profile.Rows, len(p.profile.Columns)
	texts := 0
	for _, role := range p.profile.Roles {
		if role == split.Textual {
			texts++
		}
	}
	if rows < 2 && !p.sharesNames || 2*texts >= cols {
		return false
	}
	refused := p.in.Latest()
	if message.IsCrash(refused) || message.IsCrash(p.rows.footerStart) || bytes.IndexByte(refused, 0) >= 0 {
		return true
	}
	if p.rows.inFooter() || line != p.in.Line {
		return false
	}
	if p.in.End == "" {
		return true
	}
	// A short last line that is ended is usual in decks and in wrapped values.
	p.in.Limit(math.MaxInt64)
	next, _ := p.in.Next()
	return message.IsCrash(next)
}
