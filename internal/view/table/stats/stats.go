// Package stats adds up numbers that come one after the other, and loses few digits.
package stats

import "math"

// A Sum keeps what each addition has rounded away, so its error does not grow with
// the count of terms.
type Sum struct{ total, lost float64 }

// Plus is Knuth's two-sum, which needs no comparison.
func (s Sum) Plus(x float64) Sum {
	total := s.total + x
	fromX := total - s.total
	lost := (s.total - (total - fromX)) + (x - fromX)
	return Sum{total, s.lost + lost}
}

// PlusAll adds a few values at a time plainly, which is faster than [Sum.Plus] for each.
func (s Sum) PlusAll(values []float64) Sum {
	for ; len(values) >= 8; values = values[8:] {
		v := (*[8]float64)(values)
		s = s.Plus(((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7])))
	}
	for _, x := range values {
		s = s.Plus(x)
	}
	return s
}

// Value returns the sum.
func (s Sum) Value() float64 {
	if !isFinite(s.total) {
		return s.total // What was lost is NaN then.
	}
	return s.total + s.lost
}

// Moments hold a mean, and the sum of the squared distances from it. They are
// updated as Welford did, so a small spread around a large mean is not lost.
type Moments struct{ Mean, Squares float64 }

// Add takes the n-th value, counted from 1.
func (m *Moments) Add(x, n float64) {
	distance := x - m.Mean
	if !isFinite(distance) {
		// In this form an infinite mean stays infinite.
		m.Mean = m.Mean*(1-1/n) + x/n
		m.Squares = math.NaN()
		return
	}
	m.Mean += distance / n
	m.Squares += distance * (x - m.Mean)
}

// StandardError is that of the mean of n values, and NaN for a single one.
func (m Moments) StandardError(n float64) float64 {
	return math.Sqrt(m.Squares / (n - 1) / n)
}

// A Spread finds the variance of values that come in slices. It takes each slice in two
// passes, and joins it to the others as Chan, Golub and LeVeque did.
type Spread struct {
	origin  float64 // the first value, from which the others are measured
	n       float64
	moments Moments
}

// AddAll takes more values.
func (s *Spread) AddAll(values []float64) {
	if len(values) == 0 {
		return
	}
	if s.n == 0 {
		s.origin = values[0]
	}
	n := float64(len(values))
	var total, squares float64
	for _, x := range values {
		total += x - s.origin
	}
	mean := total / n
	for _, x := range values {
		distance := x - s.origin - mean
		squares += distance * distance
	}
	distance := mean - s.moments.Mean
	share := n / (s.n + n)
	s.moments.Mean += distance * share
	s.moments.Squares += squares + distance*distance*s.n*share
	s.n += n
}

// Variance divides by the count of values, as numpy does by default.
func (s *Spread) Variance() float64 { return s.moments.Squares / s.n }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
