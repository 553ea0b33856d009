package collect

import (
	"path"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sweep"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// links has the symbolic links among the inputs of a job that takes them as they are,
// by the name of their target. A run could not be restarted without its potential or its program.
type links map[string][]source.Input

func findLinks(j *job.Job, inputs []source.Input) links {
	var all []source.Input
	for _, in := range inputs {
		if in.Form == source.Link {
			all = append(all, in)
		}
	}
	targets := make([]string, len(all))
	_ = parallel.Each(len(all), j.Inputs.InFlight, func(i int) error { // The job notices a signal by itself.
		targets[i], _ = j.FS.Readlink(all[i].Path) // Reading it in earnest will report an error.
		return j.Stop.Err()
	})

	found := links{}
	nameOf := source.Namer()
	for i, link := range all {
		target := targets[i]
		if target == "" {
			continue
		}
		if !path.IsAbs(target) {
			target = fsys.Beside(link.Path, target)
		}
		name := nameOf(target)
		found[name] = append(found[name], link)
	}
	return found
}

// setsThatLeadTo returns the other sets that have a link to a source, or to a folder around it.
func (l links) setsThatLeadTo(name string, own *sweep.Set, r *runs) (sets []*sweep.Set) {
	for ; name != ""; name = sweep.FolderOf(name) {
		for _, link := range l[name] {
			// A link that is merely shared, such as latest, is no run's need.
			if set := r.setOfInput(link); set != nil && set != own && (set.IsRun || set.IsRepeated) {
				sets = append(sets, set)
			}
		}
	}
	return sets
}

// linkTargets knows which files the symbolic links among the later inputs lead to, in a job that follows them.
type linkTargets struct{ files map[fsys.ID]bool }

func (l *linkTargets) leadTo(j *job.Job, unread []source.Input, id fsys.ID) bool {
	if l.files == nil && !j.Stopped { // After a signal there is no time to look.
		l.files = source.LinkTargets(j.Abort, j.FS, unread, j.Inputs.InFlight)
	}
	return l.files[id]
}
