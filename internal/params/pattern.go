package params

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// lineParam is the parameter that {#} gives.
const lineParam = "line"

type field struct {
	name string
	kind string // "int", "float", "str", or "" to infer
}

func (f field) isNumeric() bool { return f.kind == "int" || f.kind == "float" }

// A pattern is the template of --pattern.
type pattern struct {
	text     string
	fields   []field
	depth    int  // path components
	numbered bool // has {#}
	// Text fields first try to stay between underscores, so that *_{seed}.dat
	// takes the last part of a name, and then may hold some.
	narrow, wide *regexp.Regexp
}

const (
	intExpr   = `[+-]?\d+`
	floatExpr = `[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`
)

func compilePattern(text string) (*pattern, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("it is not UTF-8")
	}
	s := strings.TrimLeft(strings.TrimPrefix(text, "./"), "/")
	p := &pattern{text: text, depth: strings.Count(s, "/") + 1}
	var narrow, wide strings.Builder
	emit := func(n, w string) {
		narrow.WriteString(n)
		wide.WriteString(w)
	}
	afterField := false
	for s != "" {
		isField := false
		switch {
		case strings.HasPrefix(s, "{{"), strings.HasPrefix(s, "}}"):
			emit(`\`+s[:1], `\`+s[:1])
			s = s[2:]
		case s[0] == '*':
			emit(`[^/]*?`, `[^/]*?`)
			s = s[1:]
		case s[0] == '}':
			return nil, errors.New("} closes nothing; write }} for the character")
		case s[0] == '{':
			spec, rest, ok := strings.Cut(s[1:], "}")
			if !ok {
				return nil, errors.New("{ is not closed; write {{ for the character")
			}
			f, err := parseField(spec)
			if err != nil {
				return nil, err
			}
			if afterField && f.isNumeric() == p.fields[len(p.fields)-1].isNumeric() {
				return nil, fmt.Errorf("nothing tells where {%s} begins", spec)
			}
			emit(f.expr(`[^/_]+?`), f.expr(`[^/]+?`))
			p.fields = append(p.fields, f)
			p.numbered = p.numbered || spec == "#"
			s, isField = rest, true
		default:
			_, n := utf8.DecodeRuneInString(s)
			emit(regexp.QuoteMeta(s[:n]), regexp.QuoteMeta(s[:n]))
			s = s[n:]
		}
		afterField = isField
	}
	var err error
	if p.narrow, err = regexp.Compile("^" + narrow.String() + "$"); err != nil {
		return nil, err
	}
	// A text field that is followed by a separator takes all it can:
	// {model}_{L} reads ising_2d_8 as ising_2d and 8.
	p.wide, err = regexp.Compile("^" + strings.ReplaceAll(wide.String(), `+?)_`, `+)_`) + "$")
	return p, err
}

func parseField(spec string) (field, error) {
	if spec == "#" {
		return field{lineParam, "int"}, nil
	}
	name, kind, _ := strings.Cut(spec, ":")
	if !slices.Contains([]string{"", "int", "float", "str"}, kind) {
		return field{}, fmt.Errorf("{%s}: the types are int, float and str", spec)
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		name = positional(n)
	}
	if !isIdentifier(name) {
		return field{}, fmt.Errorf("{%s}: a field needs a name that starts with a letter, as in {L}; * skips text", spec)
	}
	return field{safeName(name), kind}, nil
}

func (f field) expr(text string) string {
	switch f.kind {
	case "int":
		return "(" + intExpr + ")"
	case "float":
		return "(" + floatExpr + ")"
	case "str":
		return "(" + text + ")"
	}
	return "(" + floatExpr + "|" + text + ")"
}

// match returns the fields' values, and the folders above those that the pattern spans.
func (p *pattern) match(path string) (params []attr.Attr, above string, err error) {
	cut := len(path)
	for i := 0; i < p.depth && cut >= 0; i++ {
		cut = strings.LastIndexByte(path[:cut], '/')
	}
	above, tail := path[:cut+1], path[cut+1:]
	m := p.submatches(tail)
	if m == nil {
		m = p.submatches(trimGzip(tail))
	}
	if m == nil {
		return nil, "", fmt.Errorf("does not fit --pattern %q", p.text)
	}
	for i, f := range p.fields {
		v := f.value(m[i+1])
		if old := attr.Get(params, f.name); old == nil {
			params = append(params, attr.Attr{Name: f.name, Value: v})
		} else if !sameValue(old, v) {
			return nil, "", fmt.Errorf("does not fit --pattern %q: %s is both %s and %s", p.text, f.name, spelling(old), spelling(v))
		}
	}
	return params, above, nil
}

func (p *pattern) submatches(s string) []string {
	if m := p.narrow.FindStringSubmatch(s); m != nil {
		return m
	}
	return p.wide.FindStringSubmatch(s)
}

func (f field) value(s string) any {
	switch f.kind {
	case "str":
		return s
	case "float":
		return parseFloat(s)
	}
	return Parse(s)
}

func (p *pattern) isTyped(name string) bool {
	return slices.ContainsFunc(p.fields, func(f field) bool { return f.name == name && f.kind != "" })
}
