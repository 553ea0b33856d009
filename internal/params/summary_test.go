package params

import (
	"fmt"
	"math"
	"testing"
)

func TestSummary(t *testing.T) {
	for _, c := range []struct {
		values []any
		want   string
	}{
		{[]any{int64(2), 2.0}, "2…2 [{2 2}] constant"},
		{[]any{2.5, int64(1), 2.5}, "1…2.5 [{2.5 2} {1 1}]"},
		{[]any{"b", int64(7), "a", "c", "a"}, "7…c [{a 2} {7 1} {b 1}] text overflow"},
		{[]any{math.NaN(), math.NaN()}, "NaN…NaN [{NaN 2}] constant"},
		{[]any{[]string{"b"}, []string{"a"}}, "[a]…[b] [{[a] 1} {[b] 1}] text"},
	} {
		all := Summaries{Limit: 3}
		for _, value := range c.values {
			all.Of("x").Add(value)
		}
		s := all.All[0]
		got := fmt.Sprintf("%v…%v %v", s.Min, s.Max, s.ByFrequency())
		if s.IsConstant() {
			got += " constant"
		}
		if s.HasText() {
			got += " text"
		}
		if s.Overflows {
			got += " overflow"
		}
		if got != c.want || s.Count != int64(len(c.values)) {
			t.Errorf("%v gives %s, want %s", c.values, got, c.want)
		}
	}
}
