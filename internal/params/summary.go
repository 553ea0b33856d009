package params

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A Summary describes the values that one parameter takes. The zero value is empty.
type Summary struct {
	Name string
	// Limit is how many different values are counted. With 0 there is only the range.
	Limit int

	Count    int64 // how many values were added
	Min, Max any   // in the order of [Compare], which puts texts after numbers
	// Overflows means that there are more than Limit different values.
	Overflows bool

	counts map[any]*ValueCount
}

// A ValueCount says how often a value was added to a [Summary].
type ValueCount struct {
	Value any
	Count int64
}

// Add counts a value, which must not be nil. Equal numbers are one value, whatever their types.
func (s *Summary) Add(value any) {
	switch {
	case s.Count == 0:
		s.Min, s.Max = value, value
	case Compare(value, s.Max) > 0:
		s.Max = value
	case Compare(value, s.Min) < 0:
		s.Min = value
	}
	s.Count++
	if s.Limit == 0 {
		s.Overflows = true
		return
	}

	key := countingKey(value)
	if known := s.counts[key]; known != nil {
		known.Count++
		return
	}
	if len(s.counts) == s.Limit {
		s.Overflows = true
		return
	}
	if s.counts == nil {
		s.counts = map[any]*ValueCount{}
	}
	s.counts[key] = &ValueCount{value, 1}
}

// countingKey returns a map key that equal values share.
func countingKey(value any) any {
	switch v := value.(type) {
	case int64, string:
		return value
	case float64:
		if attr.Equal(v, int64(v)) {
			return int64(v)
		}
		if !math.IsNaN(v) {
			return value
		}
	}
	return attr.Format(value)
}

// IsConstant reports whether there are values, and all are equal.
func (s *Summary) IsConstant() bool { return s.Count > 0 && Compare(s.Min, s.Max) == 0 }

// HasText reports whether some value is no number.
func (s *Summary) HasText() bool { return s.Count > 0 && !IsNumber(s.Max) }

// Distinct returns the number of different values, which is at most Limit.
func (s *Summary) Distinct() int { return len(s.counts) }

// ByValue returns the counted values in the order of [Compare].
func (s *Summary) ByValue() []ValueCount {
	counts := make([]ValueCount, 0, len(s.counts))
	for count := range maps.Values(s.counts) {
		counts = append(counts, *count)
	}
	slices.SortFunc(counts, func(a, b ValueCount) int { return Compare(a.Value, b.Value) })
	return counts
}

// ByFrequency returns the counted values, the commonest first.
func (s *Summary) ByFrequency() []ValueCount {
	counts := s.ByValue()
	slices.SortStableFunc(counts, func(a, b ValueCount) int { return cmp.Compare(b.Count, a.Count) })
	return counts
}

// Summaries has a [Summary] for each parameter. The zero value is empty.
type Summaries struct {
	Limit int        // for each of them
	All   []*Summary // in the order in which they first came

	byName map[string]*Summary
}

// Add counts the parameters of one run, table or file.
func (s *Summaries) Add(params []attr.Attr) {
	for _, p := range params {
		s.Of(p.Name).Add(p.Value)
	}
}

// Of returns the summary of a parameter, which it adds if need be.
func (s *Summaries) Of(name string) *Summary {
	if known := s.byName[name]; known != nil {
		return known
	}
	if s.byName == nil {
		s.byName = map[string]*Summary{}
	}
	added := &Summary{Name: name, Limit: s.Limit}
	s.byName[name] = added
	s.All = append(s.All, added)
	return added
}
