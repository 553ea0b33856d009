package parse

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
)

// A remedy that leads to a second refusal wastes the user's time. So each is
// tried, with whatever further flags it takes, and named only if it works,
// and if it neither throws rows away nor changes their meaning.

const (
	// maxRemedies is how many flags one piece of advice may chain.
	maxRemedies = 5

	// trialBudget is how many bytes all trials on one text may read. A remedy
	// that it does not suffice to try is named all the same.
	trialBudget = 32 << 20
)

var errBudget = errors.New("the trials have read enough")

// publicError turns a refusal into an *Error, and returns any other error as it is.
func publicError(err error) error {
	return advised(err, func(r message.Remedy) (string, bool) { return r.Typed(), true })
}

// advised is publicError with those remedies for which flagsFor has flags.
func advised(err error, flagsFor func(message.Remedy) (flags string, works bool)) error {
	refusal, ok := err.(*message.Refusal)
	if !ok {
		return err
	}
	var advice []string
	named := map[string]bool{} // by the words
	for _, remedy := range refusal.Remedies {
		if named[remedy.Words] {
			continue
		}
		if flags, works := flagsFor(remedy); works {
			advice = append(advice, remedy.Advice(flags))
			named[remedy.Words] = true
		}
	}
	if refusal.Otherwise != "" && (len(refusal.Remedies) == 0 || !named[refusal.Remedies[0].Words]) {
		advice = slices.Insert(advice, 0, refusal.Otherwise)
	}
	return &Error{Line: refusal.Line, Reason: strings.Join(slices.Insert(advice, 0, refusal.Reason), "; "), Damaged: refusal.Damaged}
}

// A trial tries remedies on one text.
type trial struct {
	parser *Parser
	given  Options
	line   int // that was refused
	text   source
	budget int64
}

// withWorkingRemedies is publicError for a text that can be read again.
func (p *Parser) withWorkingRemedies(err error, from source) error {
	refusal, refused := err.(*message.Refusal)
	if !refused {
		return err
	}
	if p.pass.outliner.SawProse() {
		refusal.Remedies = nil // Decks and logs are many, and no flag makes tables of them.
	}
	defer func(o Options) { p.Options = o }(p.Options)
	t := trial{parser: p, given: p.Options, line: refusal.Line, text: from, budget: trialBudget}
	return advised(err, func(r message.Remedy) (string, bool) { return t.follow(t.given, r, maxRemedies) })
}

// follow returns the flags with which the text is read, if it takes no more than
// so many remedies, starting with r.
func (t *trial) follow(o Options, r message.Remedy, remedies int) (flags string, works bool) {
	o = o.with(r)
	if o.Validate() != nil {
		return "", false
	}
	blocks, err := t.read(o)
	refusal, refused := err.(*message.Refusal)
	if !refused {
		return r.Typed(), err != nil || t.preservesRows(o, blocks)
	}
	i := slices.IndexFunc(refusal.Remedies, func(next message.Remedy) bool { return mayFollow(r, next) })
	if i < 0 || remedies == 1 {
		return "", false
	}
	flags, works = t.follow(o, refusal.Remedies[i], remedies-1)
	return r.Typed() + " " + flags, works
}

// preservesRows reports whether the blocks that were just read with o are what the text means.
func (t *trial) preservesRows(o Options, blocks []Block) bool {
	const maxMissing = 2 // More different words than that are labels.
	pass, first := &t.parser.pass, blocks[0]
	switch {
	case o.Wrap != t.given.Wrap: // Any few lines of numbers can be joined.
		return first.Rows > 1 && pass.joiner.Repeats
	case o.SkipRows != t.given.SkipRows:
		skipped := strings.SplitN(first.Header, "\n", o.SkipRows+1)
		rows, numbers := pass.countAsRows(skipped[min(t.given.SkipRows, len(skipped)):min(o.SkipRows, len(skipped))])
		return rows == 0 && first.Rows > 1 && numbers < first.Rows*first.Cols
	case len(o.Widths) > len(t.given.Widths) && t.line < first.firstLine:
		return false // The refused row has only become header.
	case len(o.Comments) > len(t.given.Comments):
		pass.split.Configure(t.given.forSplitter())
		for _, b := range blocks {
			kept := strings.Split(b.Footer, "\n")
			for _, note := range b.Notes {
				kept = append(kept, note.Text)
			}
			if slices.ContainsFunc(kept, func(line string) bool { return pass.isLabelledRow([]byte(line), b.Cols) }) {
				return false
			}
		}
	}
	return len(o.Missing) <= len(t.given.Missing)+maxMissing
}

