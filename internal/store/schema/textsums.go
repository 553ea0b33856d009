package schema

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// textSums has the length and a checksum of each text that a job has put into the
// root group, by the name of its attribute. HDF5 has no checksums for strings.
type textSums map[string]string

func sumOfText(text string) string {
	return fmt.Sprintf("%d:%x", len(text), uint32(xxh3.HashString(text)))
}

// A ChangedText is an attribute of the root group that is no longer as a job wrote it.
type ChangedText struct {
	Name string
	// IsEdited means that it has another length, which HDF5 does protect. Otherwise it may be damaged.
	IsEdited bool
}

// ChangedTexts returns the root group's texts that have changed.
func (r Root) ChangedTexts() (changes []ChangedText) {
	for _, a := range r.Stored {
		if change, hasChanged := r.changeOf(a.Name); hasChanged {
			changes = append(changes, change)
		}
	}
	return changes
}

func (r Root) changeOf(name string) (change ChangedText, hasChanged bool) {
	sum, hasSum := r.textSums[name]
	if !hasSum {
		return change, false
	}
	text, isText := attr.Get(r.Stored, name).(string)
	isAsLong := strings.HasPrefix(sum, fmt.Sprint(len(text), ":"))
	return ChangedText{name, !isAsLong}, isText && sum != sumOfText(text)
}

// nextTextSums returns the checksums for the root group's next attributes: of
// those that the job sets, and of those that had one. A text that may be damaged
// keeps its old one unless the job replaces it, since a new one would hide the damage for good.
func (r Root) nextTextSums(next []attr.Attr) textSums {
	sums := textSums{}
	for _, a := range next {
		text, isText := a.Value.(string)
		isSet := !attr.Equal(a.Value, attr.Get(r.Stored, a.Name))
		change, hasChanged := r.changeOf(a.Name)
		switch {
		case !isText:
		case hasChanged && !change.IsEdited && !isSet:
			sums[a.Name] = r.textSums[a.Name]
		case hasChanged && !change.IsEdited && a.Name == attrHistory: // It has only grown.
			sums[a.Name] = fmt.Sprint(len(text), ":changed")
		case isSet || r.textSums[a.Name] != "":
			sums[a.Name] = sumOfText(text)
		}
	}
	return sums
}
