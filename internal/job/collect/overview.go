package collect

import (
	"cmp"
	"slices"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// maxKinds bounds the overview of a sweep whose names are all unlike. Further kinds count as one.
const maxKinds = 1000

// overview describes what a job has collected, kind by kind. The zero value is empty.
type overview struct {
	kinds []*report.Kind
	index map[kindKey]*report.Kind
}

type kindKey struct {
	name    string
	isTable bool
}

// add adds what the ledger's sources are about to add or replace.
func (o *overview) add(ledger *job.Ledger, w *store.Writer, tables *census.Census) {
	for _, claims := range ledger.Records() {
		for _, c := range claims {
			status := w.Status(c.Ticket)
			switch {
			case !status.New || c.Outcome == store.Repeated || schema.IsFolderMark(status.Name):
			case c.IsTable:
				o.addTable(tables, c.Shape)
			default:
				o.kind(kindKey{name: params.Kind(status.Name)}).Count++
			}
		}
	}
}

func (o *overview) addTable(tables *census.Census, id census.ID) {
	t := tables.Table(id)
	k := o.kind(kindKey{t.Kind, true})
	k.AddTable(t.Shape)
	if k.Name == report.FurtherKinds {
		return
	}
	for name, value := range tables.Params(id) {
		k.Params.Of(name).Add(value)
	}
}

func (o *overview) kind(key kindKey) *report.Kind {
	if o.index[key] == nil && len(o.kinds) >= maxKinds {
		key.name = report.FurtherKinds
	}
	if o.index == nil {
		o.index = map[kindKey]*report.Kind{}
	}
	if o.index[key] == nil {
		o.index[key] = &report.Kind{Name: key.name, IsTable: key.isTable}
		o.kinds = append(o.kinds, o.index[key])
	}
	return o.index[key]
}

// list returns the kinds, the commonest first.
func (o *overview) list() []report.Kind {
	kinds := make([]report.Kind, len(o.kinds))
	for i, k := range o.kinds {
		kinds[i] = *k
	}
	slices.SortStableFunc(kinds, func(a, b report.Kind) int { return cmp.Compare(b.Count, a.Count) })
	return kinds
}

// textTrial adds up what keeping only the printed digits would save on the tables that were tried.
type textTrial struct{ size, saved int64 }

func (t *textTrial) add(it *intake.Item) {
	if it.Tried {
		t.size += it.Table.Size()
		t.saved += it.TextSaving
	}
}

func (t *textTrial) saving() float64 { return float64(t.saved) / float64(max(t.size, 1)) }
