package stats

import (
	"encoding/binary"
	"math"
	"slices"
)

const (
	// lanes is how many neighbouring values are added at a time, each to a sum of its own.
	// After as many rows, every lane meets its column again.
	lanes = 8

	// plainTerms is how many values a lane adds up plainly before the lanes of a column
	// join its sum. That loses as little as numpy's pairwise summation does.
	plainTerms = 16

	floatSize = 8
)

// AddRows adds rows that hold only float64 to the sums of their columns, and returns
// how many it took. The last few are left to [Sum.Plus], its plain twin.
func AddRows(columns []Sum, rows []byte) (taken int) {
	period := lanes * len(columns) * floatSize
	var few [64]float64 // That saves an allocation for most tables.
	parts := slices.Grow(few[:0], len(columns))[:len(columns)]
	for ; len(rows) >= plainTerms*period; rows = rows[plainTerms*period:] {
		column := 0
		for start := 0; start < period; start += lanes * floatSize {
			sums := sumLanes(rows[start:plainTerms*period], period)
			for lane := range sums {
				parts[column] += sums[lane]
				column++
				if column == len(parts) {
					column = 0
				}
			}
		}
		for i, part := range parts {
			columns[i] = columns[i].Plus(part)
		}
		clear(parts)
		taken += plainTerms * lanes
	}
	return taken
}

// sumLanes adds up the first values of each period. The sums are single variables,
// since only those stay in registers.
func sumLanes(values []byte, period int) [lanes]float64 {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for start := 0; start < len(values); start += period {
		v := (*[lanes * floatSize]byte)(values[start:])
		s0 += floatAt(v, 0)
		s1 += floatAt(v, 1)
		s2 += floatAt(v, 2)
		s3 += floatAt(v, 3)
		s4 += floatAt(v, 4)
		s5 += floatAt(v, 5)
		s6 += floatAt(v, 6)
		s7 += floatAt(v, 7)
	}
	return [...]float64{s0, s1, s2, s3, s4, s5, s6, s7}
}

func floatAt(values *[lanes * floatSize]byte, lane int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(values[lane*floatSize:]))
}
