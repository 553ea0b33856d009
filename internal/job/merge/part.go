package merge

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// open returns a reader of the part at path, and a function that closes it.
func (r *run) open(path string) (*store.Reader, fsys.Info, func(), error) {
	file, err := commit.Open(r.FS, path)
	if file == nil {
		return nil, fsys.Info{}, nil, cmp.Or(err, errAbsent)
	}
	reader, err := store.NewReader(file, file.Info.Size, path)
	if err != nil {
		return nil, file.Info, nil, errors.Join(err, file.Close())
	}
	return reader, file.Info, func() { _, _ = reader.Close(), file.Close() }, nil
}

var errAbsent = errors.New("no such file (a shard without inputs writes none)")

// copyPart copies the first of the parts that are still to do. It fails only for what ends the run.
func (r *run) copyPart(rest []source.Input) error {
	path := rest[0].Path
	reader, info, done, err := r.open(path)
	if err == nil {
		defer done()
		if r.w.Is(info.ID) {
			r.Watcher.Detail("%s: passed over, as it is the output", path)
			return nil
		}
		err = r.admit(reader)
	}
	switch {
	case r.ctx.Err() != nil:
		return r.ctx.Err()
	case errors.Is(err, errAbsent) && r.wasMerged(path):
		r.Gone++
		return nil
	case err != nil:
		if !errors.Is(err, errAbsent) {
			r.Left++
		}
		r.Refuse(report.Message{Path: path, Reason: strings.Replace(err.Error(), path+" ", "it ", 1)})
		return nil
	}

	if r.options.Layout == store.Stack && r.w.Cube() == nil {
		r.planCube(rest)
	}
	p := &part{path: path, info: info, complete: true}
	r.parts = append(r.parts, p)
	return r.copyRuns(p, reader)
}

func (r *run) copyRuns(p *part, reader *store.Reader) error {
	rules, err := params.NewRules(r.options.Pattern, nil)
	if err != nil {
		return err
	}
	split := splitFiles{}
	err = reader.Walk(store.Filter{}, func(e *store.Entry, err error) error {
		if err == nil && !e.IsRun() && e.InCube() {
			r.leave(p, report.Message{Path: p.path, Member: e.Name, Reason: "this layer of the cube has no filename, so it is not copied and the part stays"})
		}
		if err != nil || !e.IsRun() {
			return err
		}
		if e.Source == nil {
			e.Params = rules.Complete(e.Name, e.Params)
		}
		var c claim
		err = libhdf5.Do(func() (err error) {
			c.ticket, c.outcome, err = r.w.Copy(r.ctx, reader, e, &r.packer)
			return err
		})
		if refused, ok := errors.AsType[*store.Refusal](err); ok {
			r.leave(p, report.Message{Path: p.path, Member: e.Name, Reason: refused.Reason})
		} else if err != nil {
			return err
		} else {
			p.claims = append(p.claims, c)
		}
		split.note(e, c, err == nil)
		return r.ctx.Err()
	})
	if err != nil {
		return err
	}
	return r.takeBackMixed(p, split)
}

// admit checks a part before any of it is copied, so that a damaged one does not stop the others.
func (r *run) admit(reader *store.Reader) error {
	if r.options != nil && reader.Options != nil {
		if d := r.options.Differences(*reader.Options); len(d) > 0 {
			return fmt.Errorf("it was made %s, and %s %s", d[0].Is, r.Output, d[0].Was)
		}
	}
	var damage error
	err := reader.Verify(r.ctx, r.Jobs, func(v store.Verdict) {
		if v.Err != nil && damage == nil {
			damage = fmt.Errorf("it is damaged: %s: %w", v.Name, v.Err)
		}
	})
	if err = cmp.Or(err, damage); err != nil || r.options != nil {
		return err
	}
	r.options = &store.Options{}
	if reader.Options != nil {
		*r.options = *reader.Options
		r.options.Params = nil
		for _, list := range reader.Options.Params {
			r.options.Params = append(r.options.Params, store.PathFrom(r.Output, store.PathBeside(reader.Path, list)))
		}
	}
	if r.floats && r.options.Integers != "" {
		r.options.Integers = "float64"
	}
	r.options.Layout = cmp.Or(r.Layout, reader.Layout())
	return r.w.Configure(*r.options, nil)
}

// carry takes over the rest of a part, once all tables are in their places.
func (r *run) carry(p *part) error {
	if len(p.claims) == 0 && !p.complete {
		return nil
	}
	reader, info, done, err := r.open(p.path)
	if err != nil {
		r.leave(p, report.Message{Path: p.path, Reason: err.Error()})
		return nil
	}
	defer done()
	if !info.Same(p.info) {
		r.leave(p, report.Message{Path: p.path, Reason: errChanged.Error()})
		return nil
	}
	left, err := r.w.Carry(r.ctx, reader, p.complete && !r.Keep)
	for _, what := range left {
		r.leave(p, report.Message{Path: p.path, Reason: what + ", so it is not copied and the part stays"})
	}
	return err
}
