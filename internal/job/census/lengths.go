package census

import (
	"maps"
	"slices"
)

// tallest counts tables, and those among them that have the greatest length.
type tallest struct{ total, longest, atLongest int }

func (g *tallest) add(rows int) {
	g.total++
	if rows > g.longest {
		g.longest, g.atLongest = rows, 0
	}
	if rows == g.longest {
		g.atLongest++
	}
}

func (g tallest) mostAreLongest() bool { return 2*g.atLongest > g.total }

// lengths is the counted tables of one kind and one width.
type lengths struct {
	tallest
	census *Census
	tables []ID
	// trends has one for each parameter of the kind. It is worked out when it is first needed.
	trends []trend
}

func (l *lengths) add(id ID) {
	l.tallest.add(l.census.table(id).shape.Rows)
	l.tables = append(l.tables, id)
}

// explain reports whether some parameter accounts for the length of t.
func (l *lengths) explain(t noted) bool {
	for i := range t.kind.parameters {
		p := &t.kind.parameters[i]
		if i == len(l.trends) {
			l.trends = append(l.trends, l.trendOf(p))
		}
		if l.trends[i].predicts(p.value(t.place), t.shape.Rows) {
			return true
		}
	}
	return false
}

// trend is how the length of tables goes with one parameter.
type trend struct {
	groups map[float64]tallest // the tables of each value
	// steady means that the greatest length rises, or falls, from each value to the next.
	steady bool
}

func (l *lengths) trendOf(p *parameter) trend {
	if p.values == nil { // A constant explains nothing.
		return trend{}
	}
	groups := map[float64]tallest{}
	for _, id := range l.tables {
		t := l.census.table(id)
		value := p.value(t.place)
		group := groups[value]
		group.add(t.shape.Rows)
		groups[value] = group
	}
	// A line that only finished runs print is a sign of a crash, and no reason for a length.
	delete(groups, absent)
	return trend{groups: groups, steady: !p.hasText && isSteady(groups)}
}

func isSteady(groups map[float64]tallest) bool {
	values := slices.Sorted(maps.Keys(groups))
	rises, falls := true, true
	for i := 1; i < len(values); i++ {
		before, after := groups[values[i-1]].longest, groups[values[i]].longest
		rises = rises && after > before
		falls = falls && after < before
	}
	return len(values) > 1 && (rises || falls)
}

// predicts reports whether a table with this value is as long as it should be.
// One table cannot speak for itself, unless it fits a steady trend.
func (t trend) predicts(value float64, rows int) bool {
	group := t.groups[value]
	return rows == group.longest && group.mostAreLongest() && (group.total > 1 || t.steady)
}
