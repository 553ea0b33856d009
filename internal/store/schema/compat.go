package schema

import (
	"encoding/json"
	"strings"
)

// This file has what only the files of earlier releases need.

// neverHadSum reports whether options without a checksum are from the first
// release, which wrote none. A key that it did not know is what is left of one.
func neverHadSum(options string) bool {
	strict := json.NewDecoder(strings.NewReader(options))
	strict.DisallowUnknownFields()
	return strict.Decode(new(recordedOptions)) == nil
}

// IsRounded reports whether an entry of the file has lost digits of its source.
// The first release said so only in the options, and not in each table.
func (r Root) IsRounded(e *Entry) bool {
	byOptions := r.Options != nil && r.Options.LosesDigits() && e.Kind == Numbers
	return byOptions || e.Source != nil && e.Source.Rounded
}
