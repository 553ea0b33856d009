package display

import (
	"fmt"
	"regexp"
	"sync"
)

const (
	shownOfCause = 3
	shownCauses  = 20
)

// particulars are what may differ between messages of one cause: quoted texts, and numbers.
var particulars = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+]?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?`)
})

// folding lets through the first few messages of each cause, and sums up the rest.
type folding struct {
	causes []*cause
	index  map[string]*cause
}

// A cause is the messages that differ only in their particulars.
type cause struct {
	count int
	// reason is that of the first message that was held back. shared has its
	// particulars, with an ellipsis for each that not all of those agree on.
	reason string
	shared []string
}

// admit reports whether a message is to be shown.
func (f *folding) admit(reason string) bool {
	key := particulars().ReplaceAllLiteralString(reason, "\x00")
	if f.index[key] == nil && len(f.causes) >= shownCauses {
		key = ""
		reason = "other causes"
	}
	if f.index == nil {
		f.index = map[string]*cause{}
	}
	if f.index[key] == nil {
		f.index[key] = &cause{}
		f.causes = append(f.causes, f.index[key])
	}
	c := f.index[key]
	c.count++
	if c.count > shownOfCause {
		c.holdBack(reason)
	}
	return c.count <= shownOfCause
}

func (c *cause) holdBack(reason string) {
	found := particulars().FindAllString(reason, -1)
	if c.reason == "" {
		c.reason = reason
		c.shared = found
	}
	for i := range c.shared {
		if i >= len(found) || found[i] != c.shared[i] {
			c.shared[i] = "…"
		}
	}
}

// sharedReason is true of all messages that were held back.
func (c *cause) sharedReason() string {
	rest := c.shared
	return particulars().ReplaceAllStringFunc(c.reason, func(string) string {
		next := rest[0]
		rest = rest[1:]
		return next
	})
}

// rest returns a line for each cause of which messages were held back.
func (f *folding) rest() (lines []string) {
	for _, c := range f.causes {
		if more := c.count - shownOfCause; more > 0 {
			lines = append(lines, fmt.Sprintf("and %s more like it (-v lists all): %s", count(more), c.sharedReason()))
		}
	}
	return lines
}
