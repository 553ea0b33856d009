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

	isComputed bool

	index      int // among the cells of a line, or counted
	offset     int // is added to the cell
	errorIndex int // of the cell with its standard error, or 0
}

// counted is the index of a column that is not stored, but counts runs or groups from 1.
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
	further string // says where other columns may be

	// defaultX is set where a point stands for whole runs, and not for a row. If it is
	// nil, the default is the first column of numbers.
	defaultX *column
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
	y, err := c.defaultY(numbers, a.x)
	a.ys = []column{y}
	return a, err
}

// defaultY returns the last computed column, or else the first column of numbers, that is free.
func (c *catalogue) defaultY(numbers []column, x column) (column, error) {
	for _, y := range slices.Backward(numbers) {
		if y.isComputed && y != x {
			return y, nil
		}
	}
	showsMeans := c.defaultX != nil
	if showsMeans && x.number == 0 && len(numbers) > 1 {
		numbers = numbers[1:] // The first is mostly the time, whose mean is of no interest.
	}
	for _, y := range numbers {
		if y != x {
			return y, nil
		}
	}
	return column{}, errors.New("no column of numbers is left for the y axis")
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
	return column{}, &unknownColumnError{wanted, c.describe() + c.further}
}

type unknownColumnError struct{ name, choices string }

func (e *unknownColumnError) Error() string {
	return fmt.Sprintf("there is no column %q; %s", e.name, e.choices)
}

func (c column) isCalled(name string) bool {
	return c.name == name || c.label == name || slices.Contains(params.StoredNames(name), c.label)
}

// maxNamed is how many columns or parameters a message lists.
const maxNamed = 30

func (c *catalogue) describe() string {
	if len(c.params) == 0 {
		return c.describeData()
	}
	var names []string
	for _, param := range c.params[:min(len(c.params), maxNamed)] {
		names = append(names, param.label)
	}
	return c.describeData() + ", and the parameters " + strings.Join(names, ", ")
}

func (c *catalogue) describeData() string {
	if len(c.data) == 0 {
		return "no column holds numbers"
	}
	var names []string
	for _, column := range c.data {
		switch {
		case column.isComputed:
			names = append(names, column.label)
		case column.label != column.name || len(c.data) > maxNamed:
			names = []string{"numbered 1 to " + strconv.Itoa(column.number)}
		default:
			names = append(names, strconv.Itoa(column.number)+" "+column.label)
		}
	}
	return "the columns are " + strings.Join(names, ", ")
}
