// Package formula works out the expressions that users write over the columns and the
// parameters of a run, such as 1-mean(m^4)/(3*mean(m^2)^2).
//
// [Parse] has expr-lang/expr read the syntax. That library's own machine takes one value at
// a time and is never run: [Compile] turns the tree into steps on whole columns, and an
// [Evaluator] takes them. An expression can call only the functions in functions.go and
// reduce.go, so it reaches no file and no program.
package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// maxLength bounds an expression, and with it the memory for its steps.
const maxLength = 4096

// A Definition gives a name to an expression.
type Definition struct {
	Name string
	tree ast.Node
}

// Parse reads definitions of the form NAME=EXPR. It finds every mistake but a name
// that the runs do not have.
func Parse(texts []string) ([]Definition, error) {
	var all []Definition
	for _, text := range texts {
		d, err := parseDefinition(text)
		if err != nil {
			return nil, fmt.Errorf("%.80q: %w", text, err)
		}
		if slices.ContainsFunc(all, func(earlier Definition) bool { return earlier.Name == d.Name }) {
			return nil, fmt.Errorf("%s is defined twice", d.Name)
		}
		all = append(all, d)
	}
	_, err := Compile(all, func(string) (Input, error) { return Input{}, nil })
	return all, err
}

var quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\"[^\"]*\"|'[^']*'|`[^`]*`") })

func parseDefinition(text string) (Definition, error) {
	if len(text) > maxLength {
		return Definition{}, fmt.Errorf("the limit is %d bytes", maxLength)
	}
	name, expression := cutName(strings.TrimSpace(text))
	if name == "" || strings.TrimSpace(expression) == "" {
		return Definition{}, errors.New("want NAME=EXPR, such as 'm2=mean(m^2)'")
	}
	// The library would take the rest for a comment, and so silently give L for L//2.
	if bare := quoted().ReplaceAllString(expression, "_"); strings.Contains(bare, "//") || strings.Contains(bare, "/*") {
		return Definition{}, errors.New("there is no operator // or /*; floor(a/b) divides and rounds down")
	}
	tree, err := parser.Parse(expression)
	if syntax, is := errors.AsType[*file.Error](err); is {
		return Definition{}, fmt.Errorf("%s, at character %d of the expression", syntax.Message, syntax.Column+1)
	}
	if err != nil {
		return Definition{}, err
	}
	return Definition{Name: name, tree: tree.Node}, nil
}

// cutName cuts text at the first = that follows the name, which may stand in quotes.
func cutName(text string) (name, expression string) {
	for _, quote := range []string{`"`, `'`, "`"} {
		if rest, isQuoted := strings.CutPrefix(text, quote); isQuoted {
			name, rest, _ = strings.Cut(rest, quote)
			if expression, found := strings.CutPrefix(strings.TrimSpace(rest), "="); found {
				return name, expression
			}
			return "", ""
		}
	}
	name, expression, _ = strings.Cut(text, "=")
	return strings.TrimSpace(name), expression
}

// nameOf returns the name that a node spells: a word, a quoted text, or a word with
// what follows it in model.rate and c_msd[4].
func nameOf(node ast.Node) (name string, ok bool) {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return node.Value, true
	case *ast.StringNode:
		return node.Value, true
	case *ast.MemberNode:
		name, ok = nameOf(node.Node)
		switch property := node.Property.(type) {
		case *ast.StringNode:
			return name + "." + property.Value, ok
		case *ast.IntegerNode:
			return fmt.Sprintf("%s[%d]", name, property.Value), ok
		}
	}
	return "", false
}
