package cube

import (
	"testing"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/element"
)

func TestVote(t *testing.T) {
	var v Vote
	if v.Winner() != nil || v.IsSettled(1) {
		t.Fatal("a vote without tables has a result")
	}
	short, long := schema.Shape{Rows: 2, Cols: 3}, schema.Shape{Rows: 9, Cols: 3}
	for i, step := range []struct {
		shape   schema.Shape
		given   element.Type
		rows    int
		want    element.Type
		settled bool
	}{
		{short, element.Float32, 2, element.Float32, false},
		{long, element.Int64, 2, element.Float32, false}, // A tie stays with the first.
		{long, element.Int64, 9, element.Int64, false},
		{long, element.Int32, 9, element.Float64, true},
	} {
		v.Add(step.shape, step.given)
		if got := v.Winner(); got.Rows != step.rows || !got.Type.Equal(step.want) || v.IsSettled(5) != step.settled {
			t.Errorf("after table %d the winner is %+v, and settled is %v", i, got, v.IsSettled(5))
		}
	}
}
