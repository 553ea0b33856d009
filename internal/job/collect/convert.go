package collect

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/parse"
)

// converter brings the values of one text to the type that --dtype or the cube demands.
type converter struct {
	text     *parse.Table
	from, to element.Type
	why      string // who demands it
	advice   string

	underflow *parse.Warning
	// A float is meant to be rounded to float32, but a column of whole numbers
	// beside it is likelier a step count or a seed.
	fractional []bool
	changed    []error
}

func (p *plan) converter(t *parse.Table) (converter, error) {
	c := converter{text: t, from: store.TypeOf(t), to: p.dtype, why: p.dtypeWhy, advice: p.dtypeAdvice}
	switch {
	case c.to.Class == element.Other:
		c.to = c.from
	case t.Kind == parse.Records:
		return c, refusal(0, "%s cannot hold it: it has a text column, or integers that a float would change; %s", c.why, c.advice)
	case c.to.Equal(element.Float32) && c.from.Equal(element.Float64):
		c.fractional, c.changed = make([]bool, t.Cols), make([]error, t.Cols)
	}
	return c, nil
}

// convert returns the values of whole rows, which start at row first. It may use buf for them.
func (c *converter) convert(buf *[]byte, rows []byte, first int) (values []byte, err error) {
	if c.to.Equal(c.from) {
		return rows, nil
	}
	cols := c.text.Cols
	for i := 0; c.fractional != nil && i < len(rows)/8; i++ {
		if v := math.Float64frombits(binary.LittleEndian.Uint64(rows[8*i:])); v != math.Trunc(v) && !math.IsNaN(v) || math.Abs(v) > 1<<53 {
			c.fractional[i%cols] = true
		}
	}
	*buf = cast.Append((*buf)[:0], c.to, c.from, rows, func(i int, value float64, loss cast.Loss) {
		row, col := first+i/cols, i%cols
		switch {
		case err != nil:
		case loss == cast.Rounded:
			if !c.fractional[col] && c.changed[col] == nil {
				c.changed[col] = c.refuse(row, col, value, cast.Changed)
			}
		case loss != cast.Underflow:
			err = c.refuse(row, col, value, loss)
		case c.underflow == nil:
			c.underflow = &parse.Warning{Line: c.line(row), Reason: fmt.Sprintf("%g in column %d is too small for %s, and loses its digits", value, col+1, c.why)}
		}
	})
	return *buf, err
}

// finish says what could be judged only after the last row.
func (c *converter) finish() ([]parse.Warning, error) {
	for col, err := range c.changed {
		if err != nil && !c.fractional[col] {
			return nil, err
		}
	}
	if c.underflow != nil {
		return []parse.Warning{*c.underflow}, nil
	}
	return nil, nil
}

func (c *converter) refuse(row, col int, value float64, loss cast.Loss) error {
	format := "%s would change the integer %.17g in column %d; %s"
	switch loss {
	case cast.Fraction:
		format = "%s cannot hold %v in column %d, which is no integer; %s"
	case cast.Overflow:
		format = "%s cannot hold %v in column %d, which is too large; %s"
	}
	return refusal(c.line(row), format, c.why, value, col+1, c.advice)
}

// line returns the line of the text that holds a row.
func (c *converter) line(row int) int {
	line := row + 1
	if c.text.Header != "" {
		line += strings.Count(c.text.Header, "\n") + 1
	}
	for _, n := range c.text.Notes {
		if n.Row <= row && !n.Trailing {
			line++
		}
	}
	return line
}
