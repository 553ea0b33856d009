package stats

import (
	"fmt"
	"math"
	"testing"
)

func TestSumLosesNothingToCancellation(t *testing.T) {
	var s Sum
	for _, x := range []float64{1, 1e100, 1, -1e100} {
		s = s.Plus(x)
	}
	if s.Value() != 2 {
		t.Errorf("the sum is %v", s.Value())
	}
	if got := s.Plus(math.Inf(1)).Plus(1).Value(); !math.IsInf(got, 1) {
		t.Errorf("with an infinity the sum is %v", got)
	}
}

func TestMoments(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		values              []float64
		mean, standardError float64
	}{
		{[]float64{1e15 + 1, 1e15 + 3}, 1e15 + 2, 1},
		{[]float64{0.1, 0.1, 0.1}, 0.1, 0},
		{[]float64{7}, 7, nan},
		{[]float64{1, nan, 2}, nan, nan},
		{[]float64{1, inf, 2}, inf, nan},
		{[]float64{inf, -inf}, nan, nan},
	} {
		var m Moments
		for i, x := range c.values {
			m.Add(x, float64(i+1))
		}
		got := fmt.Sprint(m.Mean, m.StandardError(float64(len(c.values))))
		if want := fmt.Sprint(c.mean, c.standardError); got != want {
			t.Errorf("%v: got %s, want %s", c.values, got, want)
		}
	}
}
