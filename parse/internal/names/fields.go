package names

import (
	"strconv"

	"github.com/collecth5/collect-h5/parse/internal/intern"
)

// A FieldNamer gives the fields of a record names that are unique and not empty.
type FieldNamer struct {
	taken   map[string]bool
	texts   intern.Pool
	scratch []byte
}

// Reset starts on another record.
func (n *FieldNamer) Reset() {
	if n.taken == nil {
		n.taken = map[string]bool{}
	}
	clear(n.taken)
}

// Name returns the name for field i. columns are the names that the header gives, if any.
func (n *FieldNamer) Name(i int, columns []string) string {
	name := n.scratch[:0]
	if len(columns) > 0 {
		name = append(name, columns[i]...)
	}
	if len(name) == 0 {
		name = strconv.AppendInt(append(name, 'f'), int64(i), 10)
	}
	for n.taken[string(name)] {
		name = strconv.AppendInt(append(name, '_'), int64(i), 10)
	}
	n.scratch = name
	unique := n.texts.String(name)
	n.taken[unique] = true
	return unique
}