// countAsRows returns how many of lines could be rows of the table last read, and how many numbers all hold.
func (p *pass) countAsRows(lines []string) (rows, numbers int) {
	all, _ := p.profile.AllTraits()
	for _, line := range lines {
		if p.split.IsAside([]byte(line)) {
			continue
		}
		fits := p.rows.splitRow([]byte(line)) && p.profile.FirstMisfit(&p.split) < 0
		c := p.split.Census()
		// Whole numbers above fractions may be counts.
		if fits && c.Values() > 0 && (c.Floats || !all.Has(literal.Float)) {
			rows++
		}
		if c.MostlyValues() {
			numbers += c.Values()
		}
	}
	return rows, numbers
}

// isLabelledRow reports whether line has a word, and then a value for each other column of a table.
func (p *pass) isLabelledRow(line []byte, cols int) bool {
	if p.split.IsAside(line) {
		return false
	}
	p.split.Split(line, p.profile.Dialect)
	c := p.split.Census()
	return c.Words == 1 && c.Values() >= max(cols-1, 2)
}

// mayFollow reports whether next deals with a further fault, rather than with
// what a wrong remedy has done. Enough of those would make a table of anything.
func mayFollow(r, next message.Remedy) bool {
	recutsText := r.Flag == flagname.SkipRows || r.Flag == flagname.Wrap || r.Flag == flagname.Widths || r.Flag == flagname.Delimiter
	switch next.Flag {
	case flagname.AcceptShort:
		return true
	case flagname.Missing:
		return !recutsText || next.Values[0] == "*"
	case flagname.Comments:
		return !recutsText
	}
	return false
}

// read reads the text with o, as far as the budget goes.
func (t *trial) read(o Options) ([]Block, error) {
	from := t.text
	if from.inMemory() {
		t.budget -= int64(len(from.text))
	} else {
		from.open = func() (io.Reader, error) {
			r, err := t.text.open()
			return &meteredReader{r, &t.budget}, err
		}
	}
	if t.budget < 0 {
		return nil, errBudget
	}
	t.parser.Options = o
	return t.parser.read(from)
}

type meteredReader struct {
	io.Reader
	budget *int64
}

func (m *meteredReader) Read(b []byte) (int, error) {
	if *m.budget < 0 {
		return 0, errBudget
	}
	n, err := m.Reader.Read(b)
	*m.budget -= int64(n)
	return n, err
}

// with returns o as it is once the flag of r is given too.
func (o Options) with(r message.Remedy) Options {
	value := strings.Join(r.Values, "")
	number, _ := strconv.Atoi(value) // It is 0 for a flag that takes none.
	switch r.Flag {
	case flagname.AcceptShort:
		o.AcceptShort = true
	case flagname.Comments:
		o.Comments = slices.Concat(o.Comments, r.Values)
	case flagname.Decimal:
		o.Decimal = rune(value[0])
	case flagname.Delimiter:
		o.Delimiter = value
	case flagname.Missing:
		o.Missing = slices.Concat(o.Missing, r.Values)
	case flagname.SkipRows:
		o.SkipRows = number
	case flagname.Wrap:
		o.Wrap = number
	case flagname.Widths:
		o.Widths = nil
		for width := range strings.SplitSeq(value, ",") {
			number, _ = strconv.Atoi(width)
			o.Widths = append(o.Widths, number)
		}
	}
	return o
}
