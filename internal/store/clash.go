package store

// A clash is all that matters when a table comes under a name that is taken.
// The holder is the table that has the name.
type clash struct {
	same bool // the holder has all that the new table's source held

	holderIsOurs      bool // it came from an input of this job, not from an earlier job
	holderIsPublished bool // in an earlier part of this job
	holderIsSalvaged  bool
	holderIsDamaged   bool
	// holderIsProtected means that it came from another input of this same
	// command, which an earlier job has deleted.
	holderIsProtected bool

	newIsSalvaged bool
	// newIsCopy means that both come from copies of one source.
	newIsCopy bool
	// onlyNewIsExact means that the holder is not known to give the source back, and the new table is.
	onlyNewIsExact bool
	// otherPlace means that one is a layer of the cube and the other a dataset of its own.
	otherPlace bool

	mayReplace bool // the user allows it
}

// A ruling is what happens in a clash.
type ruling uint8

const (
	repeat   ruling = iota // the holder, from this job, serves for both
	improve                // the new table serves for both
	match                  // the holder, from an earlier job, serves, once it has any attributes that it lacks
	displace               // the holder, from this job, is taken back
	replace                // the holder, from an earlier job, goes

	refuseRival     // two inputs of this job differ
	refuseTooLate   // the salvaged holder would make way, but is published
	refuseSalvaged  // a salvaged table never replaces another
	refuseProtected // replacing would make the same command cost a table
	refuseDifferent // the user has not allowed replacing
	failDamaged     // the collection is damaged, and this table may not mend it
)

// rule decides a clash.
func (c clash) rule() ruling {
	// A good copy of a salvaged table takes its place unasked.
	supersedes := c.holderIsSalvaged && !c.newIsSalvaged && (c.newIsCopy || c.same)
	if c.holderIsOurs {
		return c.ruleWithinJob(supersedes)
	}
	canReplace := !c.newIsSalvaged && !c.otherPlace
	switch {
	case supersedes && canReplace:
		return replace
	case c.same:
		return match
	case c.mayReplace && canReplace && c.holderIsProtected:
		return refuseProtected
	case c.mayReplace && canReplace:
		return replace
	case c.holderIsDamaged:
		return failDamaged
	case c.newIsSalvaged:
		return refuseSalvaged
	}
	return refuseDifferent
}

// ruleWithinJob never replaces, whatever the user allows: the holder's source is about to be deleted.
func (c clash) ruleWithinJob(supersedes bool) ruling {
	switch {
	case supersedes && !c.holderIsPublished:
		return displace
	case !c.same:
		return refuseRival
	case supersedes:
		return refuseTooLate
	case c.onlyNewIsExact && !c.newIsSalvaged && !c.holderIsPublished:
		return improve
	}
	return repeat
}
