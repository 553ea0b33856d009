// Package verdict decides which sources go and which stay, for every job that
// deletes. Facts go in and reasons come out: it does no input or output.
// docs/runs.md gives the same rules to users.
package verdict

import (
	"github.com/collecth5/collect-h5/internal/sweep"
)

// A Source is what is known about one input.
type Source struct {
	// Set is its run, or the files that it is shared among. It is nil if it joins nothing.
	Set   *sweep.Set
	State State

	// Signs counts the signs that its run is still going, where a writer cannot be seen.
	Signs uint8
	// HasUsualLength means that it is as long as the finished ones of its kind.
	HasUsualLength bool

	IsFolder bool
	// IsEmpty means that it has given the output nothing, as a bundle without members.
	IsEmpty bool
	// IsTemporary means that the job has made it, so that it goes even if sources are kept.
	IsTemporary bool

	// IsContested means that another input has other content under one of its
	// names, and would replace it next time. MayBeContested means that one which
	// has not been read and named could.
	IsContested, MayBeContested bool
	// IsAwaited means that an input which is still to be read is a link to it.
	IsAwaited bool
}

// State is how the reading of a source has come out.
type State uint8

// The states.
const (
	Stored   State = iota // all of it is in the draft or in the output
	Faulty                // something in it was refused
	Open                  // a program has it open for writing, or must be taken to
	TooYoung              // it is newer than the user allows
)

// Facts are all that a verdict rests on.
type Facts struct {
	Sources []Source

	// Trouble is in sets for reasons that Sources do not show, such as a folder that cannot be listed.
	Trouble map[*sweep.Set]Cause
	// Elsewhere has sets with files that another shard takes. Nobody knows here whether those will stay.
	Elsewhere []*sweep.Set
	// Links has, by the place of a source, the sets with a symbolic link to it.
	Links map[int][]*sweep.Set

	// WholeRuns means that the job takes everything that runs have. Then any fault
	// keeps a run whole for a restart. Otherwise only a sign that it is going does.
	WholeRuns bool
	// AcceptShort takes the runs that have not started too.
	AcceptShort bool
	// Keep means that sources are not to be deleted.
	Keep bool
	// MoreToCome means that further parts will be published.
	MoreToCome bool
	// HasOutput means that there is an output, whatever these sources add.
	HasOutput bool
}

// A Verdict says that a source goes, or why it stays.
type Verdict uint8

// The verdicts.
const (
	Goes Verdict = iota

	// With these, the source stays for its own sake.
	Refused       // its State is Faulty or Open
	Young         // its State is TooYoung
	Going         // two signs say that its run is still going
	UnusualLength // one does, and its length does not prove otherwise
	NothingStored // it is empty, and there is no output to show for it

	// WithRun keeps it for the sake of its run, which a restart will write anew.
	WithRun

	// With these, it is stored and stays all the same.
	Kept     // the user wants that
	Shared   // a run that stays may need it
	Rivalled // the same command, run again, could replace its tables
	Waits    // it is decided with the last part
)

// TakesBack reports whether what the source has given must not be published.
func (v Verdict) TakesBack() bool { return v == Going || v == UnusualLength || v == WithRun }

// An Outcome is the verdicts for some facts.
type Outcome struct {
	Verdicts []Verdict // one for each source
	// Trouble has the sets in which the sources have shown trouble that the facts did not have.
	Trouble map[*sweep.Set]Cause
}

// Decide gives each source its verdict.
func Decide(f Facts) Outcome {
	trouble := findTrouble(&f)
	verdicts := make([]Verdict, len(f.Sources))
	for i, s := range f.Sources {
		verdicts[i] = decide(&f, s, f.Links[i], trouble)
	}
	if !f.HasOutput {
		avoidBareOutput(f.Sources, verdicts)
	}
	return Outcome{verdicts, trouble.found}
}

func decide(f *Facts, s Source, linkedFrom []*sweep.Set, t *trouble) Verdict {
	if own := s.ownVerdict(); own != Goes {
		return own
	}
	switch {
	case s.IsContested && !f.Keep:
		return Rivalled
	case t.holds(s.Set):
		return WithRun
	case f.Keep && !s.IsTemporary:
		return Kept
	case f.MoreToCome && (s.IsFolder || s.MayBeContested || isShared(s.Set) || len(linkedFrom) > 0), s.IsAwaited:
		return Waits
	case s.MayBeContested:
		return Rivalled
	case f.WholeRuns && t.needs(s.Set, linkedFrom):
		return Shared
	}
	return Goes
}

// ownVerdict returns what the source would get if it were alone.
func (s Source) ownVerdict() Verdict {
	switch {
	case s.State == TooYoung:
		return Young
	case s.State != Stored:
		return Refused
	case s.Signs > 1:
		return Going
	case s.Signs == 1 && !s.HasUsualLength:
		return UnusualLength
	}
	return Goes
}

// avoidBareOutput keeps a job from making a collection that holds no run, but
// only the folders and the shared files of those that stay.
func avoidBareOutput(sources []Source, verdicts []Verdict) {
	someStays := false
	for i, s := range sources {
		v := verdicts[i]
		isStored := !s.IsEmpty && v != Young && !v.TakesBack()
		if isStored && !s.IsFolder && v != Shared {
			return
		}
		someStays = someStays || v != Goes && v != Kept && v != Shared
	}
	for i, s := range sources {
		switch v := verdicts[i]; {
		case v != Goes && v != Kept && v != Shared:
		case s.IsEmpty:
			verdicts[i] = NothingStored
		case someStays:
			verdicts[i] = WithRun
		}
	}
}
