package params

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// learnt returns rules that have seen the paths.
func learnt(t testing.TB, pattern, list string, paths ...string) *Rules {
	r := rules(t, pattern, list)
	for _, path := range paths {
		r.Learn(path)
	}
	return r
}

// TestNamesAsFilesAndFolders reads the first of each group of names, beside the others.
func TestNamesAsFilesAndFolders(t *testing.T) {
	for names, want := range map[string]string{
		"iv_B0.1T":          "B=0.1f",
		"dos_T273.15K":      "T=273.15f",
		"md_T300K_h-0p5":    "T=300 h=-0.5f",
		"P500MPa P1GPa":     `P="500MPa"`,
		"P500MPa P600MPa":   "P=500",
		"T2 T1.5":           "T=2f",
		"o_2_1 o_1.5_1":     "p1=2f p2=1",
		"L16T2.0":           "L=16 T=2f",
		"T300KP1bar":        "T=300 P=1",
		"x_max1_y_max2":     "x_max=1 y_max=2",
		"batch_L8_T=1":      "L=8 T=1",
		"a=1,b=2,~c":        "a=1 b=2",
		"L16p0.5":           "L=16 p=0.5f",
		"n10m20":            "",
		"n10m20 n10m30":     "n=10 m=20",
		"x7k2m9q1 y3j8w2z5": "",
		"sim-L16-dt1e-3":    "L=16 dt=0.001f",
		"sim.L16.T0.5":      "L=16 T=0.5f",
		"T1,L2":             "T=1 L=2",
		"T0,5":              "",
		"header300K":        "param_header=300",

		"ising2d_N10k_L8x8_3fa85f":             "",
		"o_1234e8 o_9f3cab":                    "",
		"abc123 9f3cab":                        "",
		"a10000 a20000":                        "a=10000",
		"550e8400-e29b-41d4-a716-446655440000": "",

		"lr-0.01_bs-32":   "",
		"Re-100 Re-200":   "",
		"h-1":             "",
		"h-1 h1":          "h=-1",
		"a_h-1 b_h1":      "",
		"h-1 h--1":        "h=1",
		"h--1":            "h=-1",
		"L8_J-1":          "L=8 J=-1",
		"L8_run-1_x-01":   "L=8",
		"resnet50_lr-0.1": "resnet=50",
		"L-16-T-0.5":      "",
		"sim-L16-h-0.5":   "L=16",

		"L8_42": "L=8 p1=42",

		"layers=[32,64],lr=0.1":         `layers="[32,64]" lr=0.1f`,
		"l=[a_1,b]_lr=0.1":              `l="[a_1,b]" lr=0.1f`,
		"+k=3,++opt.lr=0.1":             "k=3 opt.lr=0.1f",
		"a=1,2,b=3":                     `a="1,2" b=3`,
		"alpha~0.1_beta~x":              `alpha=0.1f beta="x"`,
		"n=1_mode=fast_a":               `n=1 mode="fast_a"`,
		"x_max=1_y_max=2":               "x_max=1 y_max=2",
		"o_x_step=1_y_step=2":           "x_step=1 y_step=2",
		"a=1_time_step=4_T0p5":          "a=1 time_step=4 T=0.5f",
		"out_n_steps=40_m=xy_big_L=8":   `n_steps=40 m="xy_big" L=8`,
		"m=fast_grid_step=4":            "",
		"m=fast_a_n=4 m=slow_n=4":       `m="fast_a" n=4`,
		"L8_T=0.5_seed1":                "L=8 T=0.5f seed=1",
		"l1_ratio=0.5":                  "l1_ratio=0.5f",
		"s1_ratio=0.5 s2_ratio=0.5":     "s=1 ratio=0.5f",
		"sim-L=16-m=xy":                 `L=16 m="xy"`,
		"commit=1234e8 commit=9f3cab":   `commit="1234e8"`,
		"L=8 L=inf":                     "L=8",
		"epoch=3-val_loss=0.25":         "epoch=3 val_loss=0.25f",
		"L=8&T=1e+3+h=2":                "L=8 T=1000f h=2",
		"db=my_sql,+db@backup=on":       `db="my_sql" backup="on"`,
		"day=2022-06-03":                `day="2022-06-03"`,
		"m=a_2022-06-03_10-15-42_seed1": `m="a" seed=1`,

		"fit_4ab_0_lr=0.3,m=0.9_2022-06-03_10-15-42":                 "lr=0.3f m=0.9f",
		"fit_ab123_00007_7_batch_size=8,opt=sgd_2022-06-03_10-15-42": `batch_size=8 opt="sgd"`,
	} {
		for _, ending := range []string{".dat", "/out.dat"} {
			paths := strings.Fields(strings.ReplaceAll(names+" ", " ", ending+" "))
			first := paths[0]
			check(t, learnt(t, "", "", paths...), first, "", want)
			slices.Reverse(paths)
			check(t, learnt(t, "", "", paths...), first, "", want)
		}
	}
}

