package figure

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// shortenApart shortens each label of a legend, and keeps different labels different. Those
// that would become one lose what they have in common instead, and failing that get numbers.
func shortenApart(legend []entry, shorten func(string) string) []string {
	labels := make([]string, len(legend))
	for i, e := range legend {
		labels[i] = shorten(e.label)
	}
	for _, alike := range equalLabels(labels) {
		var whole []string
		for _, i := range alike {
			whole = append(whole, legend[i].label)
		}
		for n, label := range withoutCommonEnds(whole) {
			labels[alike[n]] = shorten(label)
		}
	}
	for _, alike := range equalLabels(labels) {
		for _, i := range alike {
			labels[i] = shorten(fmt.Sprintf("(%d) %s", i+1, labels[i]))
		}
	}
	return labels
}

// equalLabels returns the indexes of each label that occurs several times.
func equalLabels(labels []string) (sets [][]int) {
	places := map[string][]int{}
	for i, label := range labels {
		places[label] = append(places[label], i)
	}
	for _, set := range places {
		if len(set) > 1 {
			sets = append(sets, set)
		}
	}
	return sets
}

// withoutCommonEnds puts … for the start and the end that all labels share, but for a little context.
func withoutCommonEnds(labels []string) []string {
	const context = 8
	prefix, suffix := labels[0], labels[0]
	for _, label := range labels {
		for !strings.HasPrefix(label, prefix) {
			_, size := utf8.DecodeLastRuneInString(prefix)
			prefix = prefix[:len(prefix)-size]
		}
		for !strings.HasSuffix(label, suffix) {
			_, size := utf8.DecodeRuneInString(suffix)
			suffix = suffix[size:]
		}
	}
	head := max(utf8.RuneCountInString(prefix)-context, 0)
	tail := max(utf8.RuneCountInString(suffix)-context/2, 0)
	var cut []string
	for _, label := range labels {
		runes := []rune(label)
		middle := string(runes[head:max(len(runes)-tail, head)])
		cut = append(cut, strings.Repeat("…", min(head, 1))+middle+strings.Repeat("…", min(tail, 1)))
	}
	return cut
}
