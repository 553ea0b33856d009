package collect

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/parameters"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// naming shows the rules the whole sweep before the first table gets its parameters. What
// comes to light only later, in bundles and headers, is made good after publishing.
type naming struct {
	job     *job.Job
	rules   *params.Rules
	review  *params.Review
	configs *parameters.Configs
	// folders has those of the inputs, by their names.
	folders parameters.Folders

	hasEarlier bool // the collection has entries
	// hasLateConfig means that a configuration was stored which may serve files that were named without it.
	hasLateConfig bool
}

func newNaming(j *job.Job, rules *params.Rules, globs params.ConfigGlobs, inputs []source.Input) *naming {
	n := &naming{job: j, rules: rules, review: rules.NewReview(), configs: parameters.NewConfigs(j, globs), folders: parameters.Folders{}}
	for _, in := range inputs {
		n.folders.Add(in.Name)
	}
	return n
}

// noteStored takes an entry of an earlier job.
func (n *naming) noteStored(e *schema.Entry) {
	n.hasEarlier = true
	s, isOurs := parameters.StoredOf(e)
	if !isOurs {
		return
	}
	n.review.Add(s)
	if n.mayServeInputs(s.Path) {
		n.configs.AddStored(s.Path, e, report.Message{})
	}
}

// learn completes the rules of reading, given the job's own inputs and those of other
// shards. It returns the former, less the configurations that are to be left in place.
func (n *naming) learn(cfg *Config, reading *intake.Config, own, elsewhere []source.Input) ([]source.Input, error) {
	n.learnInputs(own, cfg.Inputs.All)
	n.learnInputs(elsewhere, cfg.Inputs.All)
	var members []string
	if o := reading.Options; len(o.GroupBy)+len(o.Config) > 0 || cfg.Inputs.All && (len(o.Params) > 0 || n.configs.HasAny()) {
		// Their parameters decide where they go, or come from a file that a configuration among them may outrank.
		members = n.learnMembers(own)
	}
	if len(reading.Options.Config) > 0 {
		if err := n.configs.Search(foldersToSearch(own)); err != nil {
			return nil, err
		}
	}
	if len(own) > 0 {
		n.configs.WarnOfUnused(cfg.Options.Config)
	}

	var err error
	reading.ConfigFinder = n.configs.ConfigFinder
	reading.Configs, err = n.configs.Load(pathsOf(members, own, elsewhere), n.rules)
	n.review.Detach()
	if !cfg.Inputs.All && len(reading.Configs) > 0 {
		own = slices.DeleteFunc(slices.Clone(own), func(in source.Input) bool {
			_, isNamed := n.configs.Named(in.Name)
			return isNamed
		})
	}
	return own, err
}

func (n *naming) learnInputs(inputs []source.Input, takesConfigs bool) {
	for _, in := range inputs {
		switch {
		case in.IsFolder():
		case in.Form == source.Bundle:
			folder, _ := source.CutBundleExt(in.Name)
			n.rules.Learn(folder + "/")
		default:
			n.rules.Learn(in.Name)
			if takesConfigs && n.mayServeInputs(in.Name) {
				n.configs.AddFile(in.Name, in.Path)
			}
		}
	}
}

func (n *naming) mayServeInputs(path string) bool {
	return n.configs.MayBe(path) && n.folders.AreServedBy(path)
}

// pathsOf yields the paths of members, and then the names of inputs.
func pathsOf(members []string, inputs ...[]source.Input) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, path := range members {
			if !yield(path) {
				return
			}
		}
		for _, in := range slices.Concat(inputs...) {
			if !in.IsFolder() && !yield(in.Name) {
				return
			}
		}
	}
}

// learnMembers reads the bundles among the inputs once beforehand, and returns the paths of their members.
func (n *naming) learnMembers(inputs []source.Input) (paths []string) {
	for _, in := range inputs {
		if in.Form != source.Bundle || context.Cause(n.job.Stop) != nil {
			continue
		}
		intake.ListMembers(n.job.Stop, n.job.FS, in, func(path string, content io.Reader) {
			n.rules.Learn(path)
			n.configs.AddMember(path, content)
			paths = append(paths, path)
		})
	}
	return paths
}

// foldersToSearch returns the working directory, and the folders on the inputs' paths.
func foldersToSearch(inputs []source.Input) parameters.Folders {
	folders := parameters.Folders{"": true}
	for _, in := range inputs {
		if in.Name != source.Clean(in.Path) { // It lies in the working directory, and nothing above that counts.
			folders.Add(in.Name)
		} else {
			folders.Add(in.Path)
		}
	}
	return folders
}

// noteNew takes an item that the writer has accepted.
func (n *naming) noteNew(it *intake.Item, outcome store.Outcome) {
	if outcome == store.Present || outcome == store.Repeated {
		return
	}
	t := &it.Table
	s := params.Stored{Path: it.Path, Header: t.Header, IsTable: t.Kind == schema.Numbers, IsFolder: t.IsFolder(), Params: t.Params}
	if t.Bundle != "" {
		n.review.Add(s)
	} else {
		n.review.AddLearnt(s)
	}
	if !s.IsTable && (t.Bundle != "" || n.hasEarlier) && n.configs.MayBe(it.Path) {
		n.hasLateConfig = true
	}
}

// needsSettling reports whether some stored parameters may be out of line with what is known by now.
func (n *naming) needsSettling(hand params.ByHand) bool {
	return n.hasLateConfig || n.review.FindsChanges(hand)
}
