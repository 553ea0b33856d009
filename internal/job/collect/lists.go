package collect

import (
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// lists is where parameters come from, and which rows of the parameter list have a result.
type lists struct {
	rules   *params.Rules
	batches []params.Batch // the current one last

	tally   *params.Tally // nil if nobody asks for missing runs
	pending map[store.Ticket]result
}

// result is a table that counts for the parameter list, unless it is taken back.
type result struct {
	path   string
	params []attr.Attr
}

// loadLists reads the parameter lists.
func loadLists(j *job.Job, cfg *Config, collection *store.Collection, options schema.Options) (*lists, error) {
	s := &lists{pending: map[store.Ticket]result{}}
	paths := params.ExpandLists(cfg.Options.Params)
	j.Audience = j.Audience.And(fsys.AudienceOfAll(j.FS, paths...))
	files, err := params.ReadLists(paths)
	if err != nil {
		return nil, report.Usagef("%w", err)
	}
	if s.batches, err = collection.Lists(); err != nil {
		return nil, err
	}
	typed := len(files) > 0
	var current params.Batch
	if recorded := collection.Recorded(); recorded != nil && len(recorded.Params) > 0 {
		// Even beside a new list, since the first release recorded only the path.
		current, err = job.RecordedList(cfg.Output, *recorded, s.batches, !typed)
	}
	switch {
	case err != nil && !typed:
		return nil, report.Usagef("%w; %s was made with it, so name the list with %v", err, cfg.Output, flagname.Params)
	case current != nil:
		s.batches = params.Join(s.batches, current)
	}
	if typed {
		s.batches = params.Join(s.batches, files)
	}
	switch {
	case len(s.batches) == 0 && cfg.MissingOut != "":
		return nil, report.Usagef("%v needs %v", flagname.MissingOut, flagname.Params)
	case len(s.batches) == 0 && len(options.ParamNames) > 0:
		return nil, report.Usagef("%v names the columns of %v; without a list, use %v", flagname.ParamNames, flagname.Params, flagname.Pattern)
	}
	if s.rules, err = options.Naming(s.batches).Rules(); err != nil {
		return nil, report.Usagef("%w", err)
	}
	if stray := s.rules.StrayList(files, options.ParamNames, j.Inputs.Args); stray != "" && typed {
		return nil, report.Usagef("%s looks like more of the parameter list, but stands among the inputs; "+
			"quote the glob, as in %v 'params.0*', or repeat %v. If it is a result, name it with %v",
			stray, flagname.Params, flagname.Params, flagname.FilesFrom)
	}
	if len(s.batches) > 0 && cfg.Shard.Of == 0 {
		s.tally = s.rules.NewTally()
	}
	if err := s.checkMissingOut(j, cfg.MissingOut); err != nil {
		return nil, report.Usagef("%w", err)
	}
	return s, nil
}

// paths returns those of all parameter lists, which need not be there any more.
func (s *lists) paths() (paths []string) {
	for _, list := range s.batches {
		paths = append(paths, list.Paths()...)
	}
	return paths
}

// checkMissingOut fails if writing the missing rows to path would destroy something.
func (s *lists) checkMissingOut(j *job.Job, path string) error {
	if path == "" {
		return nil
	}
	lists := append([]string{j.Inputs.FilesFrom}, s.batches[len(s.batches)-1].Paths()...)
	if err := s.tally.CheckTarget(path, lists, slices.Concat(j.Inputs.Args, j.Inputs.Filter.Include)); err != nil {
		return err
	}
	if source.Clean(path) == source.Clean(j.Output) {
		return fmt.Errorf("%v and %v name the same file", flagname.MissingOut, flagname.Output)
	}
	return nil
}

// countStored counts a table of an earlier job.
func (s *lists) countStored(e *schema.Entry) {
	if s.tally != nil && e.Kind == schema.Numbers && e.HasSource() {
		s.tally.Add(source.Clean(e.Filename), e.Params)
	}
}

// expect notes a table that the writer has accepted.
func (s *lists) expect(ticket store.Ticket, t *encode.Table) {
	if s.tally != nil {
		s.pending[ticket] = result{source.Clean(t.Filename), t.Params}
	}
}

// countHeld counts the expected tables that have not been taken back.
func (s *lists) countHeld(w *store.Writer) {
	for ticket, r := range s.pending {
		if w.Status(ticket).Held {
			s.tally.Add(r.path, r.params)
		}
	}
	clear(s.pending)
}

// reportMissing finds the rows that have no result, and writes them to path unless that is "".
func (s *lists) reportMissing(j *job.Job, path string) error {
	if s.tally == nil {
		return nil
	}
	j.Missing = s.tally.Missing()
	if path == "" || j.DryRun {
		return nil
	}
	if err := fsys.WriteAside(path, s.tally.MissingList()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, fsys.Cause(err))
	}
	j.MissingList = path
	return nil
}
