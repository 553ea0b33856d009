package formula

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// An Input is what a name stands for: a column of the runs, or a number that each run has.
type Input struct {
	IsColumn bool
	Index    int // has a meaning only for the caller
}

// A Scope looks a name up.
type Scope func(name string) (Input, error)

// A Program works out some definitions.
type Program struct {
	Outputs []Output // one for each definition
	Texts   []string // the arguments of after

	// Passes is how often a run's rows must be read until every reduction is known.
	// It is more than 1 if one reduction stands within another.
	Passes int

	steps []step // each after its arguments
}

// An Output describes the result of a definition.
type Output struct {
	Name    string
	PerRow  bool  // it is a column, rather than one number for each run
	Passes  int   // that must have ended before it can be had
	Numbers []int // the indexes of the inputs that are no columns, if it is made of these alone

	step int
}

type stepKind uint8

const (
	constantStep stepKind = iota
	numberStep
	textStep
	columnStep
	operationStep
	reductionStep
)

// A recipe says what a step does. Equal recipes share a step.
type recipe struct {
	kind  stepKind
	name  string // of an operation or a reduction
	args  [maxArgs]int
	nArgs int
	index int    // of an input or a text
	bits  uint64 // of a constant
}

type step struct {
	recipe
	operation operation
	reduction reduction
	perRow    bool
	passes    int
}

type compiler struct {
	Program
	scope  Scope
	stepOf map[recipe]int
}

// Compile binds the names in the definitions: to an earlier definition, or else to
// what the scope says. Its error wraps that of the scope.
func Compile(definitions []Definition, scope Scope) (*Program, error) {
	c := compiler{scope: scope, stepOf: map[recipe]int{}}
	for _, d := range definitions {
		i, err := c.compile(d.tree)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		s := c.steps[i]
		c.Outputs = append(c.Outputs, Output{Name: d.Name, PerRow: s.perRow, Passes: s.passes, Numbers: c.numbersIn(i), step: i})
	}
	return &c.Program, nil
}

// numbersIn returns the numbers of the scope that a step is made of, or nil if it needs more.
func (c *compiler) numbersIn(last int) (numbers []int) {
	needed := map[int]bool{last: true}
	for i, s := range slices.Backward(c.steps) {
		switch {
		case !needed[i]:
		case s.kind == numberStep:
			numbers = append(numbers, s.index)
		case s.kind == operationStep:
			for _, arg := range s.args[:s.nArgs] {
				needed[arg] = true
			}
		case s.kind != constantStep:
			return nil
		}
	}
	return numbers
}

// compile returns the index of the step that gives the node's value.
func (c *compiler) compile(node ast.Node) (int, error) {
	if name, isName := nameOf(node); isName {
		return c.lookUp(name)
	}
	switch node := node.(type) {
	case *ast.IntegerNode:
		return c.constant(float64(node.Value)), nil
	case *ast.FloatNode:
		return c.constant(node.Value), nil
	case *ast.UnaryNode:
		return c.call(node.Operator, node.Node)
	case *ast.BinaryNode:
		// Python reads this as not (a > b), and the library as (not a) > b.
		if left, is := node.Left.(*ast.UnaryNode); is && left.Operator == "not" && strings.ContainsAny(node.Operator, "<=>") {
			return 0, errors.New("put what follows not in parentheses, as in not (a > b)")
		}
		return c.call(node.Operator, node.Left, node.Right)
	case *ast.ConditionalNode:
		return c.call("where", node.Cond, node.Exp1, node.Exp2)
	case *ast.BuiltinNode:
		return c.call(node.Name, node.Arguments...)
	case *ast.CallNode:
		if name, isName := nameOf(node.Callee); isName {
			return c.call(name, node.Arguments...)
		}
	}
	return 0, fmt.Errorf("%s is no arithmetic; if it is a name, put it in quotes", node)
}

