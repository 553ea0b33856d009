package verdict

// This file tells a damaged result from a file that was never meant to be a table.

// A Kind counts the files of one kind by how they read.
type Kind struct {
	Tables int
	// Damaged counts those that begin as a table and then break off.
	Damaged int
	Others  int
	// Blank and Misfits count those of the Others that have no rows, and those that read well but do not fit.
	Blank, Misfits int
	// IsNamedLikeTable settles a tie, also that in which no file has been read.
	IsNamedLikeTable bool
}

// IsResult reports whether most files of the kind are tables, or were to be.
func (k Kind) IsResult() bool {
	lead := k.Tables + k.Damaged - k.Others
	return lead > 0 || lead == 0 && k.IsNamedLikeTable
}

// WithBlankAsDamaged returns the kind as it counts in a sweep that has no other result.
// Most runs there may have died before their first row. Elsewhere a file without
// rows is as likely a list of events that did not happen.
func (k Kind) WithBlankAsDamaged() Kind {
	if k.IsNamedLikeTable {
		k.Damaged += k.Blank
		k.Others -= k.Blank
		k.Blank = 0
	}
	return k
}

// Total returns the number of files.
func (k Kind) Total() int { return k.Tables + k.Damaged + k.Others }

// An OtherFile is a file or a member of a bundle that was tried as a table, and is none.
type OtherFile struct {
	Kind      Kind
	IsDamaged bool
	// IsMisfit means that it reads well, but does not meet what the flags or the collection demand.
	IsMisfit bool

	// AnyTable means that some file of any kind is a table.
	AnyTable bool
	// CountIsPartial means that a signal has cut the counting off.
	CountIsPartial bool
}

// A FileVerdict says whether an [OtherFile] is kept as bytes, or why its source stays.
type FileVerdict uint8

// The verdicts for other files.
const (
	AsBytes       FileVerdict = iota
	MisfitAsBytes             // which is worth a warning
	Misfit                    // its likes fit, or else a flag is wrong
	Damaged                   // it shows that by itself, or most of its kind do
	UnlikeItsKind             // most of its kind are tables
	Undecided                 // the job was stopped before it could tell
)

// enoughOthers is how many files show that a kind is no table, if not all could be counted.
const enoughOthers = 3

// Verdict decides about the file.
func (f OtherFile) Verdict() FileVerdict {
	k := f.Kind
	isUndecided := f.CountIsPartial && (k.Tables > 0 || k.Others < enoughOthers)
	switch {
	case f.IsMisfit && (k.IsResult() || isUndecided || !f.AnyTable):
		return Misfit
	case f.IsMisfit:
		return MisfitAsBytes
	case 2*k.Tables > k.Total():
		return UnlikeItsKind
	case f.IsDamaged, k.IsResult() && 2*k.Tables < k.Total():
		return Damaged
	case k.IsResult():
		return UnlikeItsKind
	case isUndecided:
		return Undecided
	}
	return AsBytes
}
