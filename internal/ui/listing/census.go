package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

const (
	maxDistinct = 10_000 // values that a census remembers
	maxShown    = 12     // values that it lists for people
)

// A census knows the values that one thing takes among the runs.
type census struct {
	name     string
	runs     int64
	counts   map[string]*count // by spelling
	overflow bool              // there were more than maxDistinct values
	min, max any
}

type count struct {
	value any
	runs  int64
}

func (c *census) add(value any) {
	if c.runs == 0 {
		c.counts = map[string]*count{}
		c.min, c.max = value, value
	}
	c.runs++
	spelling := attr.Format(value)
	if known := c.counts[spelling]; known != nil {
		known.runs++
		return
	}
	if len(c.counts) < maxDistinct {
		c.counts[spelling] = &count{value, 1}
	} else {
		c.overflow = true
	}
	if params.Compare(value, c.min) < 0 {
		c.min = value
	} else if params.Compare(value, c.max) > 0 {
		c.max = value
	}
}

func (c *census) byValue() []*count {
	return slices.SortedFunc(maps.Values(c.counts), func(a, b *count) int { return params.Compare(a.value, b.value) })
}

func (c *census) byFrequency() []*count {
	counts := c.byValue()
	slices.SortStableFunc(counts, func(a, b *count) int { return cmp.Compare(b.runs, a.runs) })
	return counts
}

// commonestText lists the commonest values with their counts.
func (c *census) commonestText() string {
	counts := c.byFrequency()
	if len(counts) > maxShown {
		return countsText(counts[:maxShown]) + ", …"
	}
	return countsText(counts)
}

// valuesText lists all values with their counts, or gives their range if they are many.
func (c *census) valuesText() string {
	if len(c.counts) <= maxShown {
		return countsText(c.byValue())
	}
	distinct := humanize.Comma(int64(len(c.counts)))
	if c.overflow {
		distinct = "more than " + distinct
	}
	return fmt.Sprintf("%s values from %s to %s", distinct, attr.Format(c.min), attr.Format(c.max))
}

func countsText(counts []*count) string {
	parts := make([]string, len(counts))
	for i, n := range counts {
		parts[i] = attr.Format(n.value) + " (" + humanize.Comma(n.runs) + ")"
	}
	return strings.Join(parts, ", ")
}

// countsJSON returns an object with the count of each value.
func (c *census) countsJSON() []attr.Attr {
	var members []attr.Attr
	for _, n := range c.byFrequency() {
		members = append(members, attr.Attr{Name: attr.Format(n.value), Value: n.runs})
	}
	return members
}

// valuesJSON returns an object with the range and the values, which are null if
// they are too many.
func (c *census) valuesJSON() []attr.Attr {
	var values any
	if !c.overflow {
		var all []any
		for _, n := range c.byValue() {
			all = append(all, n.value)
		}
		values = all
	}
	return []attr.Attr{
		{Name: "runs", Value: c.runs},
		{Name: "min", Value: c.min},
		{Name: "max", Value: c.max},
		{Name: "values", Value: values},
	}
}
