package export

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table"
	"github.com/collecth5/collect-h5/parse"
)

func TestParquetBoundsAreNeverWrong(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	w, err := newParquetWriter(&file, []table.Column{{Name: "x", Kind: parse.Float64, Role: table.Value}})
	check(err)
	for _, x := range append(slices.Repeat([]float64{math.NaN()}, 100_000), 7) { // The NaN fill several pages.
		check(w.Line([]view.Cell{view.FloatCell(x)}))
	}
	check(w.Close())

	f, err := parquet.OpenFile(bytes.NewReader(file.Bytes()), int64(file.Len()))
	check(err)
	statistics := f.Metadata().RowGroups[0].Columns[0].MetaData.Statistics
	index := f.ColumnIndexes()[0]
	for sign, bounds := range map[float64][][]byte{
		-1: append(index.MinValues, statistics.Min, statistics.MinValue),
		+1: append(index.MaxValues, statistics.Max, statistics.MaxValue),
	} {
		for _, bound := range bounds {
			if len(bound) == 0 {
				continue
			}
			if x := math.Float64frombits(binary.LittleEndian.Uint64(bound)); math.IsNaN(x) || sign*x < sign*7 {
				t.Errorf("a bound is %v", x)
			}
		}
	}
}
