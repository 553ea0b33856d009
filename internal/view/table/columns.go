package table

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/view/table/formula"
	"github.com/collecth5/collect-h5/parse"
)

// A Column describes one column of a Table.
type Column struct {
	Name string     // unique
	Kind parse.Kind // the type that suits all its cells, each of which has its own
	Role Role

	// Given is what Name would be if no other column had taken that.
	Given string
	// Field is the number, from 1, of the runs' column that it is made from, or 0.
	Field int
	// From names the parameters that a computed number is made of, if it needs nothing else.
	From     []string
	Computed bool // it is made from an expression
	// Values counts the different values of a parameter.
	Values int
}

// MayBeEmpty reports whether a cell of the column can hold nothing.
func (c Column) MayBeEmpty() bool {
	return c.Role == Parameter || c.Role == Extreme && c.Kind != parse.Float64
}

// A Role says what a column holds.
type Role uint8

// The roles. An Error follows the Value that it belongs to.
const (
	Label     Role = iota // the run's name
	Counter               // the number of a block or a row, or how many rows or runs were averaged
	Value                 // of a column of the runs or an expression, or its mean
	Extreme               // the least or the greatest of such values
	Error                 // the standard error of a mean
	Parameter             // a parameter
)

// paramPrefix goes before a parameter whose name is taken, as it does in a collection.
const paramPrefix = "param_"

// A value is a field of the runs, or the result of an expression.
type value struct {
	column Column
	field  int             // or noField
	output *formula.Output // or nil
}

func (v *value) isOnePerRun() bool { return v.output != nil && !v.output.PerRow }

func (t *Table) planColumns() {
	t.planKeys()
	t.planValues()
	q := &t.query
	switch {
	case q.PerRun:
	case q.isGrouped() && t.aligned != noField:
		t.Columns = append(t.Columns, t.fieldValue(t.aligned).column)
	default:
		t.addCounter(RowColumn)
	}
	for _, v := range t.values {
		own := v.column
		if q.Averages() {
			own.Kind = parse.Float64
		}
		t.Columns = append(t.Columns, own)
		switch {
		case q.isGrouped():
			t.addStatistic(own, Error, "_sem")
		case q.PerRun && !v.isOnePerRun():
			t.addStatistic(v.column, Extreme, "_min")
			t.addStatistic(v.column, Extreme, "_max")
		}
	}
	switch {
	case q.isGrouped():
		t.addCounter("runs")
	case q.PerRun:
		t.addCounter("rows")
	}
	makeNamesUnique(t.Columns)
}

func (t *Table) planKeys() {
	if !t.query.isGrouped() {
		t.Columns = append(t.Columns, Column{Given: NameColumn, Kind: parse.Text, Role: Label})
		t.keys = slices.DeleteFunc(slices.Clone(t.params.all), func(p *parameter) bool { return t.countValues(p) == 0 })
	}
	for i, p := range t.keys {
		c := Column{Given: p.name, Kind: p.kind, Role: Parameter, Values: t.countValues(p)}
		if t.query.isGrouped() {
			c.Given = t.query.By[i]
		} else if t.query.Computes(p.name) && !t.params.isMadeUp(p) {
			c.Given = paramPrefix + p.name
		}
		t.Columns = append(t.Columns, c)
	}
	t.numbered = !t.query.Averages() && slices.ContainsFunc(t.runs, func(r *run) bool { return r.tables[0].block != noBlock })
	if t.numbered {
		t.addCounter(BlockColumn)
	}
	t.Keys = len(t.Columns)
}

// countValues counts the different values that the lines have for a parameter.
func (t *Table) countValues(p *parameter) (count int) {
	seen := make([]bool, len(p.values))
	seen[absent] = true
	for r, in := range tablesOf(t.runs) {
		id := r.params.at(p)
		if !t.query.Averages() {
			id = cmp.Or(id, in.params.at(p))
		}
		if !seen[id] {
			seen[id] = true
			count++
		}
	}
	return count
}

// planValues leaves out what has no mean, and a field whose name an expression has taken.
func (t *Table) planValues() {
	q := &t.query
	for i, f := range t.fields {
		isKey := i == t.aligned && q.isGrouped() && !q.PerRun
		if !isKey && !q.Computes(t.fieldName(i)) && (f.Kind != parse.Text || !q.Averages()) {
			t.values = append(t.values, t.fieldValue(i))
		}
	}
	for i := range t.program.Outputs {
		o := &t.program.Outputs[i]
		if t.isKey(o.Name) {
			continue
		}
		c := Column{Given: o.Name, Kind: parse.Float64, Role: Value, Computed: true}
		for _, place := range o.Numbers {
			c.From = append(c.From, t.params.all[place].name)
		}
		t.values = append(t.values, value{c, noField, o})
	}
}

func (t *Table) fieldValue(i int) value {
	return value{column: Column{Given: t.fieldName(i), Kind: t.fields[i].Kind, Role: Value, Field: i + 1}, field: i}
}

func (t *Table) addCounter(name string) {
	t.Columns = append(t.Columns, Column{Given: name, Kind: parse.Int64, Role: Counter})
}

func (t *Table) addStatistic(of Column, role Role, suffix string) {
	t.Columns = append(t.Columns, Column{Given: of.Given + suffix, Kind: of.Kind, Role: role, Field: of.Field})
}

func (t *Table) fieldName(i int) string {
	return cmp.Or(t.fields[i].Name, "c"+strconv.Itoa(i+1))
}

func (t *Table) fieldNames() (names []string) {
	for i := range t.fields {
		names = append(names, t.fieldName(i))
	}
	return names
}

// makeNamesUnique lets the columns choose their names in the order of their roles. A parameter
// whose name is taken gets a prefix, and any other column its place as a suffix.
func makeNamesUnique(columns []Column) {
	taken := map[string]bool{}
	for role := Label; role <= Parameter; role++ {
		for i := range columns {
			c := &columns[i]
			if c.Role != role {
				continue
			}
			c.Name = c.Given
			for taken[c.Name] {
				if role == Parameter {
					c.Name = paramPrefix + c.Name
				} else {
					c.Name += "_" + strconv.Itoa(c.Field)
				}
			}
			taken[c.Name] = true
		}
	}
}
