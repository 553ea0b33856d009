package store

// A clash is all that matters when a source comes of which the collection has a
// version, or whose name is taken. The holder is that version, with all its entries.
type clash struct {
	// same means that the holder has all that the new source held: it gives back
	// the same bytes, however it has read them, or else has the same values and attributes.
	same bool
	// readsOtherwise means that they are the same, but the holder has other tables or parameters.
	readsOtherwise bool
	// holderFallsShort means that it came from the same bytes, but lacks pieces or is not known to give them back.
	holderFallsShort bool
	// mayHaveGrown means that the new source is the same file, but longer and of several tables.
	mayHaveGrown bool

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

	mayReplace bool // the user allows it
}

// A ruling is what happens in a clash.
type ruling uint8

const (
	repeat   ruling = iota // the holder, from this job, serves for both
	displace               // the holder, from this job, is taken back
	keep                   // the holder, from an earlier job, serves, once it has any attributes that it lacks
	renew                  // the holder, from an earlier job, makes way for a better version of the same bytes
	grow                   // it makes way if the new source turns out to begin with it
	replace                // it goes

	refuseRival     // two inputs of this job differ
	refuseTooLate   // the salvaged holder would make way, but is published
	refuseSalvaged  // a salvaged table never replaces another
	refuseProtected // replacing would make the same command cost a table
	refuseDifferent // the user has not allowed replacing
	failDamaged     // the collection is damaged, and this source may not mend it
)

// rule decides a clash.
func (c clash) rule() ruling {
	// A good copy of a salvaged source takes its place unasked.
	supersedes := c.holderIsSalvaged && !c.newIsSalvaged && (c.newIsCopy || c.same)
	if c.holderIsOurs {
		return c.ruleWithinJob(supersedes)
	}
	isAllowed := c.mayReplace && !c.holderIsProtected && !c.newIsSalvaged
	switch {
	case supersedes:
		return replace
	case c.same && (!isAllowed || !c.readsOtherwise):
		return keep
	case isAllowed:
		return replace
	case c.holderIsDamaged && (!c.mayReplace || c.newIsSalvaged):
		return failDamaged
	case c.newIsSalvaged:
		return refuseSalvaged
	case c.mayReplace:
		return refuseProtected
	case c.holderFallsShort:
		return renew
	case c.mayHaveGrown:
		return grow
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
	}
	return repeat
}
