package merge

import (
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/store"
)

// This file takes over what a part holds besides its tables: its history, and what users have added.

// heir is a part that has given something to the output, or that is to go.
type heir struct {
	*job.Record
	part
}

// inherit gives the output the root groups of the parts.
func (m *merger) inherit() []heir {
	var heirs []heir
	var bequests []store.Input
	parts := m.parts
	for r, claims := range m.ledger.Records() {
		p := parts[0]
		parts = parts[1:]
		if len(claims) > 0 || r.State == verdict.Stored && m.subset == nil {
			heirs = append(heirs, heir{r, p})
			bequests = append(bequests, store.Input{Path: r.Path, Root: p.root, Deleting: r.State == verdict.Stored && !m.job.Keep, InPart: m.subset != nil})
		}
	}
	m.writer.TakeRoots(bequests, func(i int, what string) { m.leaveFor(heirs[i], what) })
	return heirs
}

// carry copies what users have added to a part.
func (m *merger) carry(drafts *store.Drafts, h heir) error {
	if m.subset != nil { // It may be about any of the runs.
		return nil
	}
	if h.tables == nil { // It was searched, and libhdf5 cannot be trusted with it.
		return nil
	}
	p, err := open(m.job.FS, h.Path)
	defer p.close()
	if err != nil {
		m.leave(h, err.Error())
		return nil
	}
	if !p.file.Info.Same(h.info) {
		m.leave(h, errChanged.Error())
		return nil
	}
	return drafts.CopyRest(m.job.Abort, p.Reader, h.tables, func(what string) { m.leaveFor(h, what) })
}

func (m *merger) leaveFor(h heir, what string) {
	m.leave(h, what+", so it is not copied and the part stays")
}

func (m *merger) leave(h heir, reason string) {
	h.State = verdict.Faulty
	m.job.Refuse(report.Message{Path: h.Path, Reason: reason})
}
