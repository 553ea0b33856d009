package test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

const numpyObservables = `
import pandas as pd
got = pd.read_csv(sys.argv[1], float_precision="round_trip")
runs = []
for seed in 1, 2:
    _, m, far = np.loadtxt(f"o_L4_seed{seed}.dat")[5::2].T
    d = m - m.mean()
    runs.append(dict(U=1 - np.mean(m**4) / (3 * np.mean(m**2) ** 2), chi=16 * far.var(), d=d.mean(), skew=np.mean(d**3) / m.std() ** 3,
                     s=m.sum(), span=far.max() - far.min(), ends=m[0] + m[-1]))
for name, values in pd.DataFrame(runs).items():
    np.testing.assert_allclose([got[name][0], got[name + "_sem"][0]], [values.mean(), values.sem()], rtol=1e-9, atol=1e-12, err_msg=name)
`

func TestObservablesOfLongRunsAgreeWithNumpy(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(24, 24))
	texts := map[string]string{}
	for seed := 1; seed <= 2; seed++ {
		var text strings.Builder
		text.WriteString("# t m far\n")
		for row := range 100_000 { // They are stored in three pieces.
			fmt.Fprintf(&text, "%d %.4f %.4f\n", row, random.ExpFloat64(), 1e6+random.NormFloat64())
		}
		texts[fmt.Sprintf("o_L4_seed%d.dat", seed)] = text.String()
	}
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := collected(t, texts, layout, "--keep")
		args := []string{"table", "collect.h5", "--rows", "5::2", "--per-run", "--by", "L", "-o", "t.csv"}
		for definition := range strings.FieldsSeq(`U=1-mean(m^4)/(3*mean(m^2)^2) chi=L^2*var(far) d=m-mean(m) skew=mean(d^3)/std(m)^3
			s=sum(m) span=max(far)-min(far) ends=first(m)+last(m)`) {
			args = append(args, "--compute", definition)
		}
		Run(t, dir, args...).Expect(t, 0)
		testenv.Python(t, dir, numpyObservables, "t.csv")
	})
}

func TestComputedColumnsAndNumbers(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := collected(t, map[string]string{
			"o_T2_s1": "# t m\n0 -1.0\n1 3.0\n", "o_T2_s2": "# t m\n0 5.0\n1 -7.0\n", "o_T4_s1": "# t m\n0 nan\n1 2.0\n",
		}, layout)
		expectColumns(t, dir, "collect.h5 --where T=2 --compute 'd=m-mean(m)' --compute 'top=max(m)'", "d top", "-2.0 3.0; 2.0 3.0; 6.0 5.0; -6.0 5.0")
		expectColumns(t, dir, "collect.h5 --where T=2 --by T --compute 'm=abs(m)'", "m m_sem", "3.0 2.0; 5.0 2.0")
		expectColumns(t, dir, "collect.h5 --per-run --compute 'a=abs(m)' --compute 'x=nanmean(a)/T'", "a_max x", "3.0 1.0; 7.0 3.0; NaN 0.5").
			Expect(t, 0, "the mean of m is NaN in 1 run, such as o_T4_s1")
		expectColumns(t, dir, "collect.h5 --per-run --compute 'end=last(m)' --where 'end>0'", "name end", "o_T2_s1 3.0; o_T4_s1 2.0")
		expectColumns(t, dir, "collect.h5 --per-run --compute 'x=mean(m)' --where 'x<9'", "x", "1.0; -1.0").Expect(t, 0, "leaves out 1 run in which x is NaN")
		expectColumns(t, dir, "collect.h5 --per-run --by beta --compute beta=1/T", "beta runs", "0.25 1; 0.5 2")
		Run(t, dir, "table", "collect.h5", "--by", "T").Expect(t, 0, "the mean of m is NaN in 1 row")

		expectLabels(t, dir, []string{"--compute", "end=last(m)/3", "--color-by", "end"}, "m", "end = -2.333")
		expectLabels(t, dir, []string{"--per-run", "--by", "T", "--compute", "beta=1/T", "--compute", "<m>=nanmean(m)", "-x", "beta"}, "beta", "<m>")
		Run(t, dir, "table", "collect.h5", "--compute", "a=abs(m)", "--where", "a>1").Expect(t, 1, "reduce it")
		Run(t, dir, "table", "collect.h5", "--compute", "a=M").Expect(t, 1, `no column or parameter "M"; the columns are t, m`)
		Run(t, dir, "table", "collect.h5", "--compute", "a=m+").Expect(t, 2, "--compute")
	})
}

func TestIntegersKeepTheirDigits(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"o.dat": "# id x\n9007199254740995 0.5\n9007199254740993 1.5\n"})
	expectColumns(t, dir, "collect.h5 --per-run", "id_min id_max", "9007199254740993 9007199254740995")
	Run(t, dir, "table", "collect.h5", "--per-run", "--rows", "5:", "-o", "t.parquet").Expect(t, 0, "leaves no row")
}

func TestAColumnWithTextInOneFileIsTextInAll(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"o_T1_s1.csv": "id,x\nab12cd,1\nff00aa,2\nc0ffee,3\n"})
	WriteFiles(t, dir, map[string]string{"o_T1_s2.csv": "id,x\n1234e5,3\n001234,4\n120000,5\n"})
	Run(t, dir, "-o", "shard.h5", "o_T1_s2.csv").Expect(t, 0)
	expectColumns(t, dir, "collect.h5 shard.h5", "id", "ab12cd; ff00aa; c0ffee; 1234e5; 001234; 120000")
	expectColumns(t, dir, "collect.h5 shard.h5 --per-run --by T", "x", "3.0").Expect(t, 0, "id has no mean")
}

