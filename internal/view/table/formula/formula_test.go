package formula

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
)

// columns are rows for an Evaluator.
type columns [][]float64

func (c columns) Column(index int, values []float64) { copy(values, c[index]) }

var columnNames = []string{"x", "y", "holes", "far", "c_msd[4]"}

func scope(name string) (Input, error) {
	if i := slices.Index(columnNames, name); i >= 0 {
		return Input{IsColumn: true, Index: i}, nil
	}
	if name == "T" || name == "model.rate" {
		return Input{}, nil
	}
	return Input{}, errors.New("no " + name)
}

// evaluate returns the number that the last definition gives. T is 2.5, and after gives 7.
func evaluate(t *testing.T, e *Evaluator, data columns, texts ...string) float64 {
	t.Helper()
	definitions, err := Parse(texts)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Compile(definitions, scope)
	if err != nil {
		t.Fatal(err)
	}
	e.Start(p, func(int) float64 { return 2.5 }, func(int) float64 { return 7 })
	for range p.Passes {
		for from := 0; from < len(data[0]); from += MaxRows {
			var rest columns
			for _, column := range data {
				rest = append(rest, column[from:])
			}
			e.Feed(rest, min(len(rest[0]), MaxRows))
		}
		e.EndPass()
	}
	return e.Number(&p.Outputs[len(p.Outputs)-1])
}

const numpyValues = `
import math, warnings
warnings.simplefilter("ignore")
from numpy import *
x, y, holes, far, _ = (array([float(v) for v in line.split()]) for line in open("columns"))
T, erf = 2.5, vectorize(math.erf)
asin, acos, atan, atan2, asinh, acosh, atanh = arcsin, arccos, arctan, arctan2, arcsinh, arccosh, arctanh
first, last = (lambda v: v[0]), (lambda v: v[-1])
nanfirst, nanlast = (lambda v: v[~isnan(v)][0]), (lambda v: v[~isnan(v)][-1])
min, max = (lambda *v: minimum(*v) if v[1:] else amin(*v)), (lambda *v: maximum(*v) if v[1:] else amax(*v))
round = np.round
for text in sys.argv[1:]:
    print(repr(float(eval(text.replace("^", "**")))))
`

func TestAgreesWithNumpy(t *testing.T) {
	random := rand.New(rand.NewPCG(24, 24))
	data := make(columns, len(columnNames))
	for i := range 2*MaxRows + 77 {
		hole := random.NormFloat64()
		if i%5 == 0 || i >= MaxRows && i < 2*MaxRows || i == 2*MaxRows+76 {
			hole = math.NaN()
		}
		for j, x := range []float64{random.NormFloat64(), random.Float64(), hole, 1e9 + random.NormFloat64(), 0} {
			data[j] = append(data[j], x)
		}
	}
	expressions := []string{
		"1-mean(x^4)/(3*mean(x^2)^2)", "mean(-x^2)", "2^3^2", "2^-1", "mean(x^7+y^2.5+x^1+x^0+x^9)", "7/2", "-7%3", "mean(x%-0.3)",
		"mean((x-mean(x))^3)/std(x)^3", "var(x/T-max(x-min(y)))", "mean(x>0)", "sum(x<=y)", "sum(x>=y)+sum(x<y)+sum(x==x)+sum(holes!=holes)",
		"mean(where(x>0,x,y))", "nanmean(where(x>0,x,nan))", "max(1/(x-x))", "var(1/(x-x))", "nansum(x*nan)", "nanmax(x*nan)", "nanstd(x*nan)", "cos(pi)",
	}
	for name := range reductions {
		for _, column := range []string{"x", "holes", "far"} {
			expressions = append(expressions, name+"("+column+")", "nan"+name+"("+column+")")
		}
	}
	for s := range operations {
		if s.name[0] >= 'a' && !slices.Contains([]string{"and", "or", "not", "where"}, s.name) {
			expressions = append(expressions, fmt.Sprintf("nanmean(%s(%s))", s.name, []string{1: "x", 2: "x, y"}[s.args]))
		}
	}

	var text strings.Builder
	for _, column := range data {
		fmt.Fprintln(&text, strings.Trim(fmt.Sprint(column), "[]"))
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "columns"), []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	printed := strings.Fields(testenv.Python(t, dir, numpyValues, expressions...))
	var e Evaluator
	for i, expression := range expressions {
		want, err := strconv.ParseFloat(printed[i], 64)
		got := evaluate(t, &e, data, "a="+expression)
		isSame := got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= 1e-12*max(math.Abs(want), 1)
		if err != nil || !isSame {
			t.Errorf("%s is %v, and in numpy %s", expression, got, printed[i])
		}
	}
}

func TestNames(t *testing.T) {
	data := columns{{1, 2}, {0, 4}, {0, 0}, {0, 0}, {5, 6}}
	for definitions, want := range map[string]float64{
		`a=last(c_msd[4])`:                 6,
		`a=last("c_msd[4]")`:               6,
		"a=last(`c_msd[4]`)":               6,
		`a=model.rate*after("x")`:          17.5,
		`"a=b" = 3; c = "a=b" + 1`:         4,
		`<|x|>=mean(x); b=2*"<|x|>"`:       3,
		`x=x+1; a=sum(x)`:                  5,
		`a=sum(1)`:                         2,
		`a=sum(x>1 && y>1 ? 10 : 1)`:       11,
		`a=sum(not (x>1) or y>9)+ln(2**0)`: 1,
	} {
		if got := evaluate(t, &Evaluator{}, data, strings.Split(definitions, ";")...); got != want {
			t.Errorf("%s gives %v, want %v", definitions, got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for definitions, want := range map[string]string{
		"mean(x)":                        "NAME=EXPR",
		"a=":                             "NAME=EXPR",
		`"a=1`:                           "NAME=EXPR",
		"a=(1":                           "character",
		"a=1;a=2":                        "twice",
		"a=median(x)":                    "no function or operator median",
		"a=sqrt(1,2)":                    "does not take 2",
		"a=mean()":                       "does not take 0",
		"a=after(x)":                     "in quotes",
		`a=after("")`:                    "in quotes",
		"a=[1,2]":                        "no arithmetic",
		"a=1..9":                         "no function or operator ..",
		`a=os.Getenv("HOME")`:            "no function",
		"a=now()":                        "no function",
		"a=" + strings.Repeat("(", 9999): "limit",
	} {
		if _, err := Parse(strings.Split(definitions, ";")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", definitions, err, want)
		}
	}
}

func TestWhatPythonReadsOtherwiseIsRefused(t *testing.T) {
	for text, isRefused := range map[string]bool{
		"x=L//2": true, "x=L/*2*/": true, "x=not a>0": true, "x=not a==b": true,
		`x=after("a // b")/"c/*"`: false, "x=not (a>0) and b": false,
	} {
		if _, err := Parse([]string{text}); (err != nil) != isRefused {
			t.Errorf("%s: got the error %v", text, err)
		}
	}
}
