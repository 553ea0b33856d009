package store

import (
	"errors"

	"github.com/collecth5/collect-h5/internal/store/encode"
)

// A Remedy is what a user can do about an error. The caller words it, since
// only that knows what its flags or options are called.
type Remedy uint8

// The remedies.
const (
	NoRemedy          Remedy = iota
	ReplaceTable             // let the new table replace the stored one
	ReplaceOrKeepBoth        // the same, but the stored one came from another source
	ReplaceAlone             // the same, but only if the other source is no input of the job
	ReplaceDamaged           // store its source again, in the place of the damaged table
	ReplaceAttr              // let the new value replace that of the root attribute
	UseTree                  // use the tree layout
)

type remedied struct {
	error
	remedy Remedy
}

func (r remedied) Unwrap() error { return r.error }

func withRemedy(remedy Remedy, err error) error { return remedied{err, remedy} }

// RemedyFor returns the remedy for an error of this package.
func RemedyFor(err error) Remedy {
	if _, is := errors.AsType[encode.CubeRefusal](err); is {
		return UseTree
	}
	r, _ := errors.AsType[remedied](err)
	return r.remedy
}
