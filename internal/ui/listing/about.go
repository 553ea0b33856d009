package listing

import (
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
)

// aboutText shows the root attributes, and both ends of the history.
func aboutText(about view.About) string {
	var text []byte
	if len(about.Attrs) > 0 {
		text = append(text, "\nattribute\tvalue\n"...)
	}
	for _, a := range about.Attrs {
		text = fmt.Appendf(text, "%s\t%s\n", safetext.Line(a.Name), safetext.Line(attr.Format(a.Value)))
	}

	const shownAtEachEnd = 10
	history := about.History
	if hidden := len(history) - 2*shownAtEachEnd; hidden > 1 {
		gap := fmt.Sprintf("… %d more lines, which --json has", hidden)
		history = slices.Replace(slices.Clone(history), shownAtEachEnd, shownAtEachEnd+hidden, gap)
	}
	if len(history) > 0 {
		text = append(text, "\nhistory\n"...)
	}
	for _, line := range history {
		text = fmt.Appendln(text, safetext.Line(line))
	}
	return string(text)
}

// attrsJSON gives a name that has several values the list of these.
func attrsJSON(attrs []attr.Attr) (members []attr.Attr) {
	values := map[string][]any{}
	for _, a := range attrs {
		if values[a.Name] == nil {
			members = append(members, a)
		}
		values[a.Name] = append(values[a.Name], a.Value)
	}
	for i, member := range members {
		if all := values[member.Name]; len(all) > 1 {
			members[i].Value = all
		}
	}
	return members
}
