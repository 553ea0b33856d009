package test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// These tests take several jobs to store a file, or store files that get in each other's way.

// frames returns a text of one table for each value, under the parameter k=1, k=2 and so on.
func frames(values ...int) (text string) {
	for i, v := range values {
		text += fmt.Sprintf("k = %d\n1  5\n2 %d\n", i+1, v)
	}
	return text
}

// expectExtracted ends the test unless extract gives just these files, on one CPU and on several.
func expectExtracted(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	Run(t, dir, "verify", "--thorough", "collect.h5").Expect(t, 0)
	for _, jobs := range []string{"-j1", "-j4"} {
		out := t.TempDir()
		Run(t, dir, "extract", jobs, "collect.h5", "-C", out).Expect(t, 0)
		ExpectFiles(t, out, NamesOf(want)...)
		for name, text := range want {
			ExpectText(t, ContentOf(t, out, name), text)
		}
	}
}

func TestAFileComesBackThatTwoJobsHaveStored(t *testing.T) {
	t.Parallel()
	const rows = "1 2\n3 4\n5 6\n7 8\n"
	changes := map[string]struct {
		before, after string
		flags         []string
	}{
		"more rows":          {rows, rows + "9  9\n9 9\n", []string{"--split-rows=2", "--replace"}},
		"more rows alike":    {rows, rows + "9 9\n9 9\n", []string{"--split-rows=2"}},
		"more blocks":        {frames(1, 2), frames(1, 2, 3), nil},
		"another block":      {frames(1, 2, 3), frames(7, 2, 3, 4), []string{"--replace"}},
		"rows of a new type": {rows, rows + "9 9.5\n9 9\n", []string{"--split-rows=2", "--replace", "--dtype=float64"}},
	}
	for name, change := range changes {
		for _, way := range []string{"--layout=tree", "--layout=stack", "--part-size=1M"} {
			t.Run(name+way, func(t *testing.T) {
				t.Parallel()
				texts := map[string]string{"a.dat": change.before, "b.dat": "1 1\n2 2\n"}
				command := append([]string{way, "*.dat"}, change.flags...)
				dir := WriteFiles(t, t.TempDir(), texts)
				Run(t, dir, command...).Expect(t, 0)
				texts["a.dat"] = change.after
				Run(t, WriteFiles(t, dir, map[string]string{"a.dat": change.after}), command...).Expect(t, 0)
				expectExtracted(t, dir, texts)
			})
		}
	}
}

func TestMergeJoinsThePiecesOfOneFileAndNoOthers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	collect := func(text string, flags ...string) {
		Run(t, WriteFiles(t, dir, map[string]string{"a.dat": text}), append(flags, "a.dat")...).Expect(t, 0)
	}
	collect(frames(1, 2, 3), "-o", "whole.h5")
	collect(frames(8, 9), "-o", "other.h5")
	Run(t, dir, "merge", "--where=k<3", "-o", "first.h5", "whole.h5").Expect(t, 0)
	Run(t, dir, "merge", "--where=k=3", "-o", "last.h5", "whole.h5").Expect(t, 0)

	Run(t, dir, "merge", "-o", "other.h5", "last.h5").Expect(t, 1, "other tables")
	Run(t, dir, "merge", "--keep", "last.h5", "first.h5").Expect(t, 0)
	Run(t, dir, "merge", "-o", "first.h5", "last.h5").Expect(t, 0)
	Run(t, dir, "merge", "first.h5").Expect(t, 0, "3 tables stored already")
	expectExtracted(t, dir, map[string]string{"a.dat": frames(1, 2, 3)})
}

func TestAFileComesBackOfWhichMergeWidensSomePieces(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"a.dat": "# n m\n1  2\n3 9007199254740993\n4 5\n", "b.dat": "1.5 2\n"}
	dir := WriteFiles(t, t.TempDir(), texts)
	for name := range texts {
		Run(t, dir, "--split-rows=1", "-o", name+".h5", name).Expect(t, 0)
	}
	Run(t, dir, "merge", "*.dat.h5").Expect(t, 0)
	expectExtracted(t, dir, texts)
}

