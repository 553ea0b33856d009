package table

// Remarks are what a user should know about a table, though it is no reason to refuse it.
// They are complete once the table was written.
type Remarks struct {
	Copies      Tally // runs that are stored again, and count once
	NoTable     Tally // files of the selected kind that are kept as bytes, and are left out
	NoBlock     Tally // runs that have none of the chosen blocks
	FewerBlocks Tally // runs with fewer blocks than another, when these are counted from the end
	Empty       Tally // runs that have no row in the slice
	Restarted   Tally // runs that repeat values of the column Subject
	NotFound    Tally // runs that have no number after the text Subject

	NotCompared []Tally  // for each computed number Subject of a condition, the runs left out since it is NaN
	NaN         []Tally  // for each column Subject, the runs, or the lines of groups, in which its mean is NaN
	Text        []Tally  // for each column Subject, the tables that have text where others have numbers
	Ambiguous   []string // names in expressions that stand for a column, although a parameter has them too

	// OnlyTexts says that the runs' tables do not fit together and were left out, since
	// the expressions need only the texts.
	OnlyTexts bool
}

// A Tally counts runs, and names the first.
type Tally struct {
	Count   int
	Example string
	Subject string
}

func (t *Tally) add(name string) {
	if t.Count == 0 {
		t.Example = name
	}
	t.Count++
}

// addAbout is add for a tally with a subject, of which it keeps the first.
func (t *Tally) addAbout(subject, name string) {
	if t.Count == 0 {
		t.Subject = subject
	}
	t.add(name)
}

// tallyFor returns the tally with that subject, which it adds if need be.
func tallyFor(tallies *[]Tally, subject string) *Tally {
	for i := range *tallies {
		if (*tallies)[i].Subject == subject {
			return &(*tallies)[i]
		}
	}
	*tallies = append(*tallies, Tally{Subject: subject})
	return &(*tallies)[len(*tallies)-1]
}
