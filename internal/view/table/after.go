package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/text/named"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// A NotFoundError says that no selected file has a number after a text.
type NotFoundError struct {
	Text       string
	OnlyTables bool // were searched, since the expressions need their columns
}

func (e *NotFoundError) Error() string {
	if e.OnlyTables {
		return fmt.Sprintf("no selected table has a number after the words %q in its own file, and files are never joined", e.Text)
	}
	return fmt.Sprintf("no selected file has a number after the words %q", e.Text)
}

// searchTexts finds the number after each text in each source. Unless the sources are needed for
// their columns, it returns only those that were asked for or are of a kind that has such a text.
func (s *selection) searchTexts(ctx context.Context, sources []*source, texts []string, needsColumns bool) ([]*source, error) {
	err := parallel.Each(len(sources), s.query.Jobs, func(i int) (err error) {
		sources[i].found, err = search(ctx, sources[i], texts)
		return err
	})
	if err != nil || len(sources) == 0 {
		return nil, err
	}
	for i, text := range texts {
		if !slices.ContainsFunc(sources, func(src *source) bool { return src.found[i].Present }) {
			return nil, &NotFoundError{text, needsColumns}
		}
	}
	kinds := kindsOf(sources, func(src *source) bool {
		return slices.ContainsFunc(src.found, func(c view.Cell) bool { return c.Present })
	})
	var kept []*source
	for _, src := range sources {
		if !needsColumns && !src.asked && !kinds[src.kind] {
			continue
		}
		kept = append(kept, src)
		if i := slices.Index(src.found, view.Cell{}); i >= 0 {
			s.Remarks.NotFound.addAbout(texts[i], src.name)
		}
	}
	return kept, nil
}

func search(ctx context.Context, src *source, texts []string) ([]view.Cell, error) {
	s := searcher{texts: texts, found: make([]view.Cell, len(texts))}
	inputs, err := allBlocks(src)
	if err != nil {
		return nil, err
	}
	// Printing a table back takes much longer than to look at the lines around it.
	for _, in := range inputs {
		entry, err := in.open()
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(texts, func(text string) bool { return mayHold(entry.Entry, text) }) {
			err = writeText(ctx, inputs, &s)
			s.scan(s.rest, len(s.rest))
			return s.found, err
		}
	}
	return s.found, nil
}

func mayHold(e *schema.Entry, text string) bool {
	if e.Kind == schema.Bytes || e.Type.Class == element.Record || e.Difference != "" {
		return true
	}
	inNote := slices.ContainsFunc(e.Notes, func(n parse.Note) bool { return strings.Contains(n.Text, text) })
	return inNote || strings.Contains(e.Header, text) || strings.Contains(e.Footer, text)
}

// allBlocks returns the entries of a source with those of its blocks that were not selected.
func allBlocks(src *source) (all []*input, err error) {
	first := src.inputs[0]
	if first.block == noBlock {
		return src.inputs, nil
	}
	selected := src.inputs
	for block := 0; ; block++ {
		if len(selected) > 0 && selected[0].block <= block {
			all = append(all, selected[0])
			selected = selected[1:]
			continue
		}
		other := &input{Bookmark: first.Bookmark}
		other.Name = path.Join(src.name, strconv.Itoa(block))
		_, err := other.open()
		switch {
		case err == nil:
			all = append(all, other)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case len(selected) == 0:
			return all, nil
		}
	}
}

// A searcher is an io.Writer that keeps the number after the last occurrence of each text.
type searcher struct {
	texts []string
	found []view.Cell
	rest  []byte // that is not searched yet
}

// lookAhead is how far behind a text its number may stand.
const lookAhead = 1024

func (s *searcher) Write(piece []byte) (int, error) {
	s.rest = append(s.rest, piece...)
	if end := len(s.rest) - 8*lookAhead; end > 64*lookAhead {
		// A cut after a blank leaves the start of each word as it is.
		if cut := bytes.LastIndexAny(s.rest[:end], " \t\r\n") + 1; cut > end/2 {
			end = cut
		}
		s.scan(s.rest, end)
		s.rest = append(s.rest[:0], s.rest[end:]...)
	}
	return len(piece), nil
}

// scan looks at the occurrences that start before end.
func (s *searcher) scan(text []byte, end int) {
	for i, wanted := range s.texts {
		for limit := min(end+len(wanted)-1, len(text)); ; {
			start := bytes.LastIndex(text[:limit], []byte(wanted))
			if start < 0 {
				break
			}
			stop := start + len(wanted)
			limit = stop - 1
			if splitsWord(text, start) || splitsWord(text, stop) {
				continue
			}
			if number := numberIn(text[stop:min(stop+lookAhead, len(text))]); number.Present {
				s.found[i] = number
				break
			}
		}
	}
}

func splitsWord(text []byte, at int) bool {
	isInWord := func(c byte) bool { return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }
	return at > 0 && at < len(text) && isInWord(text[at-1]) && isInWord(text[at])
}

const anyNumber = `([-+−]?(?:(?:\d+(?:,\d+)*\.?\d*|\.\d+)(?:[ed][-+]?\d+)?|(?:nan|inf|infinity)\b)|\*{3,})`

var (
	// numberInLine finds the first that starts a word, so none in "H2O" or "(eV/A^3)", or that is wrapped, as in "= tensor(0.5)".
	numberInLine = lazyPattern(`(?i)^([^\r\n]*?(?:[=:][ \t]*[a-z0-9_.]*[(\["']+|[ \t=:,;|]))??` + anyNumber)
	// numberBelow finds one that starts the next line, if this has nothing more to say.
	numberBelow = lazyPattern(`(?i)^([ \t=:]*[\r\n]\s*)` + anyNumber)
	// grouped finds commas that can only separate thousands.
	grouped = lazyPattern(`^[-+]?\d{1,3}(?:,\d{3})+(?:,\d{3}|\.\d+)$`)
	// noValue finds an assignment that was cut off.
	noValue = lazyPattern(`^[ \t]*[=:]\s*$`)
)

// numberIn returns the number that follows a text, or nothing if that was prose. Where
// there should be one, as in Fortran's stars, it returns NaN, lest an earlier one count.
func numberIn(following []byte) view.Cell {
	match := numberInLine().FindSubmatch(following)
	if match == nil {
		match = numberBelow().FindSubmatch(following)
	}
	if match == nil && !noValue().Match(following) {
		return view.Cell{}
	}
	var number string
	if match != nil {
		number = plainly(string(match[2]), bytes.HasSuffix(match[1], []byte(",")))
	}
	return cmp.Or(numberCell(number), view.FloatCell(math.NaN()))
}

// plainly spells a number without commas, unless it is unclear what they mean, as in 1,250.
func plainly(number string, isInCSV bool) string {
	number = strings.Replace(number, "−", "-", 1)
	switch {
	case isInCSV:
		number, _, _ = strings.Cut(number, ",")
	case named.HasDecimalComma(number):
		number = strings.Replace(number, ",", ".", 1)
	case grouped().MatchString(number):
		number = strings.ReplaceAll(number, ",", "")
	}
	return number
}

// lazyPattern compiles on first use, so that commands that need none start no slower.
func lazyPattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
