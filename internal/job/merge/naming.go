package merge

import (
	"cmp"

	"github.com/collecth5/collect-h5/internal/job/parameters"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// naming watches whether the inputs, each of which saw only its own names, have read them differently.
type naming struct {
	review  *params.Review // nil until there is an entry
	finder  params.ConfigFinder
	history []string // of the output
	// needsAll means that only a look at the whole output can tell, since lists or configurations have a say.
	needsAll bool
}

// noteParameters takes an entry that the output has or gets.
func (m *merger) noteParameters(e *schema.Entry) {
	n := &m.naming
	s, isOurs := parameters.StoredOf(e)
	if !isOurs || n.needsAll {
		return
	}
	if n.review == nil {
		options := cmp.Or(m.options, &schema.Options{})
		rules, err := params.Naming{Pattern: options.Pattern, Renaming: options.Renamed, Configs: options.Config}.Rules()
		if err != nil || len(options.Params) > 0 {
			n.needsAll = true
			return
		}
		n.review, n.finder = rules.NewReview(), options.Config.Finder()
	}
	n.review.Add(s)
	n.needsAll = !s.IsTable && n.finder.MayBe(s.Path)
}

// needsSettling reports whether some parameters in the output may be out of line with the others.
func (m *merger) needsSettling() bool {
	n := &m.naming
	if !m.job.Stored() {
		return false
	}
	for _, p := range m.parts {
		n.history = append(n.history, p.root.History...)
	}
	return n.needsAll || n.review != nil && n.review.FindsChanges(parameters.ByHand(n.history))
}