func TestNamedNumbersAreColumns(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"energy = %d.5\nm = 1\nchi = 2\n", "energy = %d.5\nm = 1\n", "energy = %d,5\nm = 1,0\nchi = 2,5\n", "\ufeffenergy=%d.5 m=1\r\n"} {
		texts := map[string]string{"r_T1_s1.txt": fmt.Sprintf(format, 1), "r_T1_s2.txt": fmt.Sprintf(format, 3)}
		for _, flag := range []string{"--layout=tree", "--layout=stack"} {
			dir := collected(t, texts, flag)
			expectColumns(t, dir, "collect.h5 --per-run --by T", "energy energy_sem m runs", "2.5 1.0 1.0 2")
			Run(t, dir, "extract", "collect.h5").Expect(t, 0)
			ExpectText(t, ContentOf(t, dir, "r_T1_s2.txt"), texts["r_T1_s2.txt"])
		}
	}
	// Read as an ordinary table, as earlier releases did, three such lines are records.
	dir := collected(t, map[string]string{"r.txt": "energy = 1.5\nm = 1\nchi = 2\n"}, "--delimiter=space")
	expectColumns(t, dir, "collect.h5 --per-run", "energy chi", "1.5 2.0")
}

func TestDifferentNamesNeverGiveOneMean(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"a = 1,500\nb = 2,500\nc = 3,500\n", "a = 1 7\nb = 2 8\nc = 3 9\n", "a = 1\nb = 2\nb = 3\na = 4\n"} {
		dir := collected(t, map[string]string{"r.txt": text})
		Run(t, dir, "table", "collect.h5", "--per-run").Expect(t, 1, "r.txt gives values to several names")
		Run(t, dir, "table", "collect.h5", "--per-run", "--compute", `x=after("a")`).Expect(t, 0)
	}
}

// folderRuns returns a collection of two runs with a table, a log and results in several forms.
func folderRuns(t *testing.T, layout string) string {
	texts := map[string]string{}
	for seed := 1; seed <= 2; seed++ {
		texts = Union(texts, Under(fmt.Sprint("runs/T1/seed", seed), map[string]string{
			"out.dat":      fmt.Sprintf("# atoms: %d\n# t e\n0 2.0\n1 6.0\n# wall time 1%[1]d.5 s\n", 2*seed),
			"pw.out":       fmt.Sprintf("Program starts\n total energy = -9.0 Ry\nmore words\n! total energy = -%d.5 Ry\nThe total energy is a sum\n", seed),
			"old.log.gz":   Gzipped(t, fmt.Sprintf("It was written that\nthe answer is 4%d\n", seed)),
			"result.json":  fmt.Sprintf(`{"status": "ok", "test": {"loss": %d.5}, "only%[1]d": 1}`, seed),
			"final.yaml":   fmt.Sprintf("gap: %d.25\nnote: fine\n", seed),
			"history.json": fmt.Sprintf("{\"step\": 1, \"loss\": 9}\n{\"step\": 2, \"loss\": %d}\n", seed),
			"summary.txt":  fmt.Sprintf("E=%d M=0.5\n", seed),
		}))
	}
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "runs", layout).Expect(t, 0)
	return dir
}

func TestResultsInOtherFiles(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := folderRuns(t, layout)
		const means = "collect.h5 --per-run --by T "
		expectColumns(t, dir, means, "e runs", "4.0 2")
		expectColumns(t, dir, means+"result.json", "test.loss test.loss_sem only1", "2.0 0.5 NaN").Expect(t, 0, "only1 is NaN")
		Run(t, dir, "plot", "collect.h5", "--per-run", "-y", "gap", "-o", "-").Expect(t, 1, "for the numbers in final.yaml instead")
		Run(t, dir, "table", "collect.h5", "--compute", `x=e/after("total energy")`).Expect(t, 1, "files are never joined")
		expectColumns(t, dir, means+"final.yaml", "gap", "1.75")
		expectColumns(t, dir, means+"history.json --compute 'x=last(loss)'", "x", "1.5")
		expectColumns(t, dir, means+"summary.txt", "E M", "1.5 0.5")

		expectColumns(t, dir, means+`--compute 'x=mean(e)/after("atoms")' --compute 's=after("wall time")'`, "x s", "1.5 13.5")
		expectColumns(t, dir, means+`--compute 'E=after("total energy")'`, "E E_sem runs", "-2.0 0.5 2")
		expectColumns(t, dir, `collect.h5 'old.log*' --compute 'x=after("answer")' --where 'x>41'`, "seed x", "2 42.0")
		Run(t, dir, "table", "collect.h5", "--compute", `x=after("nothing")`).Expect(t, 1, `after the words "nothing"`)
		expectLabels(t, dir, []string{"pw.out", "--per-run", "-x", "seed", "--compute", `E=after("total energy")`}, "seed", "E")
	})
}

func TestAfterSeesAllOfALog(t *testing.T) {
	t.Parallel()
	const log = "Step Press\n0 -9.0\n10 -7.0\nLoop time of 1.5\nStep Press Vol\n20 1.0 5\n30 3.0 5\nLoop time of 2.5\n"
	dir := collected(t, map[string]string{"log_1": log, "log_2": strings.ReplaceAll(log, "Loop time", "Loop duration")})
	const compute = ` --per-run --compute 's=after("Loop time")'`
	expectColumns(t, dir, "collect.h5"+compute, "name s", "log_1 2.5; log_2 NaN").Expect(t, 0, `no number after "Loop time" in 1 run`)
	expectColumns(t, dir, "collect.h5 log_1/0"+compute, "Press s", "-8.0 2.5")
}
