// Package convert brings a table's values to the precision and the type that a
// collection demands, and refuses to change what must not change.
package convert

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/internal/value/precision"
	"github.com/collecth5/collect-h5/parse"
)

var types = map[string]element.Type{"float64": element.Float64, "float32": element.Float32, "int64": element.Int64, "int32": element.Int32}

// TypeNamed returns the type that --dtype calls name.
func TypeNamed(name string) (t element.Type, known bool) {
	t, known = types[name]
	return t, known
}

// Target is what a collection demands of its values.
type Target struct {
	// Type is of class Other if each table keeps its own.
	Type element.Type
	// LosesDigits means that a source cannot be printed back from what is stored.
	LosesDigits bool

	textPrecision bool
	digits        int    // significant ones to keep; 0 for all
	why, advice   string // who demands the type, and how to do without
}

// TargetOf returns the demands of a collection's options and, once it has one, its cube.
func TargetOf(o schema.Options, cube *schema.Cube) Target {
	t := Target{
		Type: types[o.Dtype], LosesDigits: o.LosesDigits(), textPrecision: o.Precision == schema.TextPrecision,
		why: flagname.Dtype.With(o.Dtype), advice: "a new output with " + flagname.Dtype.With("auto") + " changes no value",
	}
	t.digits, _ = strconv.Atoi(o.Precision) // It is 0 for anything but a number.
	if !o.IsCube() {
		return t
	}
	if cube != nil {
		t.Type = cube.Type
	} else if o.Dtype == "" {
		t.Type = types[o.Integers]
	}
	t.LosesDigits = t.LosesDigits || t.Type.Equal(element.Float32)
	t.why = "a cube of " + t.Type.String()
	t.advice = "a new output with " + flagname.Layout.With(schema.Tree) + " changes no value"
	return t
}

// Converter converts the rows of one table. Its errors are of type [*parse.Error].
// The zero value is ready for Start, and keeps its memory from one table to the next.
type Converter struct {
	// From is the type of the parsed table, and To that of the stored one.
	From, To element.Type

	target *Target
	table  *parse.Table
	block  parse.Block // knows the lines of the rows, if the table comes from a text
	done   int         // rows
	values []byte

	underflow *parse.Warning
	// A float is meant to be rounded to float32, but a column of whole numbers
	// beside it is likelier a step count or a seed. So a column's first change is
	// an error only if the column turns out to have no fraction.
	hasFraction []bool
	firstChange []error
}

// StartBlock is Start for a table of a text, whose messages name their lines.
func (c *Converter) StartBlock(target *Target, b parse.Block) error {
	err := c.Start(target, b.Table)
	c.block = b
	return err
}

// Start begins on a table.
func (c *Converter) Start(target *Target, t *parse.Table) error {
	*c = Converter{From: schema.TypeOf(t), To: target.Type, target: target, table: t, values: c.values}
	switch {
	case c.To.Class == element.Other:
		c.To = c.From
	case t.Kind == parse.Complex128 || slices.ContainsFunc(t.Fields, func(f parse.Field) bool { return f.Kind == parse.Complex128 }):
		return &parse.Error{Reason: fmt.Sprintf("%s cannot hold its complex numbers; %s", target.why, target.advice)}
	case t.Kind == parse.Records:
		reason := fmt.Sprintf("%s cannot hold it: it has a text column, or integers that a float would change; %s", target.why, target.advice)
		return &parse.Error{Reason: reason}
	case c.To.Equal(element.Float32) && c.From.Equal(element.Float64):
		c.hasFraction = make([]bool, t.Cols)
		c.firstChange = make([]error, t.Cols)
	}
	return nil
}

// Rows returns the values to store for the next whole rows, which it may
// change. They are valid until the next call.
func (c *Converter) Rows(rows []byte) ([]byte, error) {
	first := c.done
	c.done += len(rows) / c.table.RowSize()
	if c.target.textPrecision {
		precision.Text(c.table, rows)
	} else if c.target.digits > 0 {
		precision.Digits(c.table, rows, c.target.digits)
	}
	if c.To.Equal(c.From) {
		return rows, nil
	}
	if c.hasFraction != nil {
		c.noteFractions(rows)
	}
	var failure error
	c.values = cast.Append(c.values[:0], c.To, c.From, rows, func(i int, value float64, loss cast.Loss) {
		if failure == nil {
			failure = c.checkLoss(first+i/c.table.Cols, i%c.table.Cols, value, loss)
		}
	})
	return c.values, failure
}

func (c *Converter) noteFractions(rows []byte) {
	for i := range len(rows) / 8 {
		v := math.Float64frombits(binary.LittleEndian.Uint64(rows[8*i:]))
		isWhole := v == math.Trunc(v) && math.Abs(v) <= 1<<53
		if !isWhole && !math.IsNaN(v) {
			c.hasFraction[i%c.table.Cols] = true
		}
	}
}

// checkLoss returns an error if the table cannot be stored because of what became of a value.
func (c *Converter) checkLoss(row, col int, value float64, loss cast.Loss) error {
	switch loss {
	case cast.Rounded:
		if !c.hasFraction[col] && c.firstChange[col] == nil {
			c.firstChange[col] = c.refuse(row, col, value, cast.Changed)
		}
		return nil
	case cast.Underflow:
		if c.underflow == nil {
			reason := fmt.Sprintf("%g in column %d is too small for %s, and loses its digits", value, col+1, c.target.why)
			c.underflow = &parse.Warning{Line: c.line(row), Reason: reason}
		}
		return nil
	default:
		return c.refuse(row, col, value, loss)
	}
}

// Finish says what could be known only after the last row.
func (c *Converter) Finish() ([]parse.Warning, error) {
	for col, err := range c.firstChange {
		if err != nil && !c.hasFraction[col] {
			return nil, err
		}
	}
	if c.underflow != nil {
		return []parse.Warning{*c.underflow}, nil
	}
	return nil, nil
}

func (c *Converter) refuse(row, col int, value float64, loss cast.Loss) error {
	format := "%s would change the integer %.17g in column %d; %s"
	switch loss {
	case cast.Fraction:
		format = "%s cannot hold %v in column %d, which is no integer; %s"
	case cast.Overflow:
		format = "%s cannot hold %v in column %d, which is too large; %s"
	}
	return &parse.Error{Line: c.line(row), Reason: fmt.Sprintf(format, c.target.why, value, col+1, c.target.advice)}
}

// line returns the line of the text that holds a row.
func (c *Converter) line(row int) int {
	if c.block.Table == nil {
		return row + 1
	}
	return c.block.Line(row)
}
