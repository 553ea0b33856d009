package stats

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"
)

func TestBulkAgreesWithOneValueAtATime(t *testing.T) {
	const rows = 300
	random := rand.New(rand.NewPCG(8, 8))
	for width := 1; width <= 2*lanes+1; width++ {
		var values []float64
		var data []byte
		for range rows * width {
			x := float64(random.IntN(1e9)) // Whole numbers add up exactly in any order.
			values = append(values, x)
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
		got := make([]Sum, width)
		taken := AddRows(got, data)
		if taken > rows || taken <= rows-lanes*plainTerms {
			t.Fatalf("%d columns: it took %d of %d rows", width, taken, rows)
		}
		want := make([]Sum, width)
		for i, x := range values[:taken*width] {
			want[i%width] = want[i%width].Plus(x)
		}
		for i := range want {
			if got[i].Value() != want[i].Value() {
				t.Errorf("column %d of %d: got %v, want %v", i, width, got[i].Value(), want[i].Value())
			}
		}
	}
}
