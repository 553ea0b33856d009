package read

import "testing"

func TestWhatIsAPart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name      string
		candidate candidate
		want      bool
	}{
		{"it says so", candidate{number: 2025, saysPart: true}, true},
		{"it says that it is whole", candidate{number: 1, saysWhole: true}, false},
		{"the first of the first release", candidate{number: 1}, true},
		{"the next of the first release", candidate{number: 8, previous: 7}, true},
		{"after a gap, with its history", candidate{number: 5, previous: 2, firstWrittenAsIs: true}, true},
		{"after a gap, renamed", candidate{number: 5, previous: 2}, false},
		{"after a gap, damaged", candidate{number: 5, previous: 2, unreadable: true}, true},
		{"a year", candidate{number: 2025, previous: 3, firstWrittenAsIs: true}, false},
	} {
		if got := c.candidate.isPart(); got != c.want {
			t.Errorf("%s: isPart is %v", c.name, got)
		}
	}
}