func TestFolders(t *testing.T) {
	for path, want := range map[string]string{
		"T0.8_rho0.5/seed1/thermo.dat": "seed=1 T=0.8f rho=0.5f",
		"T_0.8/rho_0.5/thermo.dat":     "rho=0.5f T=0.8f",
		"T1/T2/o.dat":                  "T=2 ! T is 2 in a folder but 1 in a folder; 2 is stored",
		"T1,L2.tar.xz/o.dat":           "T=1 L=2",
		"6/run_7_8/o_42.dat":           "p1=42 p2=6 p3=7 p4=8",
		"T/1.5/seed/2/o.dat":           "seed=2 T=1.5f p1=1.5f p2=2",
		"runs/2/o.dat":                 "p1=2",
		"data=sets/a,lr=0.1/o.dat":     `data="sets/a" lr=0.1f`,
		"d=a/b/c,e=f/g,h=1/o.dat":      `d="a/b/c" e="f/g" h=1`,
		"d=a/b=1,c=2/o.dat":            `b=1 c=2 d="a"`,
		"time_step=1,model=res_2/o":    `time_step=1 model="res_2"`,
		"lr=1,model/opt=adam/o.dat":    `lr=1 opt="adam"`,
		"drop_rate=0.1_lr=0.3/o.dat":   "drop_rate=0.1f lr=0.3f",
		"E_cut=400_T_c=4/o.dat":        "E_cut=400 T_c=4",
		"run_temp=1_h=2/o.dat":         "temp=1 h=2",
		"ising_beta=1_h=2/o.dat":       "beta=1 h=2",
		"2024-01-02/10-15-42/o.dat":    "",
		"beta_0.44_L_16.dat":           "beta=0.44f p1=0.44f L=16 p2=16",
		"out_T_0p5_n_steps_40.dat":     "T=0.5f n_steps=40 p1=40",
		"out_model=xy_L8_42.dat":       `model="xy" L=8 p1=42`,
		"J1_1.0_J2_0.5.dat":            "J1=1f p1=1f J2=0.5f p2=0.5f",
		"J1_1.0_J2_0.5/o.dat":          "J1=1f J2=0.5f p1=1f p2=0.5f",
		"T=0.5.sorted.dat":             "T=0.5f",
	} {
		check(t, learnt(t, "", "", path), path, "", want)
	}
}

func TestThePatternsForAnUnclearNameGiveEachReading(t *testing.T) {
	for path, want := range map[string][2]string{
		"a/lr-0.01_bs-32/o_3.dat":  {"lr=0.01f bs=32 p1=3", "lr=-0.01f bs=-32 p1=3"},
		"Re-100/T1/h-0p5K_7.dat":   {"Re=100 T=1 h=0.5f p1=7", "Re=-100 T=1 h=-0.5f p1=7"},
		"m=fast_grid_step=4.dat":   {`m="fast_grid" step=4`, `m="fast" grid_step=4`},
		"o_9f3cab_{x}_h-1.dat.gz":  {"h=1", "h=-1"},
		"gromacs-2021/L8_J-1.dat":  {},
		"slurm-12/a=1_mode=fast_a": {},
	} {
		unclear, found := learnt(t, "", "", path).findUnclear(path)
		if found != (want[0] != "") {
			t.Errorf("%s is unclear: %v", path, found)
		}
		for i := 0; found && i < 2; i++ {
			check(t, rules(t, unclear.Readings[i].Pattern, ""), path, "", want[i])
		}
	}
}

// A convention is a way in which scripts and tools write parameters into paths.
type convention struct {
	between, separator string // between key and value, and between parameters
	takesText          bool
	mayBeUnclear       bool
}