func (c *compiler) lookUp(name string) (int, error) {
	if i := slices.IndexFunc(c.Outputs, func(o Output) bool { return o.Name == name }); i >= 0 {
		return c.Outputs[i].step, nil
	}
	input, err := c.scope(name)
	if err != nil {
		if x, isConstant := constants[name]; isConstant {
			return c.constant(x), nil
		}
		return 0, err
	}
	if input.IsColumn {
		return c.add(step{recipe: recipe{kind: columnStep, index: input.Index}, perRow: true}), nil
	}
	return c.add(step{recipe: recipe{kind: numberStep, index: input.Index}}), nil
}

func (c *compiler) constant(x float64) int {
	return c.add(step{recipe: recipe{kind: constantStep, bits: math.Float64bits(x)}})
}

func (c *compiler) call(name string, nodes ...ast.Node) (int, error) {
	name = cmp.Or(synonyms[name], name)
	if name == "after" {
		return c.after(nodes)
	}
	reduction, isReduction := reductionCalled(name)
	isReduction = isReduction && len(nodes) == 1
	if !isReduction && operations[signature{name, len(nodes)}] == nil {
		return 0, unknownFunction(name, len(nodes))
	}
	var args []int
	for _, node := range nodes {
		arg, err := c.compile(node)
		if err != nil {
			return 0, err
		}
		args = append(args, arg)
	}
	switch {
	case isReduction:
		r := recipe{kind: reductionStep, name: name, args: [maxArgs]int{args[0]}, nArgs: 1}
		return c.add(step{recipe: r, reduction: reduction, passes: c.steps[args[0]].passes + 1}), nil
	case name == "^":
		return c.power(args[0], args[1]), nil
	}
	return c.apply(name, args...), nil
}

func (c *compiler) after(nodes []ast.Node) (int, error) {
	var text string
	if len(nodes) == 1 {
		if quoted, isText := nodes[0].(*ast.StringNode); isText {
			text = strings.TrimSpace(quoted.Value)
		}
	}
	if text == "" || strings.ContainsAny(text, "\r\n") {
		return 0, errors.New(`after takes one line of text in quotes, as in after("total energy")`)
	}
	if !slices.Contains(c.Texts, text) {
		c.Texts = append(c.Texts, text)
	}
	return c.add(step{recipe: recipe{kind: textStep, index: slices.Index(c.Texts, text)}}), nil
}

// power multiplies where the exponent is a small whole number, which is many times faster.
func (c *compiler) power(base, exponent int) int {
	const maxMultiplied = 8
	n := math.Float64frombits(c.steps[exponent].bits)
	switch {
	case c.steps[exponent].kind != constantStep || n != math.Trunc(n) || n < 1 || n > maxMultiplied:
		return c.apply("^", base, exponent)
	case n == 1:
		return base
	case int(n)%2 == 1:
		return c.apply("*", base, c.power(base, c.constant(n-1)))
	}
	root := c.power(base, c.constant(n/2))
	return c.apply("*", root, root)
}

func (c *compiler) apply(name string, args ...int) int {
	s := step{recipe: recipe{kind: operationStep, name: name, nArgs: len(args)}, operation: operations[signature{name, len(args)}]}
	for i, arg := range args {
		s.args[i] = arg
		s.perRow = s.perRow || c.steps[arg].perRow
		s.passes = max(s.passes, c.steps[arg].passes)
	}
	return c.add(s)
}

func (c *compiler) add(s step) int {
	i, known := c.stepOf[s.recipe]
	if !known {
		i = len(c.steps)
		c.stepOf[s.recipe] = i
		c.steps = append(c.steps, s)
		c.Passes = max(c.Passes, s.passes)
	}
	return i
}

func unknownFunction(name string, args int) error {
	var functions []string
	for s := range operations {
		if isWord := s.name[0] >= 'a' && s.name[0] <= 'z'; isWord {
			functions = append(functions, s.name)
		}
	}
	if _, isReduction := reductionCalled(name); isReduction || slices.Contains(functions, name) {
		return fmt.Errorf("%s does not take %d arguments", name, args)
	}
	slices.Sort(functions)
	return fmt.Errorf("there is no function or operator %s; there are the reductions %s, each also as in nanmean, and after, %s",
		name, strings.Join(slices.Sorted(maps.Keys(reductions)), ", "), strings.Join(functions, ", "))
}
