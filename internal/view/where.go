package view

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A condition compares one parameter.
type condition struct {
	key         string
	storedNames []string // under which the parameter may be stored
	operator    string
	values      []operand   // for = and !=, alternatives
	seen        atomic.Bool // some entry has the parameter
}

// An operand is a value that a condition compares with.
type operand struct {
	value  any
	number *big.Float // what value is written as, or nil
}

func newOperand(value any) operand { return operand{value, asNumber(value)} }

const operatorBytes = "=!<>"

var operators = []string{"=", "==", "!=", "<", "<=", ">", ">="}

func parseCondition(text string) (*condition, error) {
	start := strings.IndexAny(text, operatorBytes)
	if start < 0 {
		return nil, fmt.Errorf("%q compares nothing; write L=8, or 'T>0.5' in quotes so that the shell leaves > alone", text)
	}
	right := strings.TrimLeft(text[start:], operatorBytes)
	c := &condition{key: strings.TrimSpace(text[:start]), operator: text[start : len(text)-len(right)]}
	right = strings.TrimSpace(right)
	if c.key == "" || right == "" || !slices.Contains(operators, c.operator) {
		return nil, fmt.Errorf("%q is not a parameter, one of = != < <= > >=, and a value", text)
	}
	c.storedNames = params.StoredNames(c.key)

	if inside, quoted := unquote(right); quoted {
		c.values = []operand{newOperand(inside)}
		return c, nil
	}
	if strings.ContainsAny(right, "=<>") {
		return nil, fmt.Errorf("%q holds more than one comparison; give each on its own", text)
	}
	for item := range strings.SplitSeq(right, ",") {
		c.values = append(c.values, newOperand(params.Parse(strings.TrimSpace(item))))
	}
	if len(c.values) > 1 && strings.ContainsAny(c.operator, "<>") {
		return nil, fmt.Errorf("%q: only = and != take a list of values", text)
	}
	return c, nil
}

// ParseCondition reads a condition such as "U>0.5", for a value that no entry stores. It
// returns the name of that value, and the test for it.
func ParseCondition(text string) (key string, holds func(value any) bool, err error) {
	c, err := parseCondition(text)
	if err != nil {
		return "", nil, err
	}
	return c.key, c.holds, nil
}

func unquote(text string) (inside string, quoted bool) {
	for _, quote := range []string{`"`, `'`} {
		if rest, opened := strings.CutPrefix(text, quote); opened {
			return strings.CutSuffix(rest, quote)
		}
	}
	return "", false
}

// lookup returns the value of the condition's parameter, or nil.
func (c *condition) lookup(get func(name string) any) any {
	for _, name := range c.storedNames {
		if value := get(name); value != nil {
			return value
		}
	}
	return nil
}

// holds is false for an entry without the parameter, whose value is nil.
func (c *condition) holds(value any) bool {
	if value == nil {
		return false
	}
	if !c.seen.Load() { // Reading is cheaper than writing, for the other CPUs too.
		c.seen.Store(true)
	}
	switch c.operator {
	case "=", "==":
		return c.equalsAny(value)
	case "!=":
		return !c.equalsAny(value)
	}
	order, comparable := compare(value, c.values[0])
	switch c.operator {
	case "<":
		return comparable && order < 0
	case "<=":
		return comparable && order <= 0
	case ">":
		return comparable && order > 0
	}
	return comparable && order >= 0
}

func (c *condition) equalsAny(value any) bool {
	if names, isList := value.([]string); isList {
		return slices.ContainsFunc(names, func(name string) bool { return c.equalsAny(name) })
	}
	for _, wanted := range c.values {
		if order, comparable := compare(value, wanted); comparable && order == 0 {
			return true
		}
	}
	return false
}

// compare orders a stored value and a wanted one, if both are numbers or both
// texts. Digits that were stored as text count as the number that they are.
func compare(value any, wanted operand) (order int, comparable bool) {
	if params.IsNumber(value) && params.IsNumber(wanted.value) {
		return params.Compare(value, wanted.value), !math.IsNaN(params.Float(value))
	}
	number := asNumber(value)
	if number != nil && wanted.number != nil {
		return number.Cmp(wanted.number), true
	}
	_, isText := value.(string)
	return params.Compare(value, wanted.value), isText && number == nil && wanted.number == nil
}

// asNumber returns the decimal number that value is written as, or nil.
func asNumber(value any) *big.Float {
	number, _, err := big.ParseFloat(attr.Format(value), 10, 512, big.ToNearestEven)
	if err != nil {
		return nil
	}
	return number
}
