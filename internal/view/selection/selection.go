// Package selection picks runs by name and by parameter, in the same way for
// ls, extract and plot.
package selection

import (
	"fmt"
	"path"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Selection takes the runs that fit any of its names and all of its conditions.
// It remembers what never fitted, and is not safe for concurrent use.
type Selection struct {
	globs      []glob
	conditions []condition
}

type glob struct {
	text     string
	parts    []string
	anchored bool
	seen     bool
}

// New returns the selection for the NAME arguments and --where flags of a command.
func New(names, where []string) (*Selection, error) {
	s := &Selection{}
	for _, name := range names {
		g := glob{text: name, anchored: strings.HasPrefix(name, "/")}
		if clean := path.Clean("/" + name); clean != "/" {
			g.parts = strings.Split(clean[1:], "/")
		}
		s.globs = append(s.globs, g)
	}
	for _, expr := range where {
		c, err := parseCondition(expr)
		if err != nil {
			return nil, err
		}
		s.conditions = append(s.conditions, c)
	}
	return s, nil
}

// Name reports whether a dataset's name is selected. A glob may fit the name's
// end or a group on its way; one that starts with / must fit from the root.
func (s *Selection) Name(name string) bool {
	if len(s.globs) == 0 {
		return true
	}
	parts := strings.Split(strings.TrimPrefix(name, "/"), "/")
	selected := false
	for i := range s.globs {
		if g := &s.globs[i]; (!selected || !g.seen) && g.fits(parts) {
			g.seen, selected = true, true
		}
	}
	return selected
}

func (g *glob) fits(parts []string) bool {
	for start := 0; start+len(g.parts) <= len(parts) && (start == 0 || !g.anchored); start++ {
		n := 0
		for n < len(g.parts) && fits(g.parts[n], parts[start+n]) {
			n++
		}
		if n == len(g.parts) {
			return true
		}
	}
	return false
}

// fits also takes a name such as out[1].dat, or one that is no valid glob, literally.
func fits(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok || pattern == name
}

// Params reports whether a run's parameters meet every condition. A run without
// a parameter meets no condition on it.
func (s *Selection) Params(ps []attr.Attr) bool {
	ok := true
	for i := range s.conditions {
		c := &s.conditions[i]
		ok = c.holds(params.Lookup(ps, c.key)) && ok
	}
	return ok
}

// Err names a glob that fitted nothing or a parameter that no run had: a typing
// mistake should not look like an empty answer.
func (s *Selection) Err() error {
	for _, g := range s.globs {
		if !g.seen && strings.HasSuffix(g.text, ".h5") {
			return fmt.Errorf("%s was taken for the name of a dataset: give one collection at a time, or join them with merge", g.text)
		} else if !g.seen {
			return fmt.Errorf("no dataset is named like %q", g.text)
		}
	}
	for _, c := range s.conditions {
		if !c.seen {
			return fmt.Errorf("no run has a parameter %q; ls --summary shows those there are", c.key)
		}
	}
	return nil
}
