//go:build deploy

package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// A workflowTool has rules that take the collection for their target, which is the mistake.
type workflowTool struct {
	language, file string // of its rules
	command        []string
	ruleFor        func(command string) string
}

var workflowTools = []workflowTool{
	{"make", "Makefile", []string{"make"}, func(command string) string {
		return ".DELETE_ON_ERROR:\ncollect.h5:\n\t" + command + "\n"
	}},
	{"snakemake", "Snakefile", []string{"snakemake", "--cores", "1"}, func(command string) string {
		return "rule collect:\n    output: \"collect.h5\"\n    shell: \"" + command + "\"\n"
	}},
}

func (w workflowTool) run(t *testing.T, dir, rules string) Result {
	WriteFiles(t, dir, map[string]string{w.file: rules})
	return NewProcess(dir, testenv.Tool(t, w.command[0]), w.command[1:]...).With("PATH="+examplePath(), "XDG_CACHE_HOME="+t.TempDir()).Finish(t)
}

func forEachWorkflowTool(t *testing.T, test func(*testing.T, workflowTool)) {
	t.Parallel()
	for _, w := range workflowTools {
		t.Run(w.language, func(t *testing.T) {
			t.Parallel()
			test(t, w)
		})
	}
}

func TestWorkflowThatRemovesItsTargetLosesNothing(t *testing.T) {
	forEachWorkflowTool(t, func(t *testing.T, w workflowTool) {
		dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 3), map[string]string{"output_3.dat": "1 2\n3 4\n5\n"}))
		r := w.run(t, dir, w.ruleFor("collect-h5 output_*.dat"))
		if r.Code == 0 || !strings.Contains(r.Stderr, "Collected 3 tables") || !strings.Contains(r.Stderr, "--delete") {
			t.Errorf("exit code %d\n%s", r.Code, r.Stderr)
		}
		ExpectSame(t, len(Glob(t, dir, "collect.h5")), 0)
		ExpectSame(t, len(Glob(t, dir, "output_*.dat")), 4)
	})
}

func TestWorkflowKeepsTheSourcesOfPackAndMerge(t *testing.T) {
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	Run(t, dir, "-o", "part.h5", "output_0.dat").Expect(t, 0)
	w := workflowTools[0]
	w.run(t, dir, w.ruleFor("collect-h5 merge -o $@ part.h5\n\tcollect-h5 pack -o all.tar output_1.dat\n\tfalse")).Expect(t, 2, "Deleting file 'collect.h5'")
	ExpectFiles(t, dir, "Makefile", "all.tar", "output_1.dat", "part.h5")
}

func TestWorkflowRulesOfTheManual(t *testing.T) {
	forEachWorkflowTool(t, func(t *testing.T, w workflowTool) {
		_, rest, _ := strings.Cut(ContentOf(t, Root, "docs/workflows.md"), "```"+w.language+"\n")
		rules, _, _ := strings.Cut(rest, "```")
		dir := t.TempDir()
		Check(t, os.CopyFS(dir, os.DirFS(inRepository("examples/sweep"))))

		w.run(t, dir, rules).Expect(t, 0, "Deleted 3 sources")
		Check(t, os.Remove(filepath.Join(dir, "out.sh"))) // Now a run that is repeated would fail.
		w.run(t, dir, rules).Expect(t, 0)
		ExpectSame(t, Glob(t, dir, "output_*"), nil)
		ExpectSame(t, len(StoredIn(t, dir, "collect.h5")), 3)
	})
}

// testSubmittedFromMake is for a job that inherits MAKELEVEL, and is no part of the recipe.
func testSubmittedFromMake(s *sweep) {
	s.placeResults()
	WriteFiles(s, s.dir, map[string]string{"Makefile": "all:\n\tsbatch --wait collect.batch\n"})
	s.run("make")
	s.checkExample("slurm ")
}
