package test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// noisySweep returns runs over L, T and seed. One column has a small spread around a
// large mean, which a careless sum would lose, and one run has a NaN.
func noisySweep(rowsOf func(seed int) int) map[string]string {
	random := rand.New(rand.NewPCG(17, 17))
	texts := map[string]string{}
	for _, size := range []int{16, 8} {
		for _, temperature := range []string{"2", "2.5"} {
			for seed := 1; seed <= 4; seed++ {
				text := "# time energy offset\n"
				for row := range rowsOf(seed) {
					energy := random.NormFloat64()
					if size == 8 && seed == 3 && row == 1 {
						energy = math.NaN()
					}
					text += fmt.Sprintf("%d.5 %.9f %.6f\n", row, energy, 1e6+random.NormFloat64())
				}
				texts[fmt.Sprintf("run_L%d_T%s_seed%d.dat", size, temperature, seed)] = text
			}
		}
	}
	return texts
}

// numpyTables works out from the text files what table must print, in its four forms,
// and compares that with what pandas reads from the files that table wrote.
const numpyTables = `
import glob, re, warnings
import pandas as pd
warnings.simplefilter("ignore")  # numpy remarks on the standard error of one run
folder, rows = sys.argv[1], slice(*(int(n) if n else None for n in sys.argv[2].split(":")))
names = ["time", "energy", "offset"]

def interleaved(*arrays):
    return list(np.column_stack(arrays).flat)

def averaged(values):
    return [*interleaved(np.mean(values, 0), np.std(values, 0, ddof=1) / np.sqrt(len(values))), len(values)]

def check(form, columns, lines):
    got = pd.read_csv(f"{folder}/{form}.csv", float_precision="round_trip")
    if "name" in got:  # the order of runs is that of the collection
        got = got.sort_values("name", kind="stable", ignore_index=True)
    assert len(lines) > 0
    pd.testing.assert_frame_equal(got, pd.DataFrame(lines, columns=columns), check_exact=form == "rows", rtol=1e-12, atol=2e-9)

every_row, per_run, by_row, by_run = [], [], {}, {}
for name in sorted(glob.glob("*.dat")):
    L, T, seed = re.match(r"run_L(.*)_T(.*)_seed(.*)\.dat", name).groups()
    L, T, seed = int(L), float(T), int(seed)
    whole = np.loadtxt(name)
    data, numbers = whole[rows], range(len(whole))[rows]
    per_run.append([name, L, T, seed, *interleaved(data.mean(0), data.min(0), data.max(0)), len(data)])
    by_run.setdefault((L, T), []).append(data.mean(0))
    for number, row in zip(numbers, data):
        every_row.append([name, L, T, seed, number, *row])
        from_end = (rows.start or 0) < 0
        by_row.setdefault((L, T, number - len(whole) if from_end else number), []).append(row)

keys, with_errors = ["name", "L", "T", "seed"], [n + s for n in names for s in ("", "_sem")]
check("rows", [*keys, "row", *names], every_row)
check("per-run", [*keys, *(n + s for n in names for s in ("", "_min", "_max")), "rows"], per_run)
check("by", ["L", "T", "row", *with_errors, "runs"], [[*key, *averaged(v)] for key, v in sorted(by_row.items())])
check("both", ["L", "T", *with_errors, "runs"], [[*key, *averaged(v)] for key, v in sorted(by_run.items())])
`

func expectTablesOfNumpy(t *testing.T, texts map[string]string, dir, rows string) {
	t.Helper()
	out := t.TempDir()
	for form, flags := range map[string][]string{
		"rows": nil, "per-run": {"--per-run"}, "by": {"--by", "L,T"}, "both": {"--per-run", "--by", "L,T"},
	} {
		args := []string{"table", "collect.h5", "--rows", rows, "-o", filepath.Join(out, form+".csv")}
		if strings.HasPrefix(rows, "-") { // The runs end at different times.
			args = append(args, "--align", "row")
		}
		Run(t, dir, append(args, flags...)...).Expect(t, 0)
	}
	testenv.Python(t, WriteFiles(t, t.TempDir(), texts), numpyTables, out, rows)
}

func TestTableAgreesWithNumpy(t *testing.T) {
	t.Parallel()
	even := noisySweep(func(int) int { return 150 })
	InBothLayouts(t, func(t *testing.T, layout string) {
		expectTablesOfNumpy(t, even, collected(t, even, layout), "2:")
	})
	t.Run("parts", func(t *testing.T) {
		dir := collected(t, even, "--part-size=16K")
		if parts := Glob(t, dir, "collect.*.h5"); len(parts) < 2 {
			t.Fatalf("the parts are %q", parts)
		}
		expectTablesOfNumpy(t, even, dir, ":")
	})
	t.Run("unequal lengths", func(t *testing.T) {
		uneven := noisySweep(func(seed int) int { return 20 + 3*seed })
		dir := collected(t, uneven, "--accept-short")
		for _, rows := range []string{"1:-2:3", "-25::2"} {
			expectTablesOfNumpy(t, uneven, dir, rows)
		}
	})
}

func TestMeansOfIntegersAndOfLongRuns(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"long.dat": strings.Repeat("0.1\n", 500_000), "whole.dat": strings.Repeat("1\n2\n6\n", 11)})
	ExpectText(t, Run(t, dir, "table", "collect.h5", "whole.dat", "--per-run").Expect(t, 0).Stdout,
		"name,c1,c1_min,c1_max,rows\nwhole.dat,3.0,1.0,6.0,33\n")

	// Adding one value after the other would be wrong by 1e-12.
	var mean float64
	_, err := fmt.Sscanf(Run(t, dir, "table", "collect.h5", "long.dat", "--per-run").Stdout, "name,c1,c1_min,c1_max,rows\nlong.dat,%g,", &mean)
	if err != nil || math.Abs(mean-0.1) > 1e-16 {
		t.Errorf("the mean is %v (%v)", mean, err)
	}
}

