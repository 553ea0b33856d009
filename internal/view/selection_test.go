package view

import (
	"math"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

func TestWhere(t *testing.T) {
	run := []attr.Attr{
		{Name: "L", Value: int64(8)}, {Name: "T", Value: 0.5}, {Name: "model", Value: "x,y"}, {Name: "tag", Value: "007"},
		{Name: "seed", Value: int64(1<<53 + 1)}, {Name: "big", Value: "18446744073709551615"},
		{Name: "nan", Value: math.NaN()}, {Name: "param_run", Value: int64(3)}, {Name: "beta", Value: "inf"},
	}
	for want, exprs := range map[bool][]string{
		true: {"L=8", "L == 8.0", "L=6,8", "L!=6,7", "L>=8", "L<10", "T=0.50", "T>1e-3", "T<=0.5", `model="x,y"`, "model>a", "model!=3",
			"tag=7", "tag=007", "seed>9007199254740992.0", "big>8", "big<100000000000000000000", "big=18446744073709551615",
			"nan!=1", "run=3", "beta=inf", "beta>100", "L<inf", "rows=5", "rows<6", "columns=2"},
		false: {"L=6", "L!=8", "L>8", "L<x", "L>x", "T<0.5", "model=x,y", "model>3", "seed=9007199254740992", "nan<1", "nan>=1", "h=1", "h!=1",
			"big=18446744073709551614", "rows=2", "columns>2"},
	} {
		for _, expr := range exprs {
			s, err := Select(nil, []string{expr})
			if err != nil || s.Takes(&schema.Entry{Rows: 5, Cols: 2, Params: run}) != want {
				t.Errorf("%s: want %v (error: %v)", expr, want, err)
			}
		}
	}
	for _, bad := range []string{"T", "=3", "L=", "L=>3", "L!3", "L<1,2", "L=8,T=0.5", "0<T<1"} {
		if _, err := Select(nil, []string{bad}); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestNames(t *testing.T) {
	for want, globs := range map[bool][]string{
		true:  {"out[1].dat", "*.dat", "L=8", "node*/", "/node01/*/out*", "./node01", "L=?/*", "/", "node0[!2]"},
		false: {"out", "/L=8", "node01/*.dat", "[", "out[1].dat/x", "node0[!1]"},
	} {
		for _, g := range globs {
			s, _ := Select([]string{g}, nil)
			if s.Takes(&schema.Entry{Name: "node01/L=8/out[1].dat"}) != want || (s.Err() == nil) != want {
				t.Errorf("%s: want %v", g, want)
			}
		}
	}
}

func TestUnknownParameter(t *testing.T) {
	s, _ := Select(nil, []string{"L=6", "T=1", "l=8"})
	s.Takes(&schema.Entry{Params: []attr.Attr{{Name: "L", Value: int64(8)}, {Name: "T", Value: 1.0}}})
	if err := s.Err(); err == nil || !strings.Contains(err.Error(), `"l"`) {
		t.Errorf("got %v", err)
	}
}

func TestParameterOutranksShape(t *testing.T) {
	e := &schema.Entry{Rows: 5, Cols: 2, Params: []attr.Attr{{Name: "rows", Value: int64(8)}, {Name: "param_columns", Value: int64(9)}}}
	for expr, want := range map[string]bool{"rows=8": true, "columns=9": true, "rows=5": false, "columns=2": false} {
		if s, _ := Select(nil, []string{expr}); s.Takes(e) != want {
			t.Errorf("%s: want %v", expr, want)
		}
	}
}

func TestAsksFor(t *testing.T) {
	table := &schema.Entry{Name: "node01/out_1.dat"}
	piece := &schema.Entry{Name: "node01/out_1.dat/3", Source: &schema.Source{Piece: true}}
	for name, want := range map[string]bool{"*": true, "out_*": true, "/node01/*.dat": true, "node01": false, "/": false, "/out_*": false} {
		if s, _ := Select([]string{name}, nil); s.AsksFor(table) != want || s.AsksFor(piece) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
