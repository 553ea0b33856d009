package listing

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/list"
)

var runs = []list.Line{
	{File: "c.h5", Name: "=a\t\x1b.dat", Shape: []int{4, 2}, Type: "float64",
		Params: []attr.Attr{{Name: "L", Value: int64(-8)}, {Name: "T", Value: 1.0}}, SourceSize: 3000,
		Run: list.RunID{Copy: 1}, Kind: "a.dat", Cols: 2, Columns: []string{"t", "E"}},
	{File: "c.h5", Name: "b,c.dat", Shape: []int{4}, Type: "int64",
		Params: []attr.Attr{{Name: "type", Value: "@x"}, {Name: "L", Value: int64(128)}}, SourceSize: 1000,
		Run: list.RunID{Copy: 2}, Kind: "b.dat", Cols: 1},
}

func printed(t *testing.T, newPrinter func(*strings.Builder) Printer, runs []list.Line) string {
	t.Helper()
	var b strings.Builder
	p := newPrinter(&b)
	for _, r := range runs {
		if err := p.Add(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.Close([]params.Row{{File: "list", Line: 3, Number: 2, Text: "nan", Params: []attr.Attr{{Name: "T", Value: math.NaN()}}}}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestForms(t *testing.T) {
	const missing = `"missing":[` + "\n" + `{"path":"list","line":3,"number":2,"text":"nan","parameters":{"T":"NaN"}}]}` + "\n"
	for want, newPrinter := range map[string]func(*strings.Builder) Printer{
		`name          shape  type       L  T  param_type
=a\t\x1b.dat  4x2    float64   -8  1  -
b,c.dat       4      int64    128  -  @x
`: func(b *strings.Builder) Printer { return NewTable(b, false) },
		`file,name,shape,type,L,T,param_type
c.h5,'=a\t\x1b.dat,4x2,float64,-8,1,
c.h5,"b,c.dat",4,int64,128,,'@x
`: func(b *strings.Builder) Printer { return NewCSV(b, true) },
		`{"runs":[
{"file":"c.h5","name":"=a\u0009\u001b.dat","shape":[4,2],"type":"float64","parameters":{"L":-8,"T":1.0}},
{"file":"c.h5","name":"b,c.dat","shape":[4],"type":"int64","parameters":{"type":"@x","L":128}}
],` + missing: func(b *strings.Builder) Printer { return NewJSON(b) },
		`runs       2
shapes     4 (1), 4x2 (1)
types      float64 (1), int64 (1)
size       1.0 kB, from 4.0 kB of text: 3.0 kB (75%) saved

kind       tables     columns
a.dat      1          t E
b.dat      1          1 without names

parameter  values (runs)
L          -8 (1), 128 (1)
T          1 (1); absent from 1
type       @x (1); absent from 1
`: func(b *strings.Builder) Printer { return NewSummary(b, false, 1000, view.About{}) },
	} {
		if got := printed(t, newPrinter, runs); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestJSONIsValid(t *testing.T) {
	for _, runs := range [][]list.Line{nil, runs} {
		for _, newPrinter := range []func(*strings.Builder) Printer{
			func(b *strings.Builder) Printer { return NewJSON(b) },
			func(b *strings.Builder) Printer { return NewSummary(b, true, 0, view.About{}) },
		} {
			if got := printed(t, newPrinter, runs); !json.Valid([]byte(got)) {
				t.Errorf("not JSON: %s", got)
			}
		}
	}
}

func TestManyRuns(t *testing.T) {
	many := make([]list.Line, maxDistinct+5)
	for i := range many {
		many[i] = list.Line{Name: "o", Run: list.RunID{Copy: i + 1}, Params: []attr.Attr{{Name: "seed", Value: int64(i)}}}
	}
	spooled := func(b *strings.Builder) Printer {
		table := newTable(b, false, false)
		table.lines.limit = 1000
		return table
	}
	if printed(t, spooled, many) != printed(t, func(b *strings.Builder) Printer { return NewTable(b, false) }, many) {
		t.Error("a table that went through the temporary file differs")
	}
	got := printed(t, func(b *strings.Builder) Printer { return NewSummary(b, false, 0, view.About{}) }, many)
	if !strings.Contains(got, "more than 10,000 values from 0 to 10004") {
		t.Errorf("the summary is\n%s", got)
	}
}
