package plot

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
)

// A column is something that can go on an axis.
type column struct {
	label  string
	name   string // as the command table has it
	number int    // from 1 among the runs' own columns, or else 0
	isText bool

	index      int // among the fields of a run or the cells of a line, or counted
	errorIndex int // of the cell with its standard error, or 0
}

// counted is the index of a column that is not stored, but counts rows or runs from 1.
const counted = -1

// dataColumn returns the runs' own column of this number, which may have no name.
func dataColumn(number int, name string) column {
	if name == "" {
		return column{number: number, name: "c" + strconv.Itoa(number), label: "column " + strconv.Itoa(number)}
	}
	return column{number: number, name: name, label: name}
}

// A catalogue lists the columns to choose from.
type catalogue struct {
	counter column   // which has the number 0
	data    []column // the runs' own, or their means
	derived []column // extremes, errors and counts
	params  []column

	defaultX *column // if nil, the first column of numbers
}

// axes are the columns that are drawn.
type axes struct {
	x  column
	ys []column
}

func (c *catalogue) choose(x string, ys []string) (axes, error) {
	var a axes
	for _, wanted := range ys {
		y, err := c.find(wanted, slices.Concat(c.data, c.derived, c.params))
		if err != nil {
			return a, err
		}
		a.ys = append(a.ys, y)
	}

	numbers := slices.DeleteFunc(slices.Clone(c.data), func(c column) bool { return c.isText })
	var err error
	a.x, err = c.chooseX(x, numbers, a.ys)
	if err != nil || len(a.ys) > 0 {
		return a, err
	}
	// The first column is mostly the time, whose mean is of no interest.
	if a.x.number == 0 && c.defaultX != nil && len(numbers) > 1 {
		numbers = numbers[1:]
	}
	free := slices.DeleteFunc(numbers, func(c column) bool { return c == a.x })
	if len(free) == 0 {
		return a, errors.New("no column of numbers is left for the y axis")
	}
	a.ys = free[:1]
	return a, nil
}

func (c *catalogue) chooseX(wanted string, numbers, ys []column) (column, error) {
	switch {
	case wanted != "" && c.defaultX != nil:
		// Against T means against the parameter, even if the runs also measure a T.
		return c.find(wanted, slices.Concat(c.params, c.data, c.derived))
	case wanted != "":
		return c.find(wanted, slices.Concat(c.data, c.derived, c.params))
	case c.defaultX != nil:
		return *c.defaultX, nil
	case len(numbers) < 2 || slices.Contains(ys, numbers[0]):
		return c.counter, nil
	}
	return numbers[0], nil
}

// find returns the column with that number, or else the first with that name.
func (c *catalogue) find(wanted string, columns []column) (column, error) {
	i := slices.IndexFunc(columns, func(c column) bool { return c.number > 0 && strconv.Itoa(c.number) == wanted })
	if i < 0 && wanted != "0" {
		i = slices.IndexFunc(columns, func(c column) bool { return c.isCalled(wanted) })
	}
	switch {
	case i >= 0 && columns[i].isText:
		return column{}, fmt.Errorf("column %q holds text", wanted)
	case i >= 0:
		return columns[i], nil
	case wanted == "0" || wanted == c.counter.label:
		return c.counter, nil
	}
	return column{}, fmt.Errorf("there is no column %q; %s", wanted, c.describe())
}

func (c column) isCalled(name string) bool {
	return c.name == name || c.label == name || slices.Contains(params.StoredNames(name), c.label)
}

func (c *catalogue) describe() string {
	const maxNamed = 30
	var names []string
	for _, column := range c.data {
		names = append(names, strconv.Itoa(column.number)+" "+column.label)
	}
	text := "the columns are " + strings.Join(names, ", ")
	if len(names) > maxNamed || len(names) > 0 && c.data[0].label != c.data[0].name {
		text = fmt.Sprintf("the columns are numbered 1 to %d", c.data[len(c.data)-1].number)
	}
	if len(c.params) == 0 {
		return text
	}
	names = nil
	for _, param := range c.params[:min(len(c.params), maxNamed)] {
		names = append(names, param.label)
	}
	return text + ", and the parameters " + strings.Join(names, ", ")
}
