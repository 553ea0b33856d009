package test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/collecth5/collect-h5/test/harness"
)

// runLine runs a command line that starts with collect-h5.
func runLine(t *testing.T, dir, line string) Result {
	t.Helper()
	return NewProcess(dir, "sh", "-c", `"$0"`+strings.TrimPrefix(line, "collect-h5"), Binary(t)).Finish(t)
}

// expectColumns runs table, and compares some columns of what it prints: lines end with a semicolon.
func expectColumns(t *testing.T, dir, args, columns, want string) Result {
	t.Helper()
	r := runLine(t, dir, "collect-h5 table "+args).Expect(t, 0)
	lines, err := csv.NewReader(strings.NewReader(r.Stdout)).ReadAll()
	Check(t, err)
	var got []string
	for _, line := range lines[1:] {
		var cells []string
		for name := range strings.FieldsSeq(columns) {
			i := slices.Index(lines[0], name)
			if i < 0 {
				t.Fatalf("%s: no %s among %q", args, name, lines[0])
			}
			cells = append(cells, line[i])
		}
		got = append(got, strings.Join(cells, " "))
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("%s: %s are\n%s\nwant\n%s", args, columns, strings.Join(got, "; "), want)
	}
	return r
}

// expectRefusal checks that table prints nothing, and that each command that it offers works.
func expectRefusal(t *testing.T, dir, args string, phrases ...string) {
	t.Helper()
	r := runLine(t, dir, "collect-h5 table "+args).Expect(t, 1, phrases...)
	ExpectText(t, r.Stdout, "")
	offers := regexp.MustCompile(`(?m)^collect-h5:   (collect-h5 .*)`).FindAllStringSubmatch(r.Stderr, -1)
	if len(offers) == 0 {
		t.Errorf("no command is offered:\n%s", r.Stderr)
	}
	for _, offer := range offers {
		runLine(t, dir, offer[1]).Expect(t, 0)
	}
}

// runsCalled returns a small table for each name, all different.
func runsCalled(names string) map[string]string {
	texts := map[string]string{}
	for i, name := range strings.Fields(names) {
		texts[name] = fmt.Sprintf("# t e\n0 %d.5\n1 %[1]d.5\n", i)
	}
	return texts
}

func TestBlocksOfAFileAreOneRun(t *testing.T) {
	t.Parallel()
	logs := map[string]string{}
	for seed, production := range []string{"20 1.0\n30 3.0\n", "20 3.0\n30 5.0\n"} {
		logs[fmt.Sprintf("log_T1_seed%d", seed)] = "Step Press\n0 -9.0\n10 -7.0\nLoop time of 1\nStep Press\n" + production + "Loop time of 2\n"
	}
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := collected(t, logs, layout)
		expectRefusal(t, dir, "collect.h5 --per-run --by T", "one run with 2 tables", "--blocks -1")
		expectColumns(t, dir, "collect.h5 --per-run --by T --blocks -1", "Press Press_sem runs", "3.0 1.0 2").Expect(t, 0, "Averaged over seed, from 2 runs")
		expectColumns(t, dir, "collect.h5 --per-run --by T --blocks :", "Press Press_sem runs", "-2.5 0.5 2").Expect(t, 0, "seed and block")
		expectColumns(t, dir, "collect.h5 --per-run --by block --blocks :", "block Press runs", "0 -8.0 2; 1 3.0 2")
		expectColumns(t, dir, "collect.h5 --per-run --blocks 0:", "name rows", "log_T1_seed0 4; log_T1_seed1 4")
		expectColumns(t, dir, "collect.h5 'log*/1' --per-run", "Press", "2.0; 4.0")
		expectColumns(t, dir, "collect.h5 --where seed=0 --rows :1", "name block Press", "log_T1_seed0 0 -9.0; log_T1_seed0 1 1.0")
		expectRefusal(t, dir, "collect.h5 --by T --blocks :", "Step is 0")
		expectColumns(t, dir, "collect.h5 --by T --blocks : --align row", "Press Press_sem runs", "-3.5 0.5 2; -1.5 0.5 2")
		expectColumns(t, dir, "collect.h5 --by T --blocks : --align Step", "Press runs", "-9.0 2; -7.0 2; 2.0 2; 4.0 2")
		Run(t, dir, "table", "collect.h5", "--blocks", "2").Expect(t, 1, "the last is 1")
		Run(t, dir, "plot", "collect.h5", "--by", "T", "-o", "-").Expect(t, 1, "--blocks -1")
		expectLabels(t, dir, nil, "4 tables of 2 runs:  T = 1")
	})
	logs["log_T1_seed2"] = "Step Press\n0 -9.0\n10 -7.0\n"
	dir := collected(t, logs, "--accept-short")
	Run(t, dir, "table", "collect.h5", "--per-run", "--blocks=-1").Expect(t, 0, "fewer tables in 1 run, such as log_T1_seed2")
	expectColumns(t, dir, "collect.h5 --per-run --by T --blocks 1", "runs", "2").Expect(t, 0, "no table of 1 run")

	dir = collected(t, map[string]string{"all_T1.dat": "1 2\n3 4\n5 6\n7 8\n"}, "--split-rows=2")
	expectColumns(t, dir, "collect.h5 --per-run --by T", "c2 runs", "5.0 2")
}

