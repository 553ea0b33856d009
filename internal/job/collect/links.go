package collect

import (
	"path"
	"strings"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sweep"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// links knows where the symbolic links among the inputs lead, in a job that takes them
// as they are. A run could not be restarted without its potential or its program.
type links struct {
	// to has the links by the location of each step on their way.
	to map[string][]source.Input
	// folders has the locations that are known, by the paths of their folders.
	folders map[string]string
}

func findLinks(j *job.Job, inputs []source.Input) links {
	var all []source.Input
	for _, in := range inputs {
		if in.Form == source.Link {
			all = append(all, in)
		}
	}
	ways := make([][]string, len(all))
	_ = parallel.Each(len(all), j.Inputs.InFlight, func(i int) error { // The job notices a signal by itself.
		ways[i] = follow(j.FS, all[i].Path)
		return j.Stop.Err()
	})

	l := links{to: map[string][]source.Input{}, folders: map[string]string{}}
	for i, link := range all {
		for _, step := range ways[i] {
			location := l.locate(step)
			l.to[location] = append(l.to[location], link)
		}
	}
	return l
}

// follow returns the paths that a link leads to in turn, since its target may be another.
func follow(files fsys.FS, link string) (way []string) {
	const mostSteps = 40 // as in Linux; more are a loop
	for len(way) < mostSteps {
		target, err := files.Readlink(link)
		if err != nil {
			break
		}
		if !path.IsAbs(target) {
			target = fsys.Beside(link, target)
		}
		link = strings.TrimRight(target, "/")
		way = append(way, link)
	}
	return way
}

// locate returns one spelling for all paths of a file, which may itself be a link.
func (l links) locate(file string) string {
	file = strings.TrimRight(file, "/")
	folder := fsys.Dir(file)
	location, isKnown := l.folders[folder]
	if !isKnown {
		if folder == "." || strings.Trim(folder, "/") == "" || isLink(folder) {
			location = source.RealPath(folder)
		} else {
			location = l.locate(folder)
		}
		l.folders[folder] = location
	}
	return path.Join(location, path.Base(file))
}

// setsThatLeadTo returns the other sets that have a link to a source, or to a folder in its name.
func (l links) setsThatLeadTo(file string, own *sweep.Set, r *runs) (sets []*sweep.Set) {
	if len(l.to) == 0 {
		return nil
	}
	location := l.locate(file)
	for range strings.SplitSeq(r.nameOf(file), "/") {
		for _, link := range l.to[location] {
			// A link that is merely shared, such as latest, is no run's need.
			if set := r.setOfInput(link); set != nil && set != own && (set.IsRun || set.IsRepeated) {
				sets = append(sets, set)
			}
		}
		location = path.Dir(location)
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
