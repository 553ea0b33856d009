package parse

import (
	"bytes"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A column may hold labels of which some pass for numbers: chromosomes 1, 2 and X,
// or the ids ab12cd and 1234e5. This file tells such a column from measured values
// with a stray word among them, which is damage.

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
	case f.Class != split.Word:
		t.numbers++
		t.hasLoneWord = t.hasLoneWord || t.latestWords == 1
		t.latestWords = 0
		return split.IsAlphanumeric(text)
	}
	t.startsWithWord = t.startsWithWord || t.numbers == 0
	t.words++
	t.latestWords++
	const shortestCode = 4
	if len(text) >= shortestCode && split.IsAlphanumeric(text) && bytes.ContainsAny(text, "0123456789") {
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
	case t.followsNumbers || min(t.words, t.numbers) < 2 || t.words == t.summaries:
		return false
	}
	// A word above the numbers may be a setting, and one between them a message.
	// A single row of numbers may be a count or a box.
	return t.words > t.numbers || !t.startsWithWord && !t.hasLoneWord
}

// labelInFooter returns where the footer of the table just read starts with two rows
// that have the same label. With only one number in each, they have passed for text.
func (p *pass) labelInFooter(t *Table) message.Misfit {
	first := p.rows.footerStart
	if first == nil || !p.rows.splitRow(first) || p.profile.FirstMisfit(&p.split) != 0 {
		return message.Misfit{}
	}
	label := first[:min(int(p.split.Fields[0].End)+1, len(first))]
	if bytes.Count([]byte("\n"+t.Footer), append([]byte("\n"), label...)) < 2 {
		return message.Misfit{}
	}
	return message.Misfit{Line: p.rows.footerLine, Fields: t.Cols}
}