func TestPrintedParametersReadBackOrAreAbsent(t *testing.T) {
	conventions := []convention{
		{"", "_", false, true}, {"", "", false, true}, {"", "-", false, true}, {"", "/", false, true},
		{"_", "_", false, false}, {"_", "/", false, false}, {"-", "_", false, true}, {"-", "-", false, true}, {"/", "/", false, false},
		{"=", "_", true, true}, {"=", ",", true, false}, {"=", "/", true, false}, {"~", "/", true, false}, {"~", "_", true, true},
	}
	keys := []string{"L", "T", "h", "J", "beta", "seed", "lr", "Re", "mu", "rho", "dt", "N"}
	longKeys := []string{"n_steps", "x_max", "batch_size", "J1", "opt.lr"}
	texts := []string{"xy", "fast", "fast_a", "adam", "9f3cab", "1234e8", "[32,64]", "resnet50", "v1.2"}
	random := rand.New(rand.NewPCG(23, 1))
	values := []func() any{
		func() any { return int64(random.IntN(200)) },
		func() any { return int64(random.IntN(7) - 3) },
		func() any { return float64(random.IntN(40)) / 4 },
		func() any { return float64(random.IntN(2000)-1000) / 1000 },
		func() any { return float64(1+random.IntN(9)) / 1e6 },
		func() any { return texts[random.IntN(len(texts))] },
	}

	printed, read := 0, 0
	for round := range 3000 {
		c := conventions[round%len(conventions)]
		pool, makers := slices.Clone(keys), values[:len(values)-1]
		if c.takesText {
			pool, makers = append(pool, longKeys...), values
		}
		random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
		runs := make([][]attr.Attr, 2+random.IntN(5))
		for _, key := range pool[:2+random.IntN(3)] {
			maker := makers[random.IntN(len(makers))]
			for i := range runs {
				runs[i] = append(runs[i], attr.Attr{Name: key, Value: maker()})
			}
			if _, isText := runs[0][len(runs[0])-1].Value.(string); isText {
				runs[0][len(runs[0])-1].Value = "9f3cab" // Nothing else would tell that 1234e8 is a text.
			}
		}
		ending := []string{".dat", "/out.dat"}[random.IntN(2)]
		if c.separator == "/" {
			ending = "/out.dat"
		}

		var paths []string
		for _, run := range runs {
			var pieces []string
			for _, p := range run {
				pieces = append(pieces, p.Name+c.between+attr.Format(p.Value))
			}
			paths = append(paths, strings.Join(pieces, c.separator)+ending)
		}
		r := learnt(t, "", "", paths...)
		types := map[string]string{}
		for i, path := range paths {
			got, _, _ := r.For(path, "")
			got = slices.DeleteFunc(got, func(p attr.Attr) bool { return isPositional(p.Name) })
			printed += len(runs[i])
			read += len(got)
			for _, p := range got {
				valueType := fmt.Sprintf("%T", p.Value)
				if !attr.Equal(attr.Get(runs[i], p.Name), p.Value) || types[p.Name] != "" && types[p.Name] != valueType {
					t.Errorf("%s among %q gives %s", path, paths, show(got))
				}
				types[p.Name] = valueType
			}
			if !c.mayBeUnclear && len(got) != len(runs[i]) {
				t.Errorf("%s gives only %s", path, show(got))
			}
		}
	}
	if 4*read < 3*printed {
		t.Errorf("only %d of %d parameters were read", read, printed)
	}
}

func TestNamesThatArePassedOverShowNothingNew(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 2))
	pieces := []string{"_", "_", "-", ".", "e", "a", "L", "p", "=", "/", "_L#", "#", "#", "##", "#####"}
	digit := func(c rune) rune {
		if c == '#' {
			return '0' + random.Int32N(4)
		}
		return c
	}
	for range 3000 {
		shape := ""
		for range 1 + random.IntN(7) {
			shape += pieces[random.IntN(len(pieces))]
		}
		paths := []string{strings.Map(digit, shape), strings.Map(digit, shape), strings.Map(digit, shape)}
		plain := rules(t, "", "")
		for _, path := range paths {
			plain.Learn(path)
			plain.reading.latestSureDir, plain.reading.latestSureFile = "", ""
		}
		fast := learnt(t, "", "", paths...)
		for _, path := range paths {
			want, _, _ := plain.For(path, "")
			if got, _, _ := fast.For(path, ""); show(got) != show(want) {
				t.Errorf("%s among %q gives %s, want %s", path, paths, show(got), show(want))
			}
		}
	}
}

func TestAnyNameGivesUsableParameters(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 3))
	pieces := strings.Fields("_ _ _ - - . , = = ~ + / [ ] ; a L e p x max n K 1 0 25 9f3cab _2022-06-03 é J1_ .gz")
	for range 5000 {
		path := ""
		for range 1 + random.IntN(12) {
			path += pieces[random.IntN(len(pieces))]
		}
		r := learnt(t, "", []string{"", "L a\n1 25\n0 1\n"}[random.IntN(2)], path)
		found := r.ForOther(path)
		if len(namesOf(found)) != len(found) || slices.ContainsFunc(found, func(p attr.Attr) bool { return checkName(p.Name) != nil }) {
			t.Errorf("%s gives %s", path, show(found))
		}
		r.findUnclear(path)
		if again := r.Reread(Stored{Path: path, Params: found}, ByHand{}, true); show(again) != show(found) {
			t.Errorf("%s gives %s, and then %s", path, show(found), show(again))
		}
	}
}

func BenchmarkLearn(b *testing.B) {
	r := rules(b, "", "")
	paths := make([]string, 1000)
	for i := range paths {
		paths[i] = "sweep/output_6_" + strconv.Itoa(10064217+i) + ".dat"
	}
	for i := 0; b.Loop(); i++ {
		r.Learn(paths[i%len(paths)])
	}
}
