package read

import (
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// TeachNames shows rules the names in a file that another program made. Its
// datasets get their parameters from those, so all of a kind must be known first.
func (r *Reader) TeachNames(rules *params.Rules) {
	if r.Options != nil && !r.Options.Adopted {
		return
	}
	learn := func(name string) bool {
		rules.Learn(name)
		return false
	}
	// The walk that follows meets any error again, and reports it.
	_ = r.Walk(Filter{Name: learn}, func(*schema.Entry, error) error { return nil })
}
