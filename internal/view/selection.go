package view

import (
	"fmt"
	"path"
	"strings"
	"sync/atomic"

	"github.com/collecth5/collect-h5/internal/glob"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// A Selection takes the entries that fit any of its names and all of its conditions.
// It remembers what never fitted, and is safe for concurrent use. The zero value
// takes everything.
type Selection struct {
	names      []*namePattern
	conditions []*condition
	// companionsIn is nil unless the selection comes from [Collection.Companions].
	companionsIn nameSet
}

// A namePattern is a dataset, a group or a glob.
type namePattern struct {
	text     string
	parts    []partPattern
	anchored bool        // it must fit from the root
	seen     atomic.Bool // it has fitted some name
}

type partPattern struct {
	text string
	glob glob.Name
}

// Select returns the selection for some names and conditions, such as "L=8". Its
// error starts with the condition that is wrong.
func Select(names, conditions []string) (*Selection, error) {
	s := &Selection{}
	for _, name := range names {
		s.names = append(s.names, newNamePattern(name))
	}
	for _, text := range conditions {
		c, err := parseCondition(text)
		if err != nil {
			return nil, err
		}
		s.conditions = append(s.conditions, c)
	}
	return s, nil
}

func newNamePattern(text string) *namePattern {
	p := &namePattern{text: text, anchored: strings.HasPrefix(text, "/")}
	for part := range strings.SplitSeq(path.Clean("/"+text), "/") {
		if part != "" {
			p.parts = append(p.parts, partPattern{part, glob.NewName(part)})
		}
	}
	return p
}

// Keys returns the parameters that the conditions ask about, as the user calls them.
func (s *Selection) Keys() (keys []string) {
	for _, c := range s.conditions {
		keys = append(keys, c.key)
	}
	return keys
}

// hasConditions reports whether parameters have a say in what is selected.
func (s *Selection) hasConditions() bool { return len(s.conditions) > 0 }

// Takes reports whether an entry is selected.
func (s *Selection) Takes(e *schema.Entry) bool {
	return s.takesName(e.Name) && s.meetsConditions(e)
}

// takesName reports whether some pattern fits the name's end, or a group on its way.
func (s *Selection) takesName(name string) bool {
	if len(s.names) == 0 {
		return true
	}
	parts := strings.Split(strings.TrimPrefix(name, "/"), "/")
	taken := false
	for _, p := range s.names {
		// Even when the name is taken, the other patterns must learn that they fit.
		if (!taken || !p.seen.Load()) && p.fitsSomewhere(parts) {
			p.seen.Store(true)
			taken = true
		}
	}
	return taken
}

// AsksFor reports whether one of the names fits the file that e came from, rather
// than just a folder above it.
func (s *Selection) AsksFor(e *schema.Entry) bool {
	parts := strings.Split(e.Name, "/")
	for _, p := range s.names {
		if p.fitsEnd(parts) || e.IsPiece() && p.fitsEnd(parts[:len(parts)-1]) {
			return true
		}
	}
	return false
}

func (p *namePattern) fitsSomewhere(parts []string) bool {
	for start := range parts {
		if p.fitsAt(parts, start) {
			return true
		}
	}
	return false
}

func (p *namePattern) fitsEnd(parts []string) bool {
	return len(p.parts) > 0 && p.fitsAt(parts, len(parts)-len(p.parts))
}

func (p *namePattern) fitsAt(parts []string, start int) bool {
	if start < 0 || start+len(p.parts) > len(parts) || p.anchored && start > 0 {
		return false
	}
	for i, pattern := range p.parts {
		// A name such as out[1].dat is also taken literally.
		if part := parts[start+i]; part != pattern.text && !pattern.glob.Matches(part) {
			return false
		}
	}
	return true
}

// Err names a pattern that fitted nothing or a parameter that no entry had, since a
// typing mistake should not look like an empty answer.
func (s *Selection) Err() error {
	for _, p := range s.names {
		if !p.seen.Load() {
			return &UnknownNameError{p.text}
		}
	}
	for _, c := range s.conditions {
		if !c.seen.Load() {
			return &UnknownParameterError{c.key}
		}
	}
	return nil
}

// An UnknownNameError says that a name or a glob fits no dataset.
type UnknownNameError struct{ Name string }

func (e *UnknownNameError) Error() string { return fmt.Sprintf("no dataset is named like %q", e.Name) }

// An UnknownParameterError says that no run has a parameter.
type UnknownParameterError struct{ Name string }

func (e *UnknownParameterError) Error() string {
	return fmt.Sprintf("no run has a parameter %q", e.Name)
}
