package test

import (
	"path/filepath"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestSplittingStandardInput(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		stream := "# L = 8\n# seed = 1\n" + TableText(0, 4) + "\n# seed = 2\n" + TableText(1, 4)
		PipeInto(t, dir, stream, layout, "--split-rows=4").Expect(t, 0)
		PipeInto(t, dir, stream, "--split-rows=4", "--keep").Expect(t, 0)
		PipeInto(t, dir, TableText(2, 4)).Expect(t, 0)
		ExpectFiles(t, dir, "collect.h5")
		ExpectStored(t, dir, map[string]string{
			"stdin/0": TableText(0, 4), "stdin/1": TableText(1, 4), "stdin-2/0": TableText(0, 4), "stdin-2/1": TableText(1, 4), "stdin-3": TableText(2, 4),
		})
		runs, _ := Collection(t, filepath.Join(dir, "collect.h5"))
		ExpectSame(t, []any{runs[0].Params["seed"], runs[1].Params["seed"], runs[1].Params["L"]}, []any{1, 2, 8})
	})
}

func TestStandardInputIsKeptOnAnyFailure(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flag string
		code int
		want string
	}{
		{"--split-rows=3", 1, "no multiple of --split-rows 3"},
		{"--params=absent", 2, "parameter list"},
		{"--output=text", 1, "not an HDF5 file"},
	} {
		dir := WriteFiles(t, t.TempDir(), map[string]string{"text": "x"})
		r := PipeInto(t, dir, TableText(0, 4), c.flag)
		saved, _ := filepath.Glob(filepath.Join(dir, "*.stdin-*"))
		ExpectSame(t, len(saved), 1)
		r.Expect(t, c.code, c.want, "standard input is saved in "+filepath.Base(saved[0]))
		ExpectSame(t, ContentOf(t, "", saved[0]), TableText(0, 4))
	}
}

func TestPiecesOfTwoFilesAreNeverMixed(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"x.dat": TableText(1, 6)})
	Run(t, dir, "--split-rows=2", "x.dat").Expect(t, 0)
	before := StoredIn(t, dir, "collect.h5")
	Run(t, WriteFiles(t, dir, map[string]string{"x.dat": TableText(2, 8)}), "--split-rows=2", "x.dat").Expect(t, 1, "--replace")
	ExpectStored(t, dir, before)
	Run(t, WriteFiles(t, dir, map[string]string{"x.dat": TableText(2, 4)}), "--split-rows=2", "--replace", "x.dat").Expect(t, 0)
	expectExtracted(t, dir, map[string]string{"x.dat": TableText(2, 4)})
}

func TestEmptyStandardInputLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	PipeInto(t, dir, "").Expect(t, 1, "standard input: it is empty")
	ExpectFiles(t, dir)
}
