package collect

import (
	"path"
	"slices"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// borrowings has the runs that have a symbolic link to a file or folder, by the name
// of that. A run that stays could not be restarted without its potential or its program.
type borrowings map[string][]*run

func findBorrowings(j *job.Job, inputs []source.Input, rs *runs) borrowings {
	var links []source.Input
	for _, in := range inputs {
		if in.Form == source.Link && rs.of(in.Name) != nil {
			links = append(links, in)
		}
	}
	targets := make([]string, len(links))
	_ = parallel.Each(len(links), j.Inputs.InFlight, func(i int) error { // The job notices a signal by itself.
		targets[i], _ = j.FS.Readlink(links[i].Path) // Reading it in earnest will report an error.
		return j.Stop.Err()
	})

	found := borrowings{}
	nameOf := source.Namer()
	for i, link := range links {
		target := targets[i]
		if target == "" {
			continue
		}
		if !path.IsAbs(target) {
			target = fsys.Beside(link.Path, target)
		}
		name := nameOf(target)
		found[name] = append(found[name], rs.of(link.Name))
	}
	return found
}

// hold keeps the source of a name while a run that links to it, or to a folder around it, may stay.
func (b borrowings) hold(name string) job.Hold {
	for ; name != "" && len(b) > 0; name = folderOf(name) {
		if slices.ContainsFunc(b[name], (*run).IsTroubled) {
			return job.Needed
		}
		if slices.ContainsFunc(b[name], (*run).isUndecided) {
			return job.Later
		}
	}
	return job.NoHold
}
