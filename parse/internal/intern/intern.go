// Package intern makes strings without allocating for those that recur.
// Sibling files share most of what is not numbers.
package intern

const (
	capacity  = 1 << 20 // bytes that a pool holds before it starts afresh
	entryCost = 64      // bytes that an entry takes besides its text
)

// A Pool remembers the strings that it made lately. The zero value is ready for use.
type Pool struct {
	strings map[string]string
	size    int
}

// String returns text as a string.
func (p *Pool) String(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	if known, ok := p.strings[string(text)]; ok {
		return known
	}
	s := string(text)
	if len(s) > capacity/4 {
		return s
	}
	if p.strings == nil || p.size+len(s) > capacity {
		p.strings = map[string]string{}
		p.size = 0
	}
	p.strings[s] = s
	p.size += len(s) + entryCost
	return s
}
