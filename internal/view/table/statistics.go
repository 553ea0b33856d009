package table

import "math"

// A sum keeps what each addition has rounded away, so its error does not grow with
// the count of terms.
type sum struct{ total, lost float64 }

// plus is Knuth's two-sum, which needs no comparison.
func (s sum) plus(x float64) sum {
	total := s.total + x
	fromX := total - s.total
	lost := (s.total - (total - fromX)) + (x - fromX)
	return sum{total, s.lost + lost}
}

func (s sum) value() float64 {
	if !isFinite(s.total) {
		return s.total // What was lost is NaN then.
	}
	return s.total + s.lost
}

// moments hold a mean, and the sum of the squared distances from it. They are
// updated as Welford did, so a small spread around a large mean is not lost.
type moments struct{ mean, squares float64 }

// add takes the n-th value, counted from 1.
func (m *moments) add(x, n float64) {
	distance := x - m.mean
	if !isFinite(distance) {
		// In this form an infinite mean stays infinite.
		m.mean = m.mean*(1-1/n) + x/n
		m.squares = math.NaN()
		return
	}
	m.mean += distance / n
	m.squares += distance * (x - m.mean)
}

// standardError is that of the mean of n values, and NaN for a single one.
func (m moments) standardError(n float64) float64 {
	return math.Sqrt(m.squares / (n - 1) / n)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
