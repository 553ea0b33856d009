package view

import "github.com/collecth5/collect-h5/internal/store/read"

// Beside returns the entry of that name in e's collection, whether or not it is
// selected. It looks in e's own file first. One that cannot be read is not found.
func (e Entry) Beside(name string) (other Entry, found bool) {
	for _, f := range append([]*file{e.file}, e.collection.files...) {
		err := e.collection.use(f, func(reader *read.Reader) error {
			stored, err := reader.Lookup(name)
			other = Entry{Entry: stored, collection: e.collection, file: f, foundBy: reader}
			return err
		})
		if err == nil {
			return other, true
		}
	}
	return Entry{}, false
}
