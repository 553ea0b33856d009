package verdict

import (
	"slices"
	"testing"

	"github.com/collecth5/collect-h5/internal/sweep"
)

// The sets of a sweep with two temperatures, of which the first has two seeds.
var (
	top    = &sweep.Set{Name: "r", IsFolder: true}
	cold   = &sweep.Set{Name: "r/T1", Above: top, IsFolder: true, IsRepeated: true}
	seed1  = &sweep.Set{Name: "r/T1/s1", Above: cold, IsRun: true, IsFolder: true}
	seed2  = &sweep.Set{Name: "r/T1/s2", Above: cold, IsRun: true, IsFolder: true}
	hot    = &sweep.Set{Name: "r/T2", Above: top, IsRun: true, IsFolder: true}
	queued = &sweep.Set{Name: "r/T3", Above: top, IsRun: true, IsFolder: true, NotStarted: true}
	aside  = &sweep.Set{Name: "r/ck/1", Above: top, IsRun: true, IsFolder: true, IsAside: true}
)

func TestASourceByItself(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source Source
		facts  Facts
		want   Verdict
	}{
		{want: Goes},
		{source: Source{State: Faulty}, want: Refused},
		{source: Source{State: Open}, facts: Facts{Keep: true}, want: Refused},
		{source: Source{State: TooYoung}, want: Young},
		{source: Source{Signs: 2, HasUsualLength: true}, want: Going},
		{source: Source{Signs: 1}, facts: Facts{Keep: true}, want: UnusualLength},
		{source: Source{Signs: 1, HasUsualLength: true}, want: Goes},
		{facts: Facts{Keep: true}, want: Kept},
		{source: Source{IsTemporary: true}, facts: Facts{Keep: true}, want: Goes},
		{source: Source{IsContested: true}, facts: Facts{MoreToCome: true}, want: Rivalled},
		{source: Source{IsContested: true}, facts: Facts{Keep: true}, want: Kept},
		{source: Source{MayBeContested: true}, want: Rivalled},
		{source: Source{MayBeContested: true}, facts: Facts{MoreToCome: true}, want: Waits},
		{source: Source{IsAwaited: true}, want: Waits},
		{source: Source{IsFolder: true}, facts: Facts{MoreToCome: true}, want: Waits},
		{source: Source{IsFolder: true}, want: Goes},
		{source: Source{IsEmpty: true}, want: NothingStored},
		{source: Source{IsEmpty: true}, facts: Facts{HasOutput: true}, want: Goes},
	} {
		c.facts.Sources = []Source{c.source}
		if got := Decide(c.facts).Verdicts[0]; got != c.want {
			t.Errorf("%+v: the verdict is %d, want %d", c.facts, got, c.want)
		}
	}
}

func TestRuns(t *testing.T) {
	t.Parallel()
	// Each case has one sound source in each of these sets, and then its own.
	sets := []*sweep.Set{top, cold, seed1, seed2, hot, aside, nil}
	var (
		allGo       = []Verdict{Goes, Goes, Goes, Goes, Goes, Goes, Goes}
		seed1Stays  = []Verdict{Shared, Shared, WithRun, Goes, Goes, Shared, Goes}
		coldStays   = []Verdict{Shared, WithRun, WithRun, WithRun, Goes, Shared, Goes}
		onlySeed1   = []Verdict{Goes, Goes, WithRun, Goes, Goes, Goes, Goes}
		topIsNeeded = []Verdict{Shared, Goes, Goes, Goes, Goes, Shared, Goes}
	)
	for name, c := range map[string]struct {
		source     Source
		facts      Facts
		tablesOnly bool
		want       []Verdict
	}{
		"all is well":             {want: allGo},
		"a fault in a run":        {source: Source{Set: seed1, State: Faulty}, want: seed1Stays},
		"a young file":            {source: Source{Set: seed1, State: TooYoung}, want: seed1Stays},
		"two signs":               {source: Source{Set: seed1, Signs: 2}, want: seed1Stays},
		"a rival":                 {source: Source{Set: seed1, IsContested: true}, want: seed1Stays},
		"a process":               {facts: Facts{Trouble: map[*sweep.Set]Cause{seed1: InUse}}, want: seed1Stays},
		"an open log above seeds": {source: Source{Set: cold, State: Open}, want: coldStays},
		"an open log at the top":  {source: Source{Set: top, State: Open}, want: allGo},
		"a queued run":            {source: Source{Set: queued}, want: topIsNeeded},
		"which is accepted":       {source: Source{Set: queued}, facts: Facts{AcceptShort: true}, want: allGo},
		"another shard's run":     {facts: Facts{Elsewhere: []*sweep.Set{queued}}, want: topIsNeeded},
		"a link from a run that stays": {
			source: Source{Set: seed1, State: Faulty}, facts: Facts{Links: map[int][]*sweep.Set{4: {seed1}, 6: {seed2}}},
			want: []Verdict{Shared, Shared, WithRun, Goes, Shared, Shared, Goes},
		},
		"before the last part": {
			facts: Facts{MoreToCome: true, Links: map[int][]*sweep.Set{4: {seed1}}},
			want:  []Verdict{Waits, Waits, Goes, Goes, Waits, Waits, Goes},
		},
		"kept sources": {
			source: Source{Set: seed1, State: Faulty}, facts: Facts{Keep: true},
			want: []Verdict{Kept, Kept, WithRun, Kept, Kept, Kept, Kept},
		},
		"tables only, and a fault":  {source: Source{Set: seed1, State: Faulty}, tablesOnly: true, want: allGo},
		"tables only, and a writer": {source: Source{Set: seed1, State: Open}, tablesOnly: true, want: onlySeed1},
	} {
		for _, set := range sets {
			c.facts.Sources = append(c.facts.Sources, Source{Set: set})
		}
		c.facts.Sources = append(c.facts.Sources, c.source)
		c.facts.WholeRuns = !c.tablesOnly
		if got := Decide(c.facts).Verdicts[:len(sets)]; !slices.Equal(got, c.want) {
			t.Errorf("%s: the verdicts are %d, want %d", name, got, c.want)
		}
	}
}

