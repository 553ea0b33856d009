package view

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// About is what the files of a collection say of themselves.
type About struct {
	// Attrs are those that users put on the root groups. A name has several if the files disagree.
	Attrs   []attr.Attr
	History []string // file by file
}

// About passes over a file that cannot be read, which [Collection.Walk] reports.
func (c *Collection) About() (about About) {
	for _, f := range c.files {
		_ = c.use(f, func(r *read.Reader) error {
			for _, a := range r.Attrs {
				isSame := func(known attr.Attr) bool {
					return known.Name == a.Name && attr.Format(known.Value) == attr.Format(a.Value)
				}
				if !slices.ContainsFunc(about.Attrs, isSame) {
					about.Attrs = append(about.Attrs, a)
				}
			}
			about.History = append(about.History, r.History...)
			return nil
		})
	}
	return about
}