func TestMergeKeepsTheCopyThatGivesItsFileBack(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		texts := map[string]string{"a.dat": "1.50 0.5\n1.5   0.25\n 1.500 0.125\n2 3\n", "b.dat": "1.5 2\n3  4\n"}
		dir := WriteFiles(t, t.TempDir(), texts)
		RunReleased(t, dir, layout, "--split-rows=2", "--keep", "-o", "1.h5", "a.dat", "b.dat").Expect(t, 0)
		Run(t, dir, layout, "--split-rows=2", "-o", "2.h5", "a.dat", "b.dat").Expect(t, 0)
		Run(t, dir, "merge", "1.h5", "2.h5").Expect(t, 0)
		ExpectFiles(t, dir, "collect.h5")
		expectExtracted(t, dir, texts)
	})
}

func TestFilesOfOneNameComeBackIntoTheGroupsThatTheirPiecesShare(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"T=1/f.dat": frames(1, 2), "T=2/f.dat": frames(1, 2), "T=3/f.dat": frames(3, 4)}
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--flat", "--group-by=T,k", "*/f.dat").Expect(t, 0)
	expectExtracted(t, dir, texts)
}

func TestFilesThatWantOnePathBothComeBack(t *testing.T) {
	t.Parallel()
	const one, other = "1 2\n3 4\n", "5 6\n7 8\n"
	cases := map[string]struct{ first, second, want map[string]string }{
		"compressed": {
			map[string]string{"x.dat": one}, map[string]string{"x.dat.gz": Gzipped(t, other)},
			map[string]string{"x.dat": one, "x.dat.~1~": other},
		},
		"a folder": {
			map[string]string{"x.dat": one}, map[string]string{"x.dat/y.dat": other},
			map[string]string{"x.dat": one, "x.dat.~1~/y.dat": other},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, texts := range []map[string]string{c.first, c.second} {
				Run(t, WriteFiles(t, dir, texts), append(NamesOf(texts), "--layout=stack")...).Expect(t, 0)
			}
			expectExtracted(t, dir, c.want)
		})
	}
}

func TestReplaceProtectsWhatCameFromAboveTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	early, late := map[string]string{"f.dat": TableText(1, 4)}, map[string]string{"f.dat": TableText(2, 4)}
	cases := map[string]struct {
		first, second map[string]string
		inputs        []string
	}{
		"files": {early, Under("work", late), []string{"../*.dat", "*.dat"}},
		"bundles": {
			map[string]string{"a.tar": GnuBundle(t, early)}, map[string]string{"b.tar": GnuBundle(t, late)},
			[]string{"--from-tars", "../*.tar"},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			top := t.TempDir()
			dir := filepath.Join(top, "work")
			Check(t, os.Mkdir(dir, 0o777))
			command := append([]string{"--flat", "--replace"}, c.inputs...)
			WriteFiles(t, top, c.first)
			Run(t, dir, command...)
			WriteFiles(t, top, c.second)
			Run(t, dir, command...).Expect(t, 1, "another input of this command")
			ExpectStored(t, dir, early)
		})
	}
}

func TestALatePartReplacesNothingUnlessItIsNamedAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shard := func(name string, id int) map[string]string {
		texts := map[string]string{"x.dat": TableText(id, 4)}
		Run(t, WriteFiles(t, dir, texts), "-o", name, "x.dat").Expect(t, 0)
		return texts
	}
	shard("s0.h5", 0)
	Run(t, dir, "merge", "--replace", "s?.h5").Expect(t, 0)
	again := shard("s0.h5", 1)
	Run(t, dir, "merge", "--replace", "s?.h5").Expect(t, 0)

	late := shard("s1.h5", 2)
	Run(t, dir, "merge", "--replace", "s?.h5").Expect(t, 1, "s1.h5: x.dat: ", "s0.h5")
	ExpectStored(t, dir, again)
	Run(t, dir, "merge", "--replace", "s1.h5").Expect(t, 0)
	ExpectStored(t, dir, late)
}
