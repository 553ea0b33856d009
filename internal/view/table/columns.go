package table

import (
	"cmp"
	"strconv"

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
	// Values counts the different values of a parameter, but stops after FewValues+1.
	Values int
}

// FewValues is as many values of a parameter as people can tell apart by colour.
const FewValues = 8

// A Role says what a column holds.
type Role uint8

// The roles. An Error follows the Value that it belongs to.
const (
	Label     Role = iota // the run's name
	Counter               // the row's number, or how many rows or runs were averaged
	Value                 // of a column of the runs, or its mean
	Extreme               // the least or the greatest of such values
	Error                 // the standard error of a mean
	Parameter             // a parameter
)

func (t *Table) planColumns() {
	grouped := len(t.query.By) > 0
	params := t.survey.by
	if !grouped {
		params = t.survey.params
		t.addColumn(Column{Given: "name", Kind: parse.Text, Role: Label})
	}
	for _, p := range params {
		t.addColumn(Column{Given: p.name, Kind: p.kind, Role: Parameter, Values: len(p.values)})
	}
	t.Keys = len(t.Columns)

	if !t.query.PerRun {
		t.addCounter("row")
	}
	switch {
	case grouped:
		t.addStatistics(Error, "_sem")
		t.addCounter("runs")
	case t.query.PerRun:
		t.addStatistics(Extreme, "_min", "_max")
		t.addCounter("rows")
	default:
		for i, f := range t.survey.fields {
			t.addColumn(Column{Given: t.fieldName(i), Kind: f.Kind, Role: Value, Field: i + 1})
		}
	}
	makeNamesUnique(t.Columns)
}

func (t *Table) addColumn(c Column) { t.Columns = append(t.Columns, c) }

func (t *Table) addCounter(name string) {
	t.addColumn(Column{Given: name, Kind: parse.Int64, Role: Counter})
}

// addStatistics adds the mean of each column of numbers, each followed by a column
// for each suffix.
func (t *Table) addStatistics(role Role, suffixes ...string) {
	for _, i := range t.survey.numeric {
		name := t.fieldName(i)
		t.addColumn(Column{Given: name, Kind: parse.Float64, Role: Value, Field: i + 1})
		for _, suffix := range suffixes {
			t.addColumn(Column{Given: name + suffix, Kind: parse.Float64, Role: role, Field: i + 1})
		}
	}
}

func (t *Table) fieldName(i int) string {
	return cmp.Or(t.survey.fields[i].Name, "c"+strconv.Itoa(i+1))
}

// makeNamesUnique lets the columns choose their names in the order of their roles.
// A parameter whose name is taken gets the prefix that it would get in a collection,
// and any other column its place as a suffix.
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
					c.Name = "param_" + c.Name
				} else {
					c.Name += "_" + strconv.Itoa(c.Field)
				}
			}
			taken[c.Name] = true
		}
	}
}
