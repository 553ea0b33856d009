package selection

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A condition is one --where.
type condition struct {
	key, op string
	values  []any // for = and !=, alternatives
	seen    bool  // some run has the key
}

func parseCondition(expr string) (condition, error) {
	i := strings.IndexAny(expr, "=!<>")
	if i < 0 {
		return condition{}, fmt.Errorf("--where %q compares nothing; write L=8, or 'T>0.5' in quotes so that the shell leaves > alone", expr)
	}
	c := condition{key: strings.TrimSpace(expr[:i])}
	text := strings.TrimLeft(expr[i:], "=!<>")
	c.op, text = expr[i:len(expr)-len(text)], strings.TrimSpace(text)
	if c.op == "==" {
		c.op = "="
	}
	if c.key == "" || text == "" || !slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, c.op) {
		return c, fmt.Errorf("--where %q is not a parameter, one of = != < <= > >=, and a value", expr)
	}
	if n := len(text); n >= 2 && (text[0] == '"' || text[0] == '\'') && text[n-1] == text[0] {
		c.values = []any{text[1 : n-1]}
		return c, nil
	}
	if strings.ContainsAny(text, "=<>") {
		return c, fmt.Errorf("--where %q holds more than one comparison; give each its own --where", expr)
	}
	for s := range strings.SplitSeq(text, ",") {
		c.values = append(c.values, params.Parse(strings.TrimSpace(s)))
	}
	if len(c.values) > 1 && c.op != "=" && c.op != "!=" {
		return c, fmt.Errorf("--where %q: only = and != take a list of values", expr)
	}
	return c, nil
}

func (c *condition) holds(v any) bool {
	if v == nil {
		return false
	}
	c.seen = true
	if c.op == "=" || c.op == "!=" {
		equal := func(want any) bool { n, ok := order(v, want); return ok && n == 0 }
		return slices.ContainsFunc(c.values, equal) == (c.op == "=")
	}
	n, ok := order(v, c.values[0])
	return ok && (n < 0 && c.op[0] == '<' || n > 0 && c.op[0] == '>' || n == 0 && len(c.op) == 2)
}

// order compares a stored value with a wanted one, if both are numbers or both
// texts. Digits that were stored as text count as the number that they are.
func order(v, want any) (int, bool) {
	if params.IsNumber(v) && params.IsNumber(want) {
		return params.Compare(v, want), !math.IsNaN(params.Float(v))
	}
	x, y := number(v), number(want)
	if x != nil && y != nil {
		return x.Cmp(y), true
	}
	_, isText := v.(string)
	return params.Compare(v, want), isText && x == nil && y == nil
}

// number returns the decimal number that v is written as, or nil.
func number(v any) *big.Float {
	f, _, err := big.ParseFloat(attr.Format(v), 10, 512, big.ToNearestEven)
	if err != nil {
		return nil
	}
	return f
}
