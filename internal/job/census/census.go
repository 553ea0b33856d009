// Package census tells which tables look unfinished, by comparing each with the
// others of its kind. docs/safety.md has the rules. It does no input or output.
package census

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Table is what the census needs to know of a table.
type Table struct {
	Kind  string // see params.Kind
	Shape schema.Shape
	// Marked means that its footer has the text by which the user knows a finished run.
	Marked bool
	// Crashed means that its footer has what reads like a crash message.
	Crashed bool
	Footer  Footer

	// The blocks of a file differ by nature, so the last stands for the file, with
	// FileRows for its length. The others are Inner: never counted, and never unusual.
	Inner    bool
	FileRows int
}

// IsLike reports whether two tables agree in all that decides whether they are finished.
func (t Table) IsLike(u Table) bool {
	return t.Kind == u.Kind && t.Shape == u.Shape && t.FileRows == u.FileRows && t.Marked == u.Marked && t.Crashed == u.Crashed
}

// ID stands for a table that a census has noted.
type ID int32

// Census is the tables of a collection and of a job. The zero value is empty.
type Census struct {
	kinds  map[string]*kind
	tables []entry
	traits []*traits

	first Table
	mixed bool // some table differs from the first
}

// entry is the little that is remembered of each table. There may be millions,
// so it has no pointer for the garbage collector to follow.
type entry struct {
	traitsAt int32 // in the traits of the census
	place    int32 // among the tables of its kind
	counted  bool
}

// noted is an entry with its traits.
type noted struct {
	entry
	*traits
}

func (c *Census) table(id ID) noted {
	e := c.tables[id]
	return noted{e, c.traits[e.traitsAt]}
}

// traits are shared by the tables of a kind, for as long as those that follow each other agree in them.
type traits struct {
	kind    *kind
	shape   schema.Shape // by which it is compared
	ownRows int
	footer  Footer
	marked  bool
	crashed bool
	inner   bool
}

// Note remembers a table and its parameters, so that it can be compared. It has
// no say in what is usual until [Census.Count] is called for it.
func (c *Census) Note(t Table, parameters ...[]attr.Attr) ID {
	if len(c.tables) == 0 {
		c.kinds = map[string]*kind{}
	}
	if c.first.Shape == (schema.Shape{}) && !t.Inner {
		c.first = t
	}
	c.mixed = c.mixed || !t.Inner && !t.IsLike(c.first)
	k := c.kinds[t.Kind]
	if k == nil {
		k = &kind{name: t.Kind}
		c.kinds[t.Kind] = k
	}
	id := ID(len(c.tables))
	own := traits{
		kind: k, shape: schema.Shape{Rows: cmp.Or(t.FileRows, t.Shape.Rows), Cols: t.Shape.Cols}, ownRows: t.Shape.Rows,
		footer: t.Footer, marked: t.Marked, crashed: t.Crashed, inner: t.Inner,
	}
	if len(k.members) == 0 || *c.traits[k.latest] != own {
		k.latest = int32(len(c.traits))
		c.traits = append(c.traits, new(own))
	}
	c.tables = append(c.tables, entry{traitsAt: k.latest, place: int32(len(k.members))})
	k.add(id, parameters)
	return id
}

// Count gives a table a say in what is usual.
func (c *Census) Count(id ID) { c.tables[id].counted = !c.table(id).inner }

// CountLonger counts the longer of two tables, of which one is to replace the
// other. So stubs cannot make their own length the usual one.
func (c *Census) CountLonger(old, next ID) {
	if c.table(next).shape.Rows >= c.table(old).shape.Rows {
		c.tables[old].counted = false
		c.Count(next)
	}
}

// Uniform returns what all noted tables are like, if they do not differ.
func (c *Census) Uniform() (t Table, uniform bool) { return c.first, !c.mixed }

// kind is the tables of one kind.
type kind struct {
	name       string
	members    []ID
	parameters []parameter
	indexOf    map[string]int // in parameters
	varying    int            // how many of those have more than one value
	latest     int32          // where its last table has its traits
}

// Further parameters of a kind are not looked at, so that memory stays in proportion to the
// tables. Only those that vary take much, and most keys of a configuration do not.
const (
	maxParameters = 1100
	maxVarying    = 64
)

func (k *kind) add(id ID, lists [][]attr.Attr) {
	place := len(k.members)
	k.members = append(k.members, id)
	for _, list := range lists {
		for i, a := range list {
			if p := k.parameter(a.Name, i, place); p != nil && p.length == place {
				k.addValue(p, a.Value)
			}
		}
	}
	for i := range k.parameters {
		if p := &k.parameters[i]; p.length == place {
			k.addValue(p, nil)
		}
	}
}

func (k *kind) addValue(p *parameter, value any) {
	wasConstant := p.values == nil
	p.add(value)
	switch {
	case !wasConstant || p.values == nil:
	case k.varying < maxVarying:
		k.varying++
	default: // From now on it counts as absent, and no place will match its length.
		*p = parameter{name: p.name, length: -1, constant: absent}
	}
}

// parameter returns the parameter of a name, which is likely to be at the given
// index. If it is new, the first tables lack it.
func (k *kind) parameter(name string, index, first int) *parameter {
	if index < len(k.parameters) && k.parameters[index].name == name {
		return &k.parameters[index]
	}
	if i, isKnown := k.indexOf[name]; isKnown {
		return &k.parameters[i]
	}
	if len(k.parameters) == maxParameters {
		return nil
	}
	if k.indexOf == nil {
		k.indexOf = map[string]int{}
	}
	k.indexOf[name] = len(k.parameters)
	k.parameters = append(k.parameters, parameter{name: name, length: first, constant: absent})
	return &k.parameters[len(k.parameters)-1]
}

// parameter holds one parameter's value for each table of a kind.
type parameter struct {
	name     string
	length   int
	constant float64   // the value of all, while values is nil
	values   []float64 // a text is there by its hash
	hasText  bool
	text     string // the latest value that was one
}

// absent stands for the value of a table that lacks the parameter.
const absent = -math.MaxFloat64

func (p *parameter) add(value any) {
	number := params.Float(value)
	if text, isText := value.(string); isText {
		number = numberOf(text)
		p.hasText = true
		p.text = text
	} else if math.IsNaN(number) {
		number = absent
	}
	switch {
	case p.length == 0:
		p.constant = number
	case p.values != nil:
		p.values = append(p.values, number)
	case number != p.constant:
		p.values = append(slices.Repeat([]float64{p.constant}, p.length), number)
	}
	p.length++
}

// numberOf returns the number that stands for a text.
func numberOf(text string) float64 { return float64(xxh3.HashString(text) >> 11) }

func (p *parameter) value(place int32) float64 {
	if p.values == nil {
		return p.constant
	}
	return p.values[place]
}
