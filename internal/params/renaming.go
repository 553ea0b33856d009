package params

import (
	"maps"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A Renaming maps the name under which a parameter is found to the one under
// which it is stored. The name "" drops it.
type Renaming map[string]string

// Of returns what becomes of a name.
func (m Renaming) Of(name string) string {
	if renamed, has := m[name]; has {
		return renamed
	}
	return name
}

// Apply returns params under their new names. One whose new name another value
// has taken keeps the name that it had.
func (m Renaming) Apply(params []attr.Attr) []attr.Attr {
	if len(m) == 0 {
		return params
	}
	renamed := make([]attr.Attr, 0, len(params))
	for _, p := range params {
		name := m.Of(p.Name)
		holder := attr.Get(renamed, name)
		if m.Of(name) == name && name != p.Name && holder == nil {
			holder = attr.Get(params, name)
		}
		switch {
		case name == "" || attr.Equal(holder, p.Value):
		case holder == nil:
			renamed = append(renamed, attr.Attr{Name: name, Value: p.Value})
		default:
			renamed = appendIfNew(renamed, p)
		}
	}
	return renamed
}

// Then returns the renaming that does m first, and then next.
func (m Renaming) Then(next Renaming) Renaming {
	both := Renaming{}
	maps.Copy(both, next)
	for found, stored := range m {
		both[found] = next.Of(stored)
	}
	maps.DeleteFunc(both, func(found, stored string) bool { return found == stored })
	return both
}

// String lists the renaming as OLD=NEW,….
func (m Renaming) String() string {
	var pairs []string
	for _, found := range slices.Sorted(maps.Keys(m)) {
		pairs = append(pairs, found+"="+m[found])
	}
	return strings.Join(pairs, ",")
}

// ParseName returns the name under which the parameter that a user calls name is stored in a tree.
func ParseName(name string) (string, error) {
	name = strings.TrimSpace(name)
	return safeName(name), checkName(name)
}
