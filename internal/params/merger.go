package params

import (
	"fmt"
	"slices"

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

func (m *merger) add(params []attr.Attr, origin string) {
	for _, p := range params {
		i := slices.IndexFunc(m.params, func(known attr.Attr) bool { return known.Name == p.Name })
		if i < 0 {
			m.params = append(m.params, p)
			m.origins = append(m.origins, origin)
			continue
		}
		if kept := m.params[i].Value; !sameValue(kept, p.Value) {
			m.warn(fmt.Sprintf("%s is %s in %s but %s in %s; %[2]s is stored",
				p.Name, spelling(kept), m.originOf(i), spelling(p.Value), origin))
		}
	}
}

func (m *merger) originOf(i int) string {
	if i < m.fromName {
		return "the name"
	}
	return m.origins[i-m.fromName]
}

func (m *merger) warn(text string) { m.warnings = append(m.warnings, text) }
