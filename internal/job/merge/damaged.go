package merge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rescue"
)

// This file is about inputs that are not whole: collections that lack a part, and damaged files.

// withParts adds the parts of the collections among the inputs, and warns of those that are missing.
func (m *merger) withParts(inputs []source.Input) ([]source.Input, error) {
	var paths []string
	for _, in := range inputs {
		paths = append(paths, in.Path)
	}
	members, err := read.AllMembers(m.job.FS, paths)
	if err != nil {
		return nil, err
	}
	// A job that was killed may have deleted some of the parts that it had merged.
	members.Missing = slices.DeleteFunc(members.Missing, m.wasMerged)
	if len(members.Missing) > 0 {
		m.job.Warn(report.Message{Path: read.WholeOf(members.Missing[0]), Reason: members.Missing.String()})
	}
	inputs = inputs[:0]
	for _, path := range members.Paths {
		inputs = append(inputs, source.Input{Path: path})
	}
	return inputs, nil
}

// searchPart gives p a reader of all that is whole in it, since damage keeps it from
// being read as it is. Only a new output takes that: in an old one, a table that
// has lost something could stand in the way of a good copy, or replace one.
func (m *merger) searchPart(p *openPart, path string, damage error) (*rescue.File, error) {
	if m.stored.Exists() {
		return nil, fmt.Errorf("%w; merge takes what is whole in it only into a new output, and extract gives that back as files", damage)
	}
	found, err := rescue.Search(m.job.Abort, p.file, p.file.Info.Size, path)
	if errors.Is(err, rescue.ErrNothing) {
		return nil, damage
	}
	if err != nil {
		return nil, err
	}
	p.closeReader()
	p.Reader = found.Reader
	return found, m.checkOptions(p.Reader)
}

// copyFound is copyTables for what a search has found. It reports what is lost.
func (m *merger) copyFound(found *rescue.File, damage error) error {
	j, path := m.job, found.Path
	failed := 0
	lost := map[string]bool{}
	found.Divert(func(name string, err error) {
		failed++
		j.Refuse(report.Message{Path: path, Member: name, Reason: err.Error()})
	}, func(attribute string) {
		if !lost[attribute] {
			lost[attribute] = true
			j.Warn(report.Message{Path: path, Reason: "some runs are taken without their " + attribute + ", which they have lost"})
		}
	})
	for _, change := range found.ChangedTexts() {
		j.Warn(report.Message{Path: path, Reason: fmt.Sprintf("its attribute %q has changed since it was stored, and is taken as it stands", change.Name)})
	}
	if _, _, err := m.copyTables(found.Reader); err != nil {
		return err
	}
	m.rivals.CountFolder("", 1) // What is lost might have had any name.
	m.damaged[collectionOf(path)] = true
	j.Refuse(report.Message{Path: path, Reason: fmt.Sprintf("%s; what is whole in it is taken, and %s", aboutIt(damage, path), found.Describe(failed))})
	return nil
}

// keepDamaged keeps all files of a collection of which one is damaged, so that it can be searched again.
func (m *merger) keepDamaged() {
	for r := range m.ledger.Records() {
		if m.damaged[collectionOf(r.Path)] {
			r.State = verdict.Faulty
		}
	}
}

func collectionOf(path string) string { return cmp.Or(read.WholeOf(path), path) }

// aboutIt returns the text of an error for a message that names the file already.
func aboutIt(err error, path string) string {
	if rest, isSubject := strings.CutPrefix(err.Error(), path+" "); isSubject {
		return "it " + rest
	}
	return err.Error()
}
