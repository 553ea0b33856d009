package listing

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file words the values that a parameter, a shape or a type takes.

const (
	maxDistinct = 10_000 // values that are counted
	maxShown    = 12     // values that are listed for people
)

// commonestText lists the commonest values with their counts.
func commonestText(s *params.Summary) string {
	counts := s.ByFrequency()
	if len(counts) > maxShown {
		return countsText(counts[:maxShown]) + ", …"
	}
	return countsText(counts)
}

// valuesText lists all values with their counts, or gives their range if they are many.
func valuesText(s *params.Summary) string {
	if s.Distinct() <= maxShown {
		return countsText(s.ByValue())
	}
	distinct := humanize.Comma(int64(s.Distinct()))
	if s.Overflows {
		distinct = "more than " + distinct
	}
	return fmt.Sprintf("%s values from %s to %s", distinct, attr.Format(s.Min), attr.Format(s.Max))
}

func countsText(counts []params.ValueCount) string {
	parts := make([]string, len(counts))
	for i, n := range counts {
		parts[i] = attr.Format(n.Value) + " (" + humanize.Comma(n.Count) + ")"
	}
	return strings.Join(parts, ", ")
}

// countsJSON returns an object with the count of each value.
func countsJSON(s *params.Summary) []attr.Attr {
	var members []attr.Attr
	for _, n := range s.ByFrequency() {
		members = append(members, attr.Attr{Name: attr.Format(n.Value), Value: n.Count})
	}
	return members
}

// valuesJSON returns an object with the range and the values, which are null if they are too many.
func valuesJSON(s *params.Summary, runs int64) []attr.Attr {
	var values any
	if !s.Overflows {
		var all []any
		for _, n := range s.ByValue() {
			all = append(all, n.Value)
		}
		values = all
	}
	return []attr.Attr{
		{Name: "runs", Value: runs},
		{Name: "min", Value: s.Min},
		{Name: "max", Value: s.Max},
		{Name: "values", Value: values},
	}
}
