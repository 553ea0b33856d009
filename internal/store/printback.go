package store

import (
	"errors"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/text/reprint"
)

// That a table gives its source back is mostly the parser's word. Before a source
// is deleted on that word, a sample is printed from what storage holds.

// sampler chooses the first table of each format, and one in [verify.SampleEvery] of the rest. It is safe for concurrent use.
type sampler struct {
	takesAll bool

	mu      sync.Mutex
	formats map[uint64]bool
	count   int
}

func newSampler(takesAll bool) *sampler {
	return &sampler{takesAll: takesAll, formats: map[uint64]bool{}}
}

func (s *sampler) takes(e *schema.Entry) bool {
	format := xxh3.HashStringSeed(e.Source.Format, uint64(e.Type.Class))
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.formats[format] {
		s.formats[format] = true
		return true
	}
	s.count++
	return s.takesAll || s.count%verify.SampleEvery == 0
}

var restorers parallel.Pool[reprint.Restorer]

func checkText(text read.Text) error {
	restorer := restorers.Get()
	defer restorers.Put(restorer)
	return text.Check(restorer)
}

var errMisprint = errors.New("it does not print back as its source, though it was meant to; this is a fault of collect-h5, and pack can keep such files")

// textCheck prints a sample of a sealed draft's new tables.
type textCheck struct {
	index   *index
	file    *file
	sampler *sampler

	mu sync.Mutex
	// lastPieces end sources that were cut at a fixed height, which print back only as a whole.
	lastPieces []Ticket
}

// check is [verify.Pass.Check].
func (c *textCheck) check(e *schema.Entry) error {
	s, ticket := c.index.holder(e.Name)
	isOurs := s != nil && s.file == c.file.id && s.state.isPending()
	if !isOurs || e.Kind != schema.Numbers || e.Source == nil || !e.Source.Exact || e.Source.Rounded || !c.sampler.takes(e) {
		return nil
	}
	if e.IsPiece() && !e.Source.IsBlock() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.lastPieces = append(c.lastPieces, ticket)
		return nil
	}
	return checkPrint(read.Text{Entries: []*schema.Entry{e}, Partial: e.IsPiece()})
}

func checkPrint(text read.Text) error {
	err := checkText(text)
	if errors.Is(err, reprint.ErrMismatch) {
		return errMisprint
	}
	return err
}

// checkCutSources prints those of the sampled sources whose pieces are all in the draft.
func (c *textCheck) checkCutSources(r *read.Reader, jobs int) error {
	return parallel.Each(len(c.lastPieces), jobs, func(i int) error {
		first, last := c.index.cameWith(c.lastPieces[i])
		var pieces []*schema.Entry
		for t := first; t <= last; t++ {
			if s := &c.index.slots[t]; s.state.hasTable() && s.file == c.file.id {
				e, err := r.Lookup(s.name)
				if err != nil {
					return err
				}
				pieces = append(pieces, e)
			}
		}
		if !schema.AreWhole(pieces) {
			return nil
		}
		return r.Fail(pieces[0].WholeName(), checkPrint(read.Text{Entries: pieces}))
	})
}
