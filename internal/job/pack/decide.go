package pack

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sweep"
)

// decide gives the files that the bundle holds their verdicts, and reports whether any must stay out of it.
func (p *packer) decide() (anyPassedOver bool) {
	facts := verdict.Facts{Keep: p.Keep || p.DryRun, HasOutput: true}
	var held []*file
	for i := range p.files {
		f := &p.files[i]
		if _, isHeld := outcomes[f.state]; isHeld {
			held = append(held, f)
			facts.Sources = append(facts.Sources, verdict.Source{Signs: p.Signs.Count(f.Path, &f.stamp)})
		}
	}
	if slices.ContainsFunc(facts.Sources, func(s verdict.Source) bool { return s.Signs == 1 }) {
		compareLengths(held, facts.Sources)
	}
	for i, v := range verdict.Decide(facts).Verdicts {
		held[i].verdict = v
		if v.TakesBack() {
			held[i].state = passedOver
			anyPassedOver = true
		}
	}
	return anyPassedOver
}

// compareLengths finds out which files have the usual length of their kind.
func compareLengths(files []*file, sources []verdict.Source) {
	var lengths census.Census
	rules, _ := params.NewRules("", nil) // Only a pattern or a list can be wrong.
	for _, f := range files {
		lengths.Count(lengths.Note(census.Table{Kind: sweep.Kind(f.Name), Shape: schema.Shape{Rows: f.length, Cols: 1}}, rules.ForOther(f.Name)))
	}
	norms := lengths.Norms(census.Rules{})
	for i := range sources {
		sources[i].HasUsualLength = norms.HasUsualLength(census.ID(i), 0)
	}
}
