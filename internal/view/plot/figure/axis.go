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

func (a *axis) include(v float64) {
	a.lo, a.hi = min(a.lo, a.scale(v)), max(a.hi, a.scale(v))
}

func (a *axis) halfSpan() float64 { return a.hi/2 - a.lo/2 }

// pad widens the range by a fraction on each side.
func (a *axis) pad(fraction float64) {
	if a.lo > a.hi {
		a.lo, a.hi = 0, 1
	}
	margin := a.halfSpan() * 2 * fraction
	if size := max(-a.lo, a.hi); a.halfSpan() <= max(size*1e-14, 1e-300) { // a constant
		if margin = size / 10; size < 1e-290 || a.log {
			margin = 1
		}
	}
	a.lo, a.hi = max(a.lo-margin, -math.MaxFloat64), min(a.hi+margin, math.MaxFloat64)
}

func (a *axis) position(v float64) float64 { return (a.scale(v)/2 - a.lo/2) / a.halfSpan() }

// ticks returns at most about n labelled ticks.
func (a *axis) ticks(n int) plot.ConstantTicks {
	if a.log && a.hi-a.lo >= 1 {
		return a.logTicks(n)
	}
	lo, hi := a.lo, a.hi
	if a.log {
		lo, hi = math.Pow(10, lo), min(math.Pow(10, hi), math.MaxFloat64)
	}
	rough := (hi/2 - lo/2) / float64(n) * 2
	if rough < 1e-305 {
		return nil
	}
	exponent := int(math.Floor(math.Log10(rough)))
	step := 1.0
	for _, s := range []float64{2, 5, 10} {
		if step*math.Pow10(exponent) < rough {
			step = s
		}
	}
	if step == 10 {
		step, exponent = 1, exponent+1
	}
	step *= math.Pow10(exponent)
	size := max(-lo, hi)
	var ticks plot.ConstantTicks
	for i := range n + 2 {
		v := (math.Ceil(lo/step) + float64(i)) * step
		if v <= hi {
			ticks = append(ticks, plot.Tick{Value: a.position(v), Label: tickLabel(v, size, exponent)})
		}
	}
	return ticks
}

func (a *axis) logTicks(n int) plot.ConstantTicks {
	decades := a.hi - a.lo
	every := int(math.Ceil(decades / float64(n)))
	var ticks plot.ConstantTicks
	for e := int(math.Floor(a.lo)); float64(e) <= a.hi; e++ {
		for m := 1; m <= 9 && (m == 1 || every == 1); m++ {
			at := (float64(e) + math.Log10(float64(m)) - a.lo) / decades
			if at < 0 || at > 1 || decades > 60 && e%every != 0 {
				continue
			}
			tick := plot.Tick{Value: at}
			if m == 1 && e%every == 0 || decades < 2 && (m == 2 || m == 5) {
				tick.Label = strconv.Itoa(m) + "e" + strconv.Itoa(e)
				if e == 0 || a.lo > -5 && a.hi < 6 {
					tick.Label = strconv.FormatFloat(float64(m)*math.Pow10(e), 'f', max(0, -e), 64)
				}
				tick.Label = strings.ReplaceAll(tick.Label, "-", "−")
			}
			ticks = append(ticks, tick)
		}
	}
	return ticks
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
