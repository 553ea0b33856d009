package merge

import (
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/store"
)

// This file copies what a part holds besides its tables: its history, and what users have added.

// usedPart is a part that has given something to the output, or that is to go.
type usedPart struct {
	*job.Record
	part
}

// copyRoots gives the output the root groups of the parts.
func (m *merger) copyRoots() []usedPart {
	var used []usedPart
	var roots []store.Input
	parts := m.parts
	for r, claims := range m.ledger.Records() {
		p := parts[0]
		parts = parts[1:]
		if len(claims) > 0 || r.State == verdict.Stored && m.subset == nil {
			used = append(used, usedPart{r, p})
			roots = append(roots, store.Input{Path: r.Path, Root: p.root, Deleting: r.State == verdict.Stored && !m.job.Keep, InPart: m.subset != nil})
		}
	}
	m.writer.TakeRoots(roots, func(i int, what string) { m.leaveFor(used[i], what) })
	return used
}

// copyRest copies what users have added to a part.
func (m *merger) copyRest(drafts *store.Drafts, u usedPart) error {
	if m.subset != nil { // It may be about any of the runs.
		return nil
	}
	if u.tables == nil { // It was searched, and libhdf5 cannot be trusted with it.
		return nil
	}
	p, err := open(m.job.FS, u.Path)
	defer p.close()
	if err != nil {
		m.leave(u, err.Error())
		return nil
	}
	if !p.file.Info.Same(u.info) {
		m.leave(u, errChanged.Error())
		return nil
	}
	return drafts.CopyRest(m.job.Abort, p.Reader, u.tables, func(what string) { m.leaveFor(u, what) })
}

func (m *merger) leaveFor(u usedPart, what string) {
	m.leave(u, what+", so it is not copied and the part stays")
}

func (m *merger) leave(u usedPart, reason string) {
	u.State = verdict.Faulty
	m.job.Refuse(report.Message{Path: u.Path, Reason: reason})
}
