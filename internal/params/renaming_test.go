package params

import (
	"fmt"
	"testing"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

func TestRenaming(t *testing.T) {
	found := []attr.Attr{{Name: "a", Value: int64(1)}, {Name: "b", Value: int64(2)}, {Name: "c", Value: int64(1)}}
	for _, c := range []struct {
		steps []Renaming
		want  string
	}{
		{[]Renaming{{"a": "x"}, {"x": "y"}}, "[{y 1} {b 2} {c 1}]"},
		{[]Renaming{{"a": "x"}, {"x": "a"}}, "[{a 1} {b 2} {c 1}]"},
		{[]Renaming{{"a": "x"}, {"b": "a"}, {"x": "b"}}, "[{b 1} {a 2} {c 1}]"},
		{[]Renaming{{"b": ""}, {"a": "b"}}, "[{b 1} {c 1}]"},
		{[]Renaming{{"a": "c"}}, "[{b 2} {c 1}]"},
		{[]Renaming{{"a": "b"}}, "[{a 1} {b 2} {c 1}]"},
	} {
		var all Renaming
		for _, step := range c.steps {
			all = all.Then(step)
		}
		if got := fmt.Sprint(all.Apply(found)); got != c.want {
			t.Errorf("%v gives %s, want %s", c.steps, got, c.want)
		}
	}
}

func TestABatchCoversWhatItBeginsWith(t *testing.T) {
	batch := func(texts ...string) (b Batch) {
		for _, text := range texts {
			b = append(b, ListFile{Text: []byte(text)})
		}
		return b
	}
	for _, c := range []struct {
		later, earlier Batch
		want           bool
	}{
		{batch("1\n2\n"), batch("1\n"), true},
		{batch("1\n2\n"), batch("1"), true},
		{batch("1\n", "2\n"), batch("1\n"), true},
		{batch("12\n"), batch("1"), false},
		{batch("1\n"), batch("1\n2\n"), false},
		{batch("1\n2\n", "3\n"), batch("1\n", "3\n"), false},
	} {
		if got := c.later.Covers(c.earlier); got != c.want {
			t.Errorf("%q covers %q: %v", c.later, c.earlier, got)
		}
	}
}
