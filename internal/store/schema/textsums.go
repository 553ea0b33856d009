package schema

import (
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// textSums has a checksum for each text that a job has put into the root group,
// by the name of its attribute. HDF5 has none for strings.
type textSums map[string]string

func shortSum(text string) string {
	return strconv.FormatUint(uint64(uint32(xxh3.HashString(text))), 16)
}

// ChangedTexts returns the names of the root group's texts that are no longer
// as a job wrote them. Somebody may have edited them.
func (r Root) ChangedTexts() (names []string) {
	for _, a := range r.Stored {
		if r.hasChanged(a) {
			names = append(names, a.Name)
		}
	}
	return names
}

func (r Root) hasChanged(stored attr.Attr) bool {
	text, isText := stored.Value.(string)
	sum, hasSum := r.textSums[stored.Name]
	return isText && hasSum && sum != shortSum(text)
}

// nextTextSums returns the checksums for the root group's next attributes. A text
// that the job leaves alone keeps its checksum, or its lack of one, and so does a
// history that had changed: a new checksum would hide the change for good.
func (r Root) nextTextSums(next []attr.Attr) textSums {
	sums := textSums{}
	for _, a := range next {
		text, isText := a.Value.(string)
		stored := attr.Attr{Name: a.Name, Value: attr.Get(r.Stored, a.Name)}
		isKept := attr.Equal(a.Value, stored.Value) || a.Name == attrHistory && r.hasChanged(stored)
		old, hasOld := r.textSums[a.Name]
		switch {
		case isText && !isKept:
			sums[a.Name] = shortSum(text)
		case isText && hasOld:
			sums[a.Name] = old
		}
	}
	return sums
}
