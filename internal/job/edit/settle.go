package edit

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/view"
)

// Settle ends a job that has added to a collection, and must not hold its lock any more.
// It gives each kind of name one reading and each parameter one type, and gives all runs
// the keys of their stored configurations. A failure costs nothing else, so it is only a
// warning, and the next job that adds to the collection tries again.
func Settle(j *job.Job, cfg store.Config) {
	if j.DryRun || j.Stop.Err() != nil {
		return
	}
	own := *j
	own.Report = &report.Report{Watcher: j.Watcher, Edit: &report.Edit{}}
	if err := settle(&own, cfg); err != nil && j.Stop.Err() == nil {
		j.Warn(report.Message{Path: j.Output, Reason: fmt.Sprintf("the parameters of some runs could not be brought in line with the others': %v", err)})
	}
	for _, rewritten := range own.Files {
		if i := slices.IndexFunc(j.Files, func(f report.File) bool { return f.Path == rewritten.Path }); i >= 0 {
			j.Files[i].Size = rewritten.Size
		}
	}
	if own.Edit.Tables > 0 {
		j.Watcher.Note("The parameters of %s were read anew, in the light of the whole sweep.", english.Plural(own.Edit.Tables, "table", ""))
	}
}

func settle(j *job.Job, cfg store.Config) error {
	cfg.NewParts, cfg.Replace = false, false
	collection, err := store.Lock(j.Stop, cfg)
	if err != nil {
		return err
	}
	defer collection.Close()
	all, err := view.Select(nil, nil)
	if err != nil || !collection.Exists() {
		return err
	}
	e := &editor{job: j, cfg: &Config{Settings: j.Settings, settles: true}, selection: all}
	steps, err := e.plan(collection)
	if err != nil {
		return err
	}
	return e.carryOut(steps)
}
