package parse

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A column may hold labels of which some pass for numbers: chromosomes 1, 2 and X,
// or the ids ab12cd and 1234e5. This file tells such a column from measured values
// with a stray word among them, which is damage.

// LabelColumns returns the columns of text whose like may pass for numbers in
// another file. Options.TextColumns then reads them as text there too.
func (b Block) LabelColumns() (columns []int) {
	for rest := b.labels.found; rest != 0; rest &= rest - 1 {
		columns = append(columns, bits.TrailingZeros64(rest))
	}
	return columns
}

// MayHoldLabels reports whether some column of numbers could as well hold labels:
// it has no sign and no point, and a name or else one width.
func (b Block) MayHoldLabels() bool { return b.labels.arePossible }

// labelSigns is what a table shows of labels in its first 64 columns.
type labelSigns struct {
	found       uint64 // a bit for each column
	arePossible bool
}

// labelSigns looks at the table just read.
func (p *pass) labelSigns(t *Table) (signs labelSigns) {
	layout := &p.profile.Layout
	for c, bounds := range layout.FirstFields[:min(t.Cols, 64)] {
		first, sizes := layout.First[bounds.Start:bounds.End], layout.Spacings[c][profile.FieldSize]
		switch {
		case p.profile.Roles[c] == split.Textual:
			if isCode(first) || slices.Contains(p.options.TextColumns, c) {
				signs.found |= 1 << c
			}
		case !p.profile.Columns[c].Traits.Has(literal.AnyMark|literal.Negative) && split.IsAlphanumeric(first):
			signs.arePossible = signs.arePossible || len(t.Columns) > 0 || isCode(first) && sizes.Least == sizes.Most
		}
	}
	return signs
}

// isCode reports whether text is like the id ab12cd.
func isCode(text []byte) bool {
	const shortest = 4
	return len(text) >= shortest && split.IsAlphanumeric(text) && bytes.ContainsAny(text, "0123456789")
}

// maxLabelColumns bounds how often a text is read again for them.
const maxLabelColumns = 4

// tryLabels reads a text as one table in which the column of a misfit is text, if that holds labels.
func (p *Parser) tryLabels(from source, at message.Misfit) (blocks []Block, found bool, err error) {
	if at.Line == 0 || len(p.TextColumns) >= maxLabelColumns || slices.Contains(p.TextColumns, at.Column) {
		return nil, false, nil
	}
	if err := p.begin(from); err != nil {
		return nil, false, err
	}
	if !p.pass.tallyLabels(at).areLabels() {
		return nil, false, p.pass.in.Err
	}
	defer func(given []int) { p.TextColumns = given }(p.TextColumns)
	p.TextColumns = append(slices.Clip(p.TextColumns), at.Column)
	blocks, err = p.readWhole(from, wrapping{})
	if refusal, refused := err.(*message.Refusal); refused {
		if blocks, found, err := p.tryLabels(from, refusal.Misfit); found || err != nil {
			return blocks, found, err
		}
	}
	return blocks, true, err
}

// A labelTally counts the rows by what they have in one column.
type labelTally struct {
	numbers, words   int
	codes, summaries int // among the words

	followsNumbers bool // in some row a column of numbers stands to its left
	firstWord      string
	wordsDiffer    bool
	startsWithWord bool
	hasLoneWord    bool // between two numbers
	latestWords    int  // since the last number
}

// tallyLabels counts the rows around a misfit. The tally is empty if one of them can be no label.
func (p *pass) tallyLabels(at message.Misfit) (t labelTally) {
	p.in.Release()
	s := &p.split
	var dialect split.Dialect
	isRow, isSpoiled := false, false
	for line, ok := p.in.Next(); ok; line, ok = p.in.Next() {
		if s.IsAside(line) || p.in.Line <= p.options.SkipRows {
			continue
		}
		if isRow {
			s.Split(line, dialect)
		} else {
			dialect, _ = p.outliner.CutAlone(line)
		}
		isRow = (len(s.Fields) == at.Fields || len(s.Fields) == at.Fields+1 && s.Fields[at.Fields].IsEmpty()) && s.Census().Values() > 0
		switch {
		case isRow:
			isSpoiled = isSpoiled || !t.add(s, at.Column)
		case p.in.Line < at.Line:
			t, isSpoiled = labelTally{}, false
		case !isSpoiled:
			return t
		}
		if isSpoiled && p.in.Line >= at.Line {
			return labelTally{}
		}
	}
	return t
}

// add counts the row just split, and reports whether its field can be a label.
func (t *labelTally) add(s *split.Splitter, column int) bool {
	f := &s.Fields[column]
	text := s.Text(f)
	t.followsNumbers = t.followsNumbers || slices.ContainsFunc(s.Fields[:column], func(left split.Field) bool { return left.Class == split.Finite })
	switch {
	case f.Class == split.Missing:
		return true
	case f.Class.IsFlaw() && isCode(text) && len(text) > len("1e999"): // It is too large for a number.
	case f.Class != split.Word:
		t.numbers++
		t.hasLoneWord = t.hasLoneWord || t.latestWords == 1
		t.latestWords = 0
		return split.IsAlphanumeric(text)
	}
	t.startsWithWord = t.startsWithWord || t.numbers == 0
	if t.words == 0 {
		t.firstWord = string(text)
	}
	t.wordsDiffer = t.wordsDiffer || string(text) != t.firstWord
	t.words++
	t.latestWords++
	if isCode(text) {
		t.codes++
		return true
	}
	if literal.IsAnyOf(text, "total", "sum", "mean", "avg", "average", "median", "std", "stdev", "min", "max") {
		t.summaries++
	}
	return isName(text) && !message.IsComplaint(s.Line)
}

// isName reports whether a word names something, rather than stands for no value.
func isName(word []byte) bool { return word[0] >= 'A' && !split.LooksNumeric(word) }

// areLabels reports whether the words are too many, and too orderly, to be damage.
func (t labelTally) areLabels() bool {
	switch {
	case t.codes > 0 && t.words >= t.numbers:
		return true
	case t.followsNumbers && !t.wordsDiffer: // One word among results stands for those that are missing.
		return false
	case min(t.words, t.numbers) < 2 || t.words == t.summaries:
		return false
	}
	// A word above the numbers may be a setting, and one between them a message.
	// A single row of numbers may be a count or a box.
	return t.words > t.numbers || !t.startsWithWord && !t.hasLoneWord
}

// possibleLabel returns where rows with other labels may have passed for text: at the end
// of the header of the table just read, or at the start of its footer, if the label there
// comes again or is a single letter.
func (p *pass) possibleLabel(t *Table) message.Misfit {
	first := p.rows.footerStart
	if first == nil || !p.rows.splitRow(first) || p.profile.FirstMisfit(&p.split) != 0 {
		return p.misfit
	}
	label := first[:min(int(p.split.Fields[0].End)+1, len(first))]
	recurs := bytes.Count([]byte("\n"+t.Footer), append([]byte("\n"), label...)) > 1
	isLetter := len(label) == len("X,") && p.profile.Dialect.Separator != split.Blanks
	if !recurs && !isLetter {
		return p.misfit
	}
	return message.Misfit{Line: p.rows.footerLine, Fields: t.Cols}
}
