package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// series returns the files that format names, for the numbers from first up to, but without, end.
func series(format string, first, end int, text func(i int) string) map[string]string {
	texts := map[string]string{}
	for i := first; i < end; i++ {
		texts[fmt.Sprintf(format, i)] = text(i)
	}
	return texts
}

func ofRows(rows int) func(int) string { return func(i int) string { return TableText(i, rows) } }

// expectLeft ends the test unless dir holds these sources, and besides them only the collection.
func expectLeft(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	var left []string
	for _, name := range FilesIn(t, dir) {
		if !Matches("collect*.h5", name) {
			left = append(left, name)
		}
	}
	ExpectSame(t, left, NamesOf(want))
}

func TestASourceThatIsOpenForWritingStays(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"*.dat"}, {"pack", "-o", "n.tgz", "*.dat"}} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
		writer, err := os.OpenFile(filepath.Join(dir, "output_1.dat"), os.O_WRONLY|os.O_APPEND, 0)
		Check(t, err)
		out := Run(t, dir, append(command, "--json")...).Expect(t, 3, "output_1.dat: a program has it open for writing").Outcome(t)
		Check(t, writer.Close())
		ExpectSame(t, [2]int{out.Collected, out.Deleted}, [2]int{2, 2})
		ExpectFiles(t, dir, out.Output, "output_1.dat")
	}
}

func TestLengthsAreJudgedForEachKind(t *testing.T) {
	t.Parallel()
	crashed := func(i int) string { return TableText(i, 2+i%25) }
	for name, c := range map[string]struct{ whole, short map[string]string }{
		"beside summaries": {
			Union(series("summary_%d.dat", 0, 20, ofRows(2)), series("output_%d.dat", 1, 20, ofRows(30))),
			series("output_%d.dat", 0, 1, ofRows(9)),
		},
		"many crashes": {series("output_%d.dat", 25, 236, ofRows(30)), series("output_%d.dat", 0, 25, crashed)},
		"rows that grow with L": {
			Union(series("output_8_%d.dat", 1, 5, ofRows(8)), series("output_16_%d.dat", 0, 4, ofRows(16)), series("output_32_%d.dat", 0, 12, ofRows(32))),
			series("output_8_%d.dat", 0, 1, ofRows(3)),
		},
	} {
		for _, flags := range []string{"-j2", "--part-size=8k"} {
			t.Run(name+flags, func(t *testing.T) {
				t.Parallel()
				dir := WriteFiles(t, t.TempDir(), Union(c.whole, c.short))
				out := Run(t, dir, flags, "--json", "*.dat").Expect(t, 3, "its run may be unfinished").Outcome(t)
				ExpectSame(t, len(out.Warnings), 0)
				expectLeft(t, dir, c.short)
				ExpectStored(t, dir, c.whole)
			})
		}
	}
}

func TestStubsDoNotReplaceWholeTables(t *testing.T) {
	t.Parallel()
	whole := series("output_%d.dat", 0, 20, ofRows(40))
	stubs := series("output_%d.dat", 0, 20, func(i int) string { return TableText(i, 6+i) })
	dir := WriteFiles(t, t.TempDir(), whole)
	Run(t, dir, "*.dat").Expect(t, 0)
	Run(t, WriteFiles(t, dir, stubs), "--replace", "*.dat").Expect(t, 1, "its run may be unfinished", "every input was refused")
	expectLeft(t, dir, stubs)
	ExpectStored(t, dir, whole)
	Run(t, dir, "--replace", "--accept-short", "*.dat").Expect(t, 0)
	ExpectStored(t, dir, stubs)
}

func TestTheFooterTellsWhichRunsAreFinished(t *testing.T) {
	t.Parallel()
	done := func(rows int) func(int) string {
		return func(i int) string { return TableText(i, rows) + "# converged\n" }
	}
	killed := series("output_%d.dat", 0, 2, ofRows(30))
	finished := Union(series("output_%d.dat", 2, 3, done(7)), series("output_%d.dat", 3, 20, done(30)), series("summary_%d.dat", 0, 4, ofRows(2)))
	for _, flags := range []string{"-j2", "--part-size=1"} {
		dir := WriteFiles(t, t.TempDir(), Union(killed, finished))
		Run(t, dir, flags, "--finished=Converged!", "*.dat").Expect(t, 1, `no table has "Converged!" in its footer`)
		ExpectFiles(t, dir, NamesOf(Union(killed, finished))...)

		out := Run(t, dir, flags, "--json", "--finished=converged", "*.dat").Expect(t, 3, `output_0.dat: its footer lacks "converged"`).Outcome(t)
		ExpectSame(t, [2]int{out.Collected, len(out.Warnings)}, [2]int{len(finished), 0})
		expectLeft(t, dir, killed)

		// The stored tables show that this kind has the mark.
		Run(t, dir, flags, "--finished=converged", "*.dat").Expect(t, 1, `its footer lacks "converged"`)
		expectLeft(t, dir, killed)
	}
}

func TestASummaryDoesNotHideAMissingOutput(t *testing.T) {
	t.Parallel()
	list := map[string]string{"list": "0\n1\n2\n3\n"}
	dir := WriteFiles(t, t.TempDir(), Union(list, series("summary_%d.dat", 0, 4, ofRows(2)), series("output_%d.dat", 0, 3, ofRows(9))))
	result := Run(t, dir, "--params=list", "--json", "*.dat").Expect(t, 0, "no result for 1 row", "output_#.dat")
	ExpectSame(t, result.Outcome(t).Missing[0].Text, "3")
	if !strings.Contains(result.Stdout, `"lacks":["output_#.dat"]`) {
		t.Errorf("the JSON does not say what is lacking: %s", result.Stdout)
	}
}
