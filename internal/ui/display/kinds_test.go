package display

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

func TestKindLines(t *testing.T) {
	tables := report.Kind{Name: "out_#.dat", IsTable: true}
	for i := range 2 {
		tables.AddTable(schema.Shape{Rows: 10 + i, Cols: 3})
		tables.Params.Add([]attr.Attr{
			{Name: "seed", Value: 10_000_000 + float64(i)}, {Name: "T", Value: 0.5}, {Name: "model", Value: "xy"}, {Name: "host", Value: fmt.Sprint("n", i)},
		})
	}
	got := strings.Join(kindLines([]report.Kind{{Name: "log\t", Count: 1200}, tables}, false), "\n")
	const want = `    2 out_#.dat  10×3 to 11×3  seed=10000000…10000001 T=0.5 model=xy host=…
1,200 log\t      kept as bytes`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