func TestCopiesCountOnce(t *testing.T) {
	t.Parallel()
	texts := runsCalled("o_T1_seed1.dat o_T1_seed2.dat")
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), Union(texts, Under("again", texts)))
		for _, name := range FilesIn(t, dir) {
			Check(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Unix(1e9, 0)))
		}
		Run(t, dir, append([]string{layout}, FilesIn(t, dir)...)...).Expect(t, 0)
		Run(t, dir, "merge", "--keep", "-o", "merged.h5", "collect.h5").Expect(t, 0)
		for _, files := range []string{"collect.h5", "collect.h5 ./collect.h5 merged.h5"} {
			expectColumns(t, dir, files+" --per-run --by T", "e e_sem runs", "1.0 0.5 2").Expect(t, 0, "did not count again")
		}
	})
	expectColumns(t, collectedByRecipe(t, texts), "collect.h5 ./collect.h5 --per-run --by T", "runs", "2")
}

func TestOnlyReplicasAreAveraged(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ names, refused, over string }{
		{names: "o_T1_L8_seed1 o_T1_L8_seed2 o_T1_L16_seed1 o_T1_L16_seed2", refused: "--by L,T\n", over: "L,seed"},
		{names: "o_T1_L8_seed1 o_T1_L8_seed2 o_T1_L16_seed3 o_T1_L16_seed4", refused: "--by L,T\n", over: "L"},
		{names: "algo=a/o_T1_seed1 algo=a/o_T1_seed2 algo=b/o_T1_seed1", refused: "--by algo,T\n", over: "seed,algo"},
		{names: "algo=a/o_T1 algo=b/o_T1", refused: "only the text of algo", over: "algo"},
		{names: "base/o_T1 new/o_T1", refused: "only the text of name", over: "name"},
		{names: "base/o_T1_seed1 base/o_T1_seed2 new/o_T1_seed1 new/o_T1_seed2", refused: "seed and name", over: "name"},
		{names: "base/o_T1_seed1 base/o_T1_seed2 new/o_T1_seed3", refused: "differ in name", over: "name"},
		{names: "base_T1 new_T1", refused: "different kinds", over: "name averages over them all"},
		{names: "runs/T1/seed1/o runs/T1/seed2/o runs/T2/seed1/o"},
		{names: "first/o_T1_seed1 second/o_T1_seed2"},
		{names: "0/o_T1 1/o_T1 2/o_T1"},
	} {
		t.Run(c.names, func(t *testing.T) {
			t.Parallel()
			dir := collected(t, runsCalled(c.names))
			if c.refused == "" {
				Run(t, dir, "table", "collect.h5", "--by", "T").Expect(t, 0, "Averaged over")
				return
			}
			expectRefusal(t, dir, "collect.h5 --per-run --by T", c.refused, "--over "+c.over+"\n")
		})
	}
}

func TestOverCoversOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	dir := collected(t, runsCalled("o_T1_L8_seed1 o_T1_L8_seed2 o_T1_L16_seed1 o_T1_L16_seed2"), "--layout=stack")
	expectRefusal(t, dir, "collect.h5 --by T --over seed", "differ in L,", "--over L,seed")
	Run(t, dir, "table", "collect.h5", "--by", "T", "--over", "size").Expect(t, 1, `no run has a parameter "size"`)
	Run(t, dir, "plot", "collect.h5", "--by", "T", "-o", "-").Expect(t, 1, "--over L,seed")
	expectLabels(t, dir, []string{"--by", "T", "--over", "L,seed", "--title", ""}, "averaged over L and seed")
	if strings.Contains(ContentOf(t, dir, "f.svg"), "standard error") {
		t.Error("the title is still there")
	}
}

func TestHeadersAndBundlesCauseNoRefusal(t *testing.T) {
	t.Parallel()
	texts := runsCalled("o_T1_seed1.dat o_T1_seed2.dat o_T1_seed3.dat")
	for i, name := range NamesOf(texts) {
		texts[name] = fmt.Sprintf("# host = node%c\n# day = %d\n%s", 'a'+i/2, i/2, texts[name])
	}
	expectColumns(t, collected(t, texts), "collect.h5 --per-run --by T", "runs", "3").Expect(t, 0, "over seed, host and day")

	for _, second := range []string{"o_T1_3.dat o_T1_4.dat", "o_T1_2.dat o_T1_1.dat"} {
		bundles := map[string]string{"node1.tar": GnuBundle(t, runsCalled("o_T1_1.dat o_T1_2.dat")), "node2.tar": GnuBundle(t, runsCalled(second))}
		expectColumns(t, collected(t, bundles, "--from-tars"), "collect.h5 --per-run --by T", "runs", "4")
	}
	bundles := map[string]string{
		"node1.tar": GnuBundle(t, runsCalled("o_T1_L8_seed1.dat o_T1_L16_seed2.dat")), "node2.tar": GnuBundle(t, runsCalled("o_T1_L8_seed3.dat")),
	}
	expectRefusal(t, collected(t, bundles, "--from-tars"), "collect.h5 --by T", "--over L\n")
}

func TestRowsAreMatchedByTheirSteps(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := collected(t, map[string]string{"o_T1_s1": "# step e\n0 1\n10 2\n", "o_T1_s2": "# step e\n0 3\n100 4\n"}, layout)
		expectRefusal(t, dir, "collect.h5 --by T", "in row 1, step is 10 in o_T1_s1 and 100 in o_T1_s2", "--align step")
		expectColumns(t, dir, "collect.h5 --by T --align step", "step e runs", "0 2.0 2; 10 2.0 1; 100 4.0 1")
		expectColumns(t, dir, "collect.h5 --by T --align row", "row step e", "0 0.0 2.0; 1 55.0 3.0")
		expectLabels(t, dir, []string{"--by", "T", "--align", "step"}, "step", "e", "100")

		dir = collected(t, map[string]string{"o_T1_s1": "# step e\n0 1\n1 2\n2 3\n3 4\n", "o_T1_s2": "# step e\n0 1\n1 90\n1 4\n2 7\n"}, layout)
		expectRefusal(t, dir, "collect.h5 --by T")
		expectColumns(t, dir, "collect.h5 --by T --align step", "e", "1.0; 3.0; 5.0; 4.0").Expect(t, 0, "only the later rows count")
		expectColumns(t, dir, "collect.h5 --per-run", "e", "2.5; 25.5").Expect(t, 0, "step goes back and repeats in 1 run, such as o_T1_s2")
		expectColumns(t, dir, "collect.h5 --per-run --align 1 --compute 'v=max(e)'", "e v rows", "2.5 4.0 4; 4.0 7.0 3")
	})
	dir := collected(t, map[string]string{"o_T1_s1": "1\n2\n3\n", "o_T1_s2": "5\n2\n7\n"})
	expectColumns(t, dir, "collect.h5 --by T", "c1", "3.0; 2.0; 5.0")
}

