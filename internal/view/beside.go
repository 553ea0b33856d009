package view

import "github.com/collecth5/collect-h5/internal/store/read"

// Beside returns the entry of that name in r's collection, whether or not it is
// selected. It looks in r's own file first. One that cannot be read is not found.
func (r Run) Beside(name string) (other Run, found bool) {
	for _, f := range append([]*file{r.file}, r.collection.files...) {
		err := r.collection.use(f, func(reader *read.Reader) error {
			e, err := reader.Lookup(name)
			other = Run{Entry: e, collection: r.collection, file: f, foundBy: reader}
			return err
		})
		if err == nil {
			return other, true
		}
	}
	return Run{}, false
}
