package params

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// lineParam is the parameter that {#} gives.
const lineParam = "line"

// A field is a pair of braces in a pattern.
type field struct {
	name      string
	valueType string // "int", "float", "str", or "" to infer
}

func (f field) isNumeric() bool { return f.valueType == "int" || f.valueType == "float" }

// A pattern is the template of --pattern.
type pattern struct {
	text     string
	fields   []field
	depth    int  // how many parts of a path it spans
	numbered bool // has {#}
	// isFolder means that it ends in a slash, and fits a folder anywhere on the path.
	isFolder bool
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
	rest := strings.TrimLeft(strings.TrimPrefix(text, "./"), "/")
	rest, isFolder := strings.CutSuffix(rest, "/")
	c := compiler{pattern: pattern{text: text, depth: strings.Count(rest, "/") + 1, isFolder: isFolder}}
	for rest != "" {
		var err error
		rest, err = c.takeNext(rest)
		if err != nil {
			return nil, err
		}
	}
	return c.finish()
}

// A compiler turns a pattern into its two regular expressions, piece by piece.
type compiler struct {
	pattern      pattern
	narrow, wide string
	afterField   bool // the latest piece was a field
}

// takeNext translates the piece at the start of s, and returns what follows it.
func (c *compiler) takeNext(s string) (rest string, err error) {
	switch {
	case strings.HasPrefix(s, "{{"), strings.HasPrefix(s, "}}"):
		c.addText(regexp.QuoteMeta(s[:1]))
		return s[2:], nil
	case s[0] == '*':
		c.addText(`[^/]*?`)
		return s[1:], nil
	case s[0] == '}':
		return "", errors.New("} closes nothing; write }} for the character")
	case s[0] == '{':
		spec, rest, closed := strings.Cut(s[1:], "}")
		if !closed {
			return "", errors.New("{ is not closed; write {{ for the character")
		}
		return rest, c.addField(spec, strings.HasPrefix(rest, "_"))
	}
	_, size := utf8.DecodeRuneInString(s)
	c.addText(regexp.QuoteMeta(s[:size]))
	return s[size:], nil
}

func (c *compiler) addText(expr string) {
	c.narrow += expr
	c.wide += expr
	c.afterField = false
}

func (c *compiler) addField(spec string, beforeUnderscore bool) error {
	f, err := parseField(spec)
	if err != nil {
		return err
	}
	p := &c.pattern
	if c.afterField && f.isNumeric() == p.fields[len(p.fields)-1].isNumeric() {
		return fmt.Errorf("nothing tells where {%s} begins", spec)
	}
	p.fields = append(p.fields, f)
	if spec == "#" {
		p.numbered = true
	}

	c.narrow += f.expr(`[^/_]+?`)
	if beforeUnderscore {
		// It takes all it can: {model}_{L} reads ising_2d_8 as ising_2d and 8.
		c.wide += f.expr(`[^/]+`)
	} else {
		c.wide += f.expr(`[^/]+?`)
	}
	c.afterField = true
	return nil
}

func (c *compiler) finish() (*pattern, error) {
	narrow, err := regexp.Compile("^" + c.narrow + "$")
	if err != nil {
		return nil, err
	}
	wide, err := regexp.Compile("^" + c.wide + "$")
	if err != nil {
		return nil, err
	}
	c.pattern.narrow = narrow
	c.pattern.wide = wide
	return &c.pattern, nil
}

func parseField(spec string) (field, error) {
	if spec == "#" {
		return field{lineParam, "int"}, nil
	}
	name, valueType, _ := strings.Cut(spec, ":")
	if !slices.Contains([]string{"", "int", "float", "str"}, valueType) {
		return field{}, fmt.Errorf("{%s}: the types are int, float and str", spec)
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		name = positional(n)
	}
	if !isIdentifier(name) {
		return field{}, fmt.Errorf("{%s}: a field needs a name that starts with a letter, as in {L}; * skips text", spec)
	}
	return field{safeName(name), valueType}, nil
}

// expr returns the group that matches the field, given the expression for text.
func (f field) expr(text string) string {
	switch f.valueType {
	case "int":
		return "(" + intExpr + ")"
	case "float":
		return "(" + intExpr + `p\d+|` + floatExpr + ")"
	case "str":
		return "(" + text + ")"
	}
	return "(" + floatExpr + "|" + text + ")"
}

// split returns the folders above the pattern, and the end of path that it spans.
func (p *pattern) split(path string) (above, spanned string) {
	slash := len(path)
	for i := 0; i < p.depth && slash >= 0; i++ {
		slash = strings.LastIndexByte(path[:slash], '/')
	}
	return path[:slash+1], path[slash+1:]
}

// match returns the fields' values as they are written, and the path less the names that the pattern spans.
func (p *pattern) match(path string) (written []attr.Attr, rest string, err error) {
	groups, rest := p.find(path)
	if groups == nil {
		return nil, "", fmt.Errorf("does not fit %v %q", flagname.Pattern, p.text)
	}
	for i, f := range p.fields {
		text := groups[i+1]
		earlier := attr.Get(written, f.name)
		if earlier == nil {
			written = append(written, attr.Attr{Name: f.name, Value: text})
		} else if !sameValue(earlier, text) {
			return nil, "", fmt.Errorf("does not fit %v %q: %s is both %s and %s", flagname.Pattern, p.text, f.name, earlier, text)
		}
	}
	return written, rest, nil
}

func (p *pattern) find(path string) (groups []string, rest string) {
	if !p.isFolder {
		above, spanned := p.split(path)
		if groups = p.submatches(spanned); groups == nil {
			groups = p.submatches(trimCompression(spanned))
		}
		return groups, above
	}
	for end := strings.LastIndexByte(path, '/'); end >= 0; end = strings.LastIndexByte(path[:end], '/') {
		above, spanned := p.split(path[:end])
		if groups = p.submatches(spanned); groups != nil {
			return groups, above + path[end+1:]
		}
	}
	return nil, ""
}

// field returns the first field of a name.
func (p *pattern) field(name string) field {
	return p.fields[slices.IndexFunc(p.fields, func(f field) bool { return f.name == name })]
}

func (p *pattern) submatches(s string) []string {
	if groups := p.narrow.FindStringSubmatch(s); groups != nil {
		return groups
	}
	return p.wide.FindStringSubmatch(s)
}

func (f field) value(s string) any {
	switch f.valueType {
	case "str":
		return s
	case "float":
		return parseFloat(strings.Replace(s, "p", ".", 1))
	}
	return Parse(s)
}

func (p *pattern) statesTypeOf(name string) bool {
	return slices.ContainsFunc(p.fields, func(f field) bool { return f.name == name && f.valueType != "" })
}