func TestColumnsInAnotherOrderAreTheSame(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := collected(t, map[string]string{"o_T1_s1": "# t e\n0 70\n1 80\n", "o_T1_s2": "# e t\n72 0\n82 1\n"}, layout)
		expectColumns(t, dir, "collect.h5", "t e", "0 70; 1 80; 0 72; 1 82")
		expectColumns(t, dir, "collect.h5 --by T", "t e", "0.0 71.0; 1.0 81.0")
		expectColumns(t, dir, "collect.h5 --per-run --compute 'x=last(e)'", "e e_min x", "75.0 70 80.0; 77.0 72 82.0")
		expectLabels(t, dir, nil, "t", "e", "0.6", "76")
	})
}

func TestEachHintPicksAllOfItsKind(t *testing.T) {
	t.Parallel()
	dir := collected(t, Union(runsCalled("x/a/o_1 x/b/o_2 y/a/o_7"), map[string]string{
		"x/a/o_3": "# t m\n0 1\n1 2\n", "x/b/o_4": "# t m\n0 1\n1 3\n", "x/b/o_5": "0 1\n1 4\n", "x/b/o_5_extra": "0 1\n1 5\n",
	}))
	for _, names := range []string{"", "x"} {
		r := runLine(t, dir, "collect-h5 table collect.h5 "+names).Expect(t, 1)
		hints := regexp.MustCompile(`(?m)^collect-h5:   (.*): (\d+) tables? of`).FindAllStringSubmatch(r.Stderr, -1)
		ExpectSame(t, len(hints), 4)
		expectRefusal(t, dir, "collect.h5 --per-run "+names)
		for _, hint := range hints {
			picked := runLine(t, dir, "collect-h5 table collect.h5 --per-run "+hint[1]).Expect(t, 0).Stdout
			ExpectText(t, fmt.Sprint(strings.Count(picked, "\n")-1), hint[2])
		}
	}
}

func TestAnOfferPassesTheRefusalsThatFollow(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for i, name := range strings.Fields("L8_T1_seed1 L8_T1_seed2 L16_T1_seed1 L16_T1_seed2") {
		texts["log_"+name] = fmt.Sprintf("Step Press\n0 -9.0\n10 -7.0\nLoop time of 1\nStep Press\n20 1.0\n3%d 3.0\nLoop time of 2\n", i)
		texts["rdf_"+name] = "# r g\n0.5 1.0\n1.5 2.0\n"
	}
	dir := collected(t, texts)
	expectRefusal(t, dir, "collect.h5 'log*' --by=T", "--by=L,T --blocks -1 --align Step\n", "--by=L,T --blocks : --align Step\n")
	expectRefusal(t, dir, "collect.h5 --by T", "to take the 8 tables", "to group by L too")
	expectRefusal(t, dir, "collect.h5 --per-run --compute 'x=max(g)'", "to take the 4 tables of 2 columns (r, g):")
	Run(t, dir, "plot", "collect.h5", "--by", "T", "-y", "g", "-o", "-").Expect(t, 1, "--by L,T -y g -o - 'rdf_L*_T*_seed*'\n")
}

func TestHeadersThatRepeatAConfigurationExcuseNothing(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for run := range 4 {
		texts[fmt.Sprintf("r%d/config.json", run)] = fmt.Sprintf(`{"L": %d, "T": 1}`, 8+run/2)
		texts[fmt.Sprintf("r%d/out.dat", run)] = fmt.Sprintf("# L = %d\n# host = node%c\n# t e\n0 1.5\n1 2.5\n", 8+run/2, 'a'+run%2)
	}
	for _, how := range []string{"--all r?", "--config config.json r?/out.dat"} {
		dir := WriteFiles(t, t.TempDir(), texts)
		runLine(t, dir, "collect-h5 "+how).Expect(t, 0)
		expectRefusal(t, dir, "collect.h5 --per-run --by T", "they differ in L,")
		expectColumns(t, dir, "collect.h5 --per-run --by L", "runs", "2; 2")
	}
}

func TestARestartWithANewHeaderGetsAWarning(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"log": "Step E\n0 1.0\n10 2.0\n20 90.0\nLoop time of 1\nStep E\n20 3.0\n30 6.0\nLoop time of 2\n"})
	expectColumns(t, dir, "collect.h5 --per-run --blocks :", "rows", "5").Expect(t, 0, "Step goes back and repeats")
	expectColumns(t, dir, "collect.h5 --per-run --blocks : --align Step", "E rows", "3.0 4")
}