func TestARunThatHasAFaultIsNotCalledQueued(t *testing.T) {
	t.Parallel()
	for state, want := range map[State]Cause{Stored: NotStarted, TooYoung: HasFault} {
		outcome := Decide(Facts{WholeRuns: true, Sources: []Source{{Set: queued}, {Set: queued, State: state}}})
		if outcome.Trouble[queued] != want || outcome.Verdicts[0] != WithRun {
			t.Errorf("with the state %d: %+v", state, outcome)
		}
	}
}

func TestNoOutputIsMadeOfWhatRunsShare(t *testing.T) {
	t.Parallel()
	sources := []Source{{Set: top, IsFolder: true}, {Set: top}, {Set: hot, State: Faulty, IsEmpty: true}}
	for hasOutput, want := range map[bool][]Verdict{false: {WithRun, WithRun, Refused}, true: {Shared, Shared, Refused}} {
		if got := Decide(Facts{WholeRuns: true, HasOutput: hasOutput, Sources: sources}).Verdicts; !slices.Equal(got, want) {
			t.Errorf("with an output %v: the verdicts are %d", hasOutput, got)
		}
	}
}

func TestOtherFiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file OtherFile
		want FileVerdict
	}{
		{OtherFile{Kind: Kind{Others: 1}}, AsBytes},
		{OtherFile{Kind: Kind{Tables: 1, Others: 1}}, AsBytes},
		{OtherFile{Kind: Kind{Tables: 1, Others: 1, IsNamedLikeTable: true}}, UnlikeItsKind},
		{OtherFile{Kind: Kind{Others: 1, IsNamedLikeTable: true}}, AsBytes},
		{OtherFile{Kind: Kind{Tables: 2, Others: 1}}, UnlikeItsKind},
		{OtherFile{Kind: Kind{Tables: 3, Others: 90}}, AsBytes},
		{OtherFile{Kind: Kind{Damaged: 10}, IsDamaged: true}, Damaged},
		{OtherFile{Kind: Kind{Damaged: 1, Others: 90}, IsDamaged: true}, Damaged},
		{OtherFile{Kind: Kind{Damaged: 9, Others: 1}}, Damaged},
		{OtherFile{Kind: Kind{Others: 1}, CountIsPartial: true}, Undecided},
		{OtherFile{Kind: Kind{Others: 3}, CountIsPartial: true}, AsBytes},
		{OtherFile{Kind: Kind{Tables: 1, Others: 3}, CountIsPartial: true}, Undecided},
		{OtherFile{Kind: Kind{Others: 3}, IsMisfit: true, AnyTable: true}, MisfitAsBytes},
		{OtherFile{Kind: Kind{Others: 3}, IsMisfit: true}, Misfit},
		{OtherFile{Kind: Kind{Tables: 2, Others: 1}, IsMisfit: true, AnyTable: true}, Misfit},
	} {
		if got := c.file.Verdict(); got != c.want {
			t.Errorf("%+v: the verdict is %d, want %d", c.file, got, c.want)
		}
	}
}

func TestTheReachOfAnUnreadInput(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flat, grouped, isFolder bool
		input, name             string
		want                    bool
	}{
		{input: "b/out.dat", name: "a/out.dat"},
		{input: "b/out.dat", name: "b/out.dat/3", want: true},
		{input: "b/out.dat", name: "b/out.dat2"},
		{flat: true, input: "b/out.dat", name: "out.dat", want: true},
		{flat: true, input: "b/out.dat", name: "in.dat"},
		{grouped: true, input: "L=6/out_6.dat", name: "L=6/out_6.dat", want: true},
		{grouped: true, input: "out_6.dat", name: "L=6/out_6.dat", want: true},
		{isFolder: true, input: "n", name: "n/x/a.dat", want: true},
		{isFolder: true, input: "n/x", name: "n/x/a.dat", want: true},
		{isFolder: true, input: "n", name: "n2/a.dat"},
		{isFolder: true, input: "", name: "a.dat", want: true},
		{isFolder: true, grouped: true, input: "n", name: "L=6/n/a.dat", want: true},
		{isFolder: true, flat: true, input: "n", name: "a.dat", want: true},
	} {
		r := NewRivals(c.flat, c.grouped)
		count := r.CountFile
		if c.isFolder {
			count = r.CountFolder
		}
		count(c.input, 1)
		if got := r.CouldTake(c.name); got != c.want {
			t.Errorf("%+v: CouldTake is %v", c, got)
		}
		count(c.input, -1)
		if r.CouldTake(c.name) {
			t.Errorf("%+v: it is still a rival once it has been read", c)
		}
	}
}
