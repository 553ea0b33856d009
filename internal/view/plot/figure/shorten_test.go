package figure

import (
	"strings"
	"testing"
)

func TestLegendKeepsItsEntriesApart(t *testing.T) {
	long := strings.Repeat("long/", 20)
	for want, labels := range map[string][]string{
		"a = 1|a = 2": {"a = 1", "a = 2"},
		"…ng/algo=a/lon…|…ng/algo=b/lon…|short":      {long + "algo=a/" + long, long + "algo=b/" + long, "short"},
		"(1) …ng/long/along/…|(2) …ng/long/along/…|": {long + "a" + long + "1", long + "a" + long + "2", long + "b"},
	} {
		var legend []entry
		for _, label := range labels {
			legend = append(legend, entry{label: label})
		}
		got := strings.Join(shortenApart(legend, func(label string) string { return shorten(label, 20) }), "|")
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