func TestTableSelectsAsLsDoes(t *testing.T) {
	t.Parallel()
	inEachKind(t, func(t *testing.T, dir string) {
		r := Run(t, dir, "table", "collect.h5", "*_L8_*", "--where", "T<1", "--rows", "1:").Expect(t, 0)
		_, lines, _ := strings.Cut(r.Stdout, "\n")
		ExpectText(t, lines, "o_L8_T0.5.dat,8,0.5,1,2.0,2.5,NaN\no_L8_T0.5.dat,8,0.5,2,3.0,2.75,1.0\n")

		Run(t, dir, "table", "collect.h5", "--rows", "3:", "--per-run").Expect(t, 0, "leaves no row of 4 runs")
		Run(t, dir, "table", "collect.h5", "--where", "L=7").Expect(t, 1, "no table is selected")
		Run(t, dir, "table", "collect.h5", "--by", "size").Expect(t, 1, `no run has a parameter "size"`)
		Run(t, dir, "table", "collect.h5", "--by", "L,L").Expect(t, 2, "different parameters")
		Run(t, dir, "table", "collect.h5", "--rows", "200").Expect(t, 2, "as in Python")
		Run(t, dir, "table", "collect.h5", "-o", "t.xlsx").Expect(t, 2, ".parquet")
		ExpectFiles(t, dir, "collect.h5")
	})
}

func TestTableKeepsTextAsText(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"=1+1.dat": "# model,row\n+sum,-1\n\"a,b\",2\n"})
	ExpectText(t, Run(t, dir, "table", "collect.h5").Expect(t, 0).Stdout,
		"name,row,model,row_2\n'=1+1.dat,0,'+sum,-1\n'=1+1.dat,1,\"a,b\",2\n")
	Run(t, dir, "table", "collect.h5", "--rows", "1:", "-o", "t.tsv").Expect(t, 0)
	ExpectText(t, ContentOf(t, dir, "t.tsv"), "name\trow\tmodel\trow_2\n'=1+1.dat\t1\ta,b\t2\n")
}

func TestUnlikeTablesAreNotMixedUnasked(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{
		"out_L1.dat": "1 2\n3 4\n", "out_L2.dat": "5 6\n7 8\n", "log_L1.dat": "1 2\n3 4\n5 6\n", "summary_L1.dat": "# a b c\n1 2 3\n",
	})
	Run(t, dir, "table", "collect.h5").Expect(t, 1,
		"differ in their columns", "'out_L*.dat': 2 tables of 2 columns", "'summary_L*.dat': 1 table of 3 columns (a, b, c)")
	Run(t, dir, "table", "collect.h5", "--where", "columns=2").Expect(t, 0)
	Run(t, dir, "table", "collect.h5", "--where", "columns=2", "--by", "L").Expect(t, 1, "different kinds", "'log_L*.dat'", "'*'")
	Run(t, dir, "plot", "collect.h5", "-o", "-").Expect(t, 1, "'out_L*.dat'")
	Run(t, dir, "plot", "collect.h5", "out_*", "log_*", "-o", "-").Expect(t, 0)
	ExpectText(t, Run(t, dir, "table", "collect.h5", "out_L*.dat", "--per-run", "--by", "L").Expect(t, 0).Stdout,
		"L,c1,c1_sem,c2,c2_sem,runs\n1,2.0,NaN,3.0,NaN,1\n2,6.0,NaN,7.0,NaN,1\n")
}

func TestTextParameterMakesNoNewKind(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"r_model=a_L1.dat": "1 2\n3 4\n", "r_model=ising_L1.dat": "5 6\n7 8\n"})
	Run(t, dir, "table", "collect.h5", "--by", "model").Expect(t, 0)
	Run(t, dir, "plot", "collect.h5", "-o", "-").Expect(t, 0)
	Run(t, dir, "table", "collect.h5", "--by", "L").Expect(t, 1, "--by model,L")
}

func TestWhereKnowsRowsAndColumns(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"a.dat": "1 2\n3 4\n", "b.dat": "1 2 3\n", "c.dat": "# rows = 2\n1 2\n3 4\n5 6\n"})
	for where, want := range map[string]string{"rows=2": "[a.dat c.dat]", "rows>2": "[]", "columns>=3": "[b.dat]"} {
		names := regexp.MustCompile(`\w\.dat`).FindAllString(Run(t, dir, "ls", "collect.h5", "--where", where).Expect(t, 0).Stdout, -1)
		ExpectText(t, fmt.Sprint(names), want)
	}
}

func TestTableLeavesNoHalfFile(t *testing.T) {
	t.Parallel()
	dir := collected(t, TableSet(0, 3))
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "r+") as f:
    f["output_2.dat"][0, 0] = 7
`)
	WriteFiles(t, dir, map[string]string{"t.csv": "earlier"})
	Run(t, dir, "table", "collect.h5", "-o", "t.csv").Expect(t, 1, "output_2.dat")
	ExpectText(t, ContentOf(t, dir, "t.csv"), "earlier")

	Check(t, os.Symlink("collect.h5", filepath.Join(dir, "link.csv")))
	Run(t, dir, "table", "collect.h5", "-o", "link.csv").Expect(t, 2, "not overwritten")
	ExpectFiles(t, dir, "collect.h5", "link.csv", "t.csv")
}
