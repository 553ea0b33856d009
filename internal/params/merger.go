package params

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A merger joins parameters from origins of falling rank, and warns where they differ.
type merger struct {
	params   []attr.Attr
	fromName int      // how many of them the name gave
	origins  []string // of the others
	warnings []string
}

func newMerger(fromName []attr.Attr) merger {
	return merger{params: fromName, fromName: len(fromName)}
}

// reserve makes room for so many more parameters.
func (m *merger) reserve(more int) {
	m.params = slices.Grow(m.params, more)
	m.origins = slices.Grow(m.origins, more)
}

// add adds the parameters of one origin, whose names all differ.
func (m *merger) add(params []attr.Attr, origin string) {
	earlier := len(m.params)
	for _, p := range params {
		i := slices.IndexFunc(m.params[:earlier], func(known attr.Attr) bool { return known.Name == p.Name })
		if i < 0 {
			m.params = append(m.params, p)
			m.origins = append(m.origins, origin)
			continue
		}
		if kept := m.params[i].Value; !agree(kept, p.Value) {
			m.warn(fmt.Sprintf("%s is %s in %s but %s in %s; %[2]s is stored",
				p.Name, spelling(kept), m.originOf(i), spelling(p.Value), origin))
		}
	}
}

// agree allows for the ways in which one value is written in a name and in a
// file: True and true, [a, b] and ["a","b"], None and null.
func agree(a, b any) bool { return sameValue(a, b) || looseSpelling(a) == looseSpelling(b) }

var ornaments = strings.NewReplacer(`"`, "", "'", "", " ", "", "(", "[", ")", "]", "none", "null")

func looseSpelling(value any) string { return ornaments.Replace(strings.ToLower(spelling(value))) }

func (m *merger) originOf(i int) string {
	if i < m.fromName {
		return "the name"
	}
	return m.origins[i-m.fromName]
}

func (m *merger) warn(text string) { m.warnings = append(m.warnings, text) }
