package figure

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// An axis maps values to 0…1 and places ticks at round numbers. gonum/plot sees
// only that unit range, which spares it values whose difference overflows.
type axis struct {
	log    bool
	lo, hi float64 // of the data, and after pad of the frame; exponents if log
}

func newAxis(log bool) axis { return axis{log, math.Inf(1), math.Inf(-1)} }

func (a *axis) scale(v float64) float64 {
	if a.log {
		return math.Log10(v)
	}
	return v
}

// include widens the range to v, unless the axis has no place for that.
func (a *axis) include(v float64) {
	if scaled := a.scale(v); isFinite(scaled) {
		a.lo = min(a.lo, scaled)
		a.hi = max(a.hi, scaled)
	}
}

func (a *axis) isEmpty() bool { return a.lo > a.hi }

// halfSpan cannot overflow, as the whole span can.
func (a *axis) halfSpan() float64 { return a.hi/2 - a.lo/2 }

// pad widens the range by a fraction on each side.
func (a *axis) pad(fraction float64) {
	if a.isEmpty() {
		a.lo, a.hi = 0, 1
	}
	size := max(-a.lo, a.hi)
	isConstant := a.halfSpan() <= max(size*1e-14, 1e-300)
	var margin float64
	switch {
	case !isConstant:
		margin = a.halfSpan() * 2 * fraction
	case size < 1e-290 || a.log:
		margin = 1
	default:
		margin = size / 10
	}
	a.lo = max(a.lo-margin, -math.MaxFloat64)
	a.hi = min(a.hi+margin, math.MaxFloat64)
}

func (a *axis) position(v float64) float64 { return (a.scale(v)/2 - a.lo/2) / a.halfSpan() }

// clampedPosition puts a value that the axis has no place for at its nearer end.
func (a *axis) clampedPosition(v float64) float64 {
	if a.log && v <= 0 {
		return 0
	}
	return min(max(a.position(v), 0), 1)
}

// ticks returns at most about n labelled ticks.
func (a *axis) ticks(n int) plot.ConstantTicks {
	if a.log && a.hi-a.lo >= 1 {
		return a.logTicks(n)
	}
	lo, hi := a.lo, a.hi
	if a.log {
		lo = math.Pow(10, lo)
		hi = min(math.Pow(10, hi), math.MaxFloat64)
	}
	roughStep := (hi/2 - lo/2) / float64(n) * 2
	if roughStep < 1e-305 {
		return nil
	}
	digit, exponent := roundStep(roughStep)
	step := digit * math.Pow10(exponent)
	var ticks plot.ConstantTicks
	for i := range n + 2 {
		v := (math.Ceil(lo/step) + float64(i)) * step
		if v <= hi {
			ticks = append(ticks, plot.Tick{Value: a.position(v), Label: tickLabel(v, max(-lo, hi), exponent)})
		}
	}
	return ticks
}

// roundStep rounds up to 1, 2 or 5 times a power of ten.
func roundStep(rough float64) (digit float64, exponent int) {
	exponent = int(math.Floor(math.Log10(rough)))
	for _, digit := range []float64{1, 2, 5} {
		if digit*math.Pow10(exponent) >= rough {
			return digit, exponent
		}
	}
	return 1, exponent + 1
}

// logTicks labels powers of ten, and in a short range also twice and five times them.
func (a *axis) logTicks(n int) plot.ConstantTicks {
	const maxTickedDecades = 60
	decades := a.hi - a.lo
	labelEvery := int(math.Ceil(decades / float64(n)))
	lastDigit := 1
	if labelEvery == 1 {
		lastDigit = 9
	}
	var ticks plot.ConstantTicks
	for exponent := int(math.Floor(a.lo)); float64(exponent) <= a.hi; exponent++ {
		labelled := exponent%labelEvery == 0
		if !labelled && decades > maxTickedDecades {
			continue
		}
		for digit := 1; digit <= lastDigit; digit++ {
			tick := plot.Tick{Value: (float64(exponent) + math.Log10(float64(digit)) - a.lo) / decades}
			labelledBetween := decades < 2 && (digit == 2 || digit == 5)
			if digit == 1 && labelled || labelledBetween {
				tick.Label = a.logLabel(digit, exponent)
			}
			if 0 <= tick.Value && tick.Value <= 1 {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

func (a *axis) logLabel(digit, exponent int) string {
	if exponent == 0 || a.lo > -5 && a.hi < 6 {
		return strconv.FormatFloat(float64(digit)*math.Pow10(exponent), 'f', max(0, -exponent), 64)
	}
	return strings.ReplaceAll(strconv.Itoa(digit)+"e"+strconv.Itoa(exponent), "-", "−")
}

// tickLabel writes v, on an axis that reaches size, down to the digit worth 10^last.
func tickLabel(v, size float64, last int) string {
	if v == 0 {
		return "0"
	}
	s := strconv.FormatFloat(v, 'f', max(0, -last), 64)
	if size >= 1e6 || size < 1e-3 {
		digits := int(math.Floor(math.Log10(math.Abs(v))+1e-9)) - last
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', max(0, digits), 64), "e")
		e, _ := strconv.Atoi(exponent)
		s = mantissa + "e" + strconv.Itoa(e)
	}
	return strings.ReplaceAll(s, "-", "−")
}
