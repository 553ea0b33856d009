package rescue

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5/native"
)

// table is a table of the source derived, whose header lies at an address.
func table(address uint64, derived string, standing native.Standing, link string) entry {
	return entry{Find: native.Find{Name: link, Standing: standing, Address: address}, newest: address, derived: derived, sourceSum: address}
}

func piece(address, sum uint64, derived string, standing native.Standing, link string) entry {
	e := table(address, derived, standing, link)
	e.isPiece = true
	e.sourceSum = sum
	return e
}

func lost(address uint64, standing native.Standing, link string) entry {
	return entry{Find: native.Find{Name: link, Standing: standing, Address: address, Lost: true}, newest: address}
}

func TestChoosingWhatACollectionHeld(t *testing.T) {
	const listed, named, nameless, removed, replaced = native.Listed, native.Named, native.Nameless, native.Removed, native.Replaced
	whole := index{groups: map[string]bool{"": true}, counted: true, hasOptions: true}
	lacksOne := index{groups: map[string]bool{"": false}, counted: true, missing: 1, hasOptions: true}
	cut := index{}
	otherRun := table(1, "a", nameless, "")
	otherRun.params = 7
	original := table(2, "_files/a.gz", nameless, "")
	original.sourceSum = 1
	hardLink := func(standing native.Standing, link string) entry {
		e := table(1, "_files/g/a", standing, link)
		e.isHardLinked = true
		return e
	}

	for _, c := range []struct {
		what  string
		index index
		finds []entry
		want  string // NAME@ADDRESS, and then how many are missing
	}{
		{"a whole index is the last word", whole, []entry{table(1, "a", listed, "a"), table(2, "g/b", nameless, "")}, "a@1 0"},
		{"a listed table beats a later one", lacksOne, []entry{table(1, "a", listed, "a"), table(2, "a", nameless, "")}, "a@1 1"},
		{"a lost table is not stood in for", whole, []entry{lost(2, listed, "a"), table(1, "a", nameless, "")}, "a@2 0"},
		{"nor one that was cut off", cut, []entry{lost(9, named, "a"), table(1, "a", nameless, "")}, "a@9 0"},
		{"nor one whose name was given anew", cut, []entry{table(1, "a", replaced, "a")}, "0"},
		{"the later of two", cut, []entry{table(1, "a", named, "a"), table(2, "a", nameless, "")}, "a@2 0"},
		{"the later, as whatever it is stored", cut, []entry{table(1, "_files/a", nameless, ""), table(2, "a", nameless, "")}, "a@2 0"},
		{"both, if they may have been in different groups", cut, []entry{otherRun, table(2, "a", nameless, "")}, "a.~1~@1 a@2 0"},
		{"a removed table stays away", lacksOne, []entry{table(1, "a", removed, "a"), table(2, "b", nameless, "")}, "b@2 0"},
		{"also if its link is gone", whole, []entry{lost(2, listed, "b"), table(1, "a", nameless, "")}, "b@2 0"},
		{"unless it may have been moved", lacksOne, []entry{table(1, "a", removed, "a")}, "a@1 0"},
		{"the members of a lost group", whole, []entry{lost(9, listed, "g"), table(1, "g/a", nameless, "")}, "g/a@1 0"},
		{"a link that lacks its groups", cut, []entry{table(1, "g/h/a", named, "h/a")}, "g/h/a@1 0"},
		{"a link with more groups", cut, []entry{table(1, "a", named, "L=8/a")}, "L=8/a@1 0"},
		{"a link that stood in", cut, []entry{table(1, "a", named, ".replacement 0")}, "a@1 0"},
		{"the number of a piece", cut, []entry{piece(1, 5, "g/a", named, "3")}, "g/a/3@1 0"},
		{"the pieces of one version", cut, []entry{piece(1, 5, "a", nameless, ""), piece(2, 6, "a", nameless, ""), piece(3, 6, "a", named, "a/1")}, "a@2 a/1@3 0"},
		{"a table and its compressed original", cut, []entry{table(1, "a.gz", nameless, ""), original}, "a.gz@1 _files/a.gz@2 0"},
		{"the names of a hard link", cut, []entry{hardLink(named, "g/b"), hardLink(named, "c")}, "_files/g/a@1 _files/g/b@1 0"},
		{"its first name beside a listed one", lacksOne, []entry{hardLink(listed, "_files/g/b")}, "_files/g/b@1 _files/g/a@1 0"},
		{"its first name only once", lacksOne, []entry{hardLink(listed, "_files/g/a")}, "_files/g/a@1 1"},
		{"the pieces of a lost group", whole, []entry{lost(9, listed, "a"), piece(1, 5, "a", nameless, "")}, "a@1 0"},
	} {
		chosen, missing := choose(c.finds, c.index)
		var got strings.Builder
		for _, e := range chosen {
			fmt.Fprintf(&got, "%s@%d ", e.Name, e.Address)
		}
		if got := fmt.Sprint(got.String(), missing); got != c.want {
			t.Errorf("%s: got %q, want %q", c.what, got, c.want)
		}
	}
}
