package collect

import "fmt"

// kindCount counts the files of a kind by whether they read as tables.
type kindCount struct{ tables, others int }

// enoughOthers is how many files show that a kind is no table, if not all could be counted.
const enoughOthers = 3

// objection says why a file of this kind that is no table must stay, or returns ""
// if it is an other file. partial means that a signal has cut the counting off.
func (k kindCount) objection(kind string, partial bool) string {
	switch {
	case k.tables > k.others:
		return fmt.Sprintf("it counts as damaged, since %d of %d files like %s are tables", k.tables, k.tables+k.others, kind)
	case partial && (k.tables > 0 || k.others < enoughOthers):
		return "the job was stopped before it could tell whether that is damage"
	}
	return ""
}
