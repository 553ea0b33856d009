package job

import (
	"cmp"

	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// FirstTables is how many tables decide the type of integers and the shape of a cube for the rest.
const FirstTables = 100

// Shapes is the census of a collection and of the tables that a job adds to it.
type Shapes struct {
	census.Census
	stored map[store.Ticket]census.ID // only if tables may be replaced
}

// NewShapes returns an empty census. replacing says whether stored tables may be replaced.
func NewShapes(replacing bool) *Shapes {
	s := &Shapes{}
	if replacing {
		s.stored = map[store.Ticket]census.ID{}
	}
	return s
}

// CensusOf returns what the census needs to know of a stored table, but for its mark.
func CensusOf(e *schema.Entry) census.Table {
	t := census.Table{
		Kind: params.Kind(cmp.Or(e.Filename, e.Name)), Shape: schema.Shape{Rows: e.Rows, Cols: e.Cols}, Footer: census.FooterOf(e.Footer),
	}
	if e.Source != nil && e.Source.IsBlock() {
		t.Inner = e.Source.Block.FileRows == 0
		t.FileRows = e.Source.Block.FileRows
	}
	return t
}

// CountStored counts a table that [store.Collection.Scan] has shown.
func (s *Shapes) CountStored(t census.Table, e *schema.Entry, ticket store.Ticket) {
	if e.Source != nil && e.Source.Unchecked { // Its good copy will replace it in any case.
		return
	}
	id := s.Note(t, e.Params)
	s.Count(id)
	if s.stored != nil {
		s.stored[ticket] = id
	}
}

// CountNew counts the tables that the ledger's sources are about to add or replace.
func (s *Shapes) CountNew(l *Ledger) {
	for _, claims := range l.Records() {
		for _, c := range claims {
			if !c.IsTable || c.Outcome == store.Repeated || !l.writer.Status(c.Ticket).New {
				continue
			}
			if old, known := s.stored[l.writer.Earlier(c.Ticket)]; known && c.Outcome == store.Replaced {
				s.CountLonger(old, c.Shape)
			} else {
				s.Count(c.Shape)
			}
		}
	}
}

// GuessTables returns about how many tables are in some bundles or collections, by the size of the first.
func GuessTables(files fsys.FS, containers []source.Input) int {
	const smallTable = 2000 // bytes
	if len(containers) == 0 {
		return 0
	}
	info, _ := files.Stat(containers[0].Path) // What is wrong with it is reported when it is read.
	return len(containers) * int(info.Size/smallTable)
}
