package parse

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/parse/internal/message"
)

// A remedy that leads to a second refusal wastes the user's time. So each is
// tried, with whatever further flags it takes, and named only if it works.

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
	text   source
	budget int64
}

// withWorkingRemedies is publicError for a text that can be read again.
func (p *Parser) withWorkingRemedies(err error, from source) error {
	if !isRefusal(err) {
		return err
	}
	defer func(o Options) { p.Options = o }(p.Options)
	options := p.Options
	t := trial{parser: p, text: from, budget: trialBudget}
	return advised(err, func(r message.Remedy) (string, bool) { return t.follow(options, r, maxRemedies) })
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
		// Any few lines of numbers can be joined into one row.
		return r.Typed(), err != nil || r.Flag != flagname.Wrap || blocks[0].Rows > 1
	}
	i := slices.IndexFunc(refusal.Remedies, func(next message.Remedy) bool { return mayFollow(r, next) })
	if i < 0 || remedies == 1 {
		return "", false
	}
	flags, works = t.follow(o, refusal.Remedies[i], remedies-1)
	return r.Typed() + " " + flags, works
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
	return t.parser.tryReadings(from)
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
