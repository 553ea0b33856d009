package render

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// awkwardValues returns floats from all over the range, short decimals, exact
// halves, and the neighbours of powers of ten.
func awkwardValues() []float64 {
	r := rand.New(rand.NewPCG(3, 3))
	values := []float64{0, math.Copysign(0, -1), math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022, 1 << 63, 1 << 64}
	for exponent := -308; exponent <= 308; exponent++ {
		power, _ := strconv.ParseFloat("1e"+strconv.Itoa(exponent), 64)
		values = append(values, power, math.Nextafter(power, 0), math.Nextafter(power, math.Inf(1)), power*0.99999995)
	}
	for range 3000 {
		values = append(values,
			math.Float64frombits(r.Uint64N(0x7ff<<52)),
			r.NormFloat64()*math.Pow10(r.IntN(40)-20),
			float64(r.IntN(1e6))/math.Pow10(r.IntN(9)),
			math.Ldexp(float64(r.IntN(1e5)), r.IntN(30)-20))
	}
	return values
}

func TestScalingAgreesWithStrconv(t *testing.T) {
	var fast, plain rounder
	tried, declined := 0, 0
	for _, x := range awkwardValues() {
		for n := range maxScaledDigits + 3 {
			got, want := fast.round(x, n), plain.roundPlainly(x, n)
			if got.negative != want.negative || got.point != want.point || string(got.digits) != string(want.digits) {
				t.Fatalf("%x to %d digits: got %s and %d, want %s and %d", x, n, got.digits, got.point, want.digits, want.point)
			}
			if got, want := string(fast.appendPlaces(nil, x, n)), strconv.FormatFloat(x, 'f', n, 64); got != want {
				t.Fatalf("%x to %d places: got %s, want %s", x, n, got, want)
			}
		}
		tried++
		if _, _, ok := scaleToDigits(math.Abs(x), 6); !ok {
			declined++
		}
	}
	if declined > tried/10 {
		t.Errorf("scaling declined %d of %d values", declined, tried)
	}
}
