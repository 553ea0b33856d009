package test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// The size of the tables that a typist writes. One size suits a cube too.
const typedRows, typedColumns = 12, 3

// A typist writes tables in habits that it drops now and then, as no program would.
type typist struct {
	*rand.Rand
	slips float64 // the chance of each choice being made anew
}

// newTypist returns the ith of a series that ranges from regular to wild.
func newTypist(seed uint64, i int) typist {
	return typist{rand.New(rand.NewPCG(seed, uint64(i))), []float64{0, 0.02, 0.2, 0.7}[i%4]}
}

var (
	floatVerbs   = []string{"%g", "%.6g", "%.17g", "%.3f", "%.9f", "%.22f", "%+.2f", "%09.3f", "%e", "%.7E", "%.18e", "%#.4g", "%15.7E", "%-12.4f"}
	integerVerbs = []string{"%d", "%04d", "%+d", "%7d", "%d.", "%d.0", "%de0"}
	oddFloats    = []string{
		"nan", "NaN", "-nan", "inf", "-Infinity", "-0.0", ".5", "-.25", "5.", "1D2", "1.5d-03", "0.1234-101", "1e-400", "1e+005",
		"1700000000.123456789", "1700000000.123456790", "1.100000000000000000e+00", "0.1000000000000000000000001",
	}
	blankGaps = []string{" ", "  ", "\t", " \t", "     "}
	commaGaps = []string{",", ", ", " ,", " , "}
	margins   = []string{"", "", " ", "   ", "\t"}
	lineEnds  = []string{"\n", "\r\n"}
	remarks   = []string{"", "# restart", "  # é", " "}
)

func (t typist) pick(choices []string) string { return choices[t.IntN(len(choices))] }

func (t typist) slipsNow() bool { return t.Float64() < t.slips }

func (t typist) slipsBadly() bool { return t.Float64() < t.slips*t.slips }

// habit returns a function that mostly gives one and the same of the choices.
func (t typist) habit(choices []string) func() string {
	usual := t.pick(choices)
	return func() string {
		if t.slipsNow() {
			return t.pick(choices)
		}
		return usual
	}
}

// column returns a function that spells one value after another.
func (t typist) column(whole bool) func() string {
	if whole {
		verb := t.habit(integerVerbs)
		return func() string { return fmt.Sprintf(verb(), t.IntN(2000)-500) }
	}
	verb, size := t.habit(floatVerbs), math.Pow10(t.IntN(9)-4)
	return func() string {
		if t.slipsBadly() {
			return t.pick(oddFloats)
		}
		return fmt.Sprintf(verb(), size*t.NormFloat64())
	}
}

func (t typist) table() string {
	gap := t.habit([][]string{blankGaps, commaGaps}[t.IntN(2)])
	left, right, end := t.habit(margins), t.habit(margins), t.habit(lineEnds)
	columns := [typedColumns]func() string{t.column(t.IntN(2) == 0), t.column(false), t.column(t.IntN(4) == 0)}

	text := t.pick([]string{"", "", "\ufeff"})
	if t.IntN(2) == 0 {
		text += "# a b c" + end()
	}
	for row := range typedRows {
		if row > 0 && t.slipsBadly() {
			text += t.pick(remarks) + end()
		}
		text += left() + columns[0]() + gap() + columns[1]() + gap() + columns[2]() + right()
		if t.slipsBadly() {
			text += " # note"
		}
		text += end()
	}
	return text + t.pick([]string{"", "", end(), "# done", "# done" + end()})
}

// typedTables returns the tables of many typists. It leaves out the few
// that are refused as ambiguous, since they would keep a whole bundle in place.
func typedTables(t *testing.T, seed uint64, count int) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for i := range count {
		texts["t_"+strconv.Itoa(i)+".dat"] = newTypist(seed, i).table()
	}
	refused := Run(t, WriteFiles(t, t.TempDir(), texts), "--dry-run", "--json", "*.dat").Outcome(t).Refused
	if len(refused) > count/10 {
		t.Fatalf("%d of %d tables are refused: %v", len(refused), count, refused)
	}
	for _, r := range refused {
		delete(texts, r.Path)
	}
	return texts
}

// expectAllBack ends the test unless each text is still in its source, or extract
// gives it back below folder. It returns how many came back.
func expectAllBack(t *testing.T, dir, folder string, texts map[string]string) (back int) {
	t.Helper()
	Run(t, dir, "verify", "--thorough", "collect.h5").Expect(t, 0)
	out := t.TempDir()
	r := Run(t, dir, "extract", "collect.h5", "-C", out).Expect(t, 0)
	for name, text := range texts {
		if source, err := os.ReadFile(filepath.Join(dir, name)); err == nil && string(source) == text {
			continue
		}
		if got := ContentOf(t, filepath.Join(out, folder), name); got != text {
			t.Fatalf("%s came back as\n%.3000q\nand was\n%.3000q\n%s", name, got, text, r.Stderr)
		}
		back++
	}
	return back
}

func TestEveryDeletedByteComesBack(t *testing.T) {
	t.Parallel()
	type way struct {
		flags   []string
		bundled bool
		edited  bool
		merged  []string // the flags for merging the result, if that is done
	}
	ways := map[string]way{
		"tree":                 {},
		"stack":                {flags: []string{"--layout=stack"}},
		"parts":                {flags: []string{"--part-size=32K"}},
		"float64":              {flags: []string{"--dtype=float64"}},
		"pieces":               {flags: []string{"--split-rows=1"}},
		"stacked pieces":       {flags: []string{"--split-rows=4", "--layout=stack"}},
		"text":                 {flags: []string{"--precision=text"}},
		"text in pieces":       {flags: []string{"--precision=text", "--split-rows=6"}},
		"all":                  {flags: []string{"--all"}},
		"all of a bundle":      {bundled: true, flags: []string{"--all"}},
		"bundle":               {bundled: true},
		"stacked bundle":       {bundled: true, flags: []string{"--layout=stack", "--precision=text"}},
		"edited":               {edited: true},
		"edited cube":          {edited: true, flags: []string{"--layout=stack", "--split-rows=4"}},
		"merged":               {merged: []string{"--layout=tree"}},
		"merged into a cube":   {merged: []string{"--layout=stack"}},
		"pieces out of a cube": {flags: []string{"--layout=stack", "--split-rows=1"}, merged: []string{"--layout=tree"}},
	}
	for i, name := range slices.Sorted(maps.Keys(ways)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, texts := ways[name], typedTables(t, *roundTripSeed+uint64(i), 120)
			files, inputs, folder := texts, []string{"*.dat"}, ""
			if w.bundled {
				files = map[string]string{"node.tar.gz": GnuBundle(t, texts, "-z")}
				inputs = []string{"--from-tars", "node.tar.gz"}
				folder = "node"
			}
			dir := WriteFiles(t, t.TempDir(), files)
			if w.merged == nil {
				Run(t, dir, slices.Concat(w.flags, inputs)...).Expect(t, 0)
			} else {
				Run(t, dir, slices.Concat(w.flags, []string{"-o", "a.h5", "t_*[0-4].dat"})...).Expect(t, 0)
				Run(t, dir, slices.Concat(w.flags, []string{"-o", "b.h5", "t_*[5-9].dat"})...).Expect(t, 0)
				Run(t, dir, slices.Concat([]string{"merge", "-o", "collect.h5", "a.h5", "b.h5"}, w.merged)...).Expect(t, 0)
			}
			if w.edited {
				edit(t, dir, "--pattern t_{n}.dat --set note=x").Expect(t, 0)
			}
			ExpectSame(t, expectAllBack(t, dir, folder, texts), len(texts))
		})
	}
}

var roundTripSeed = flag.Uint64("round-trip-seed", 13, "the first seed for the tables that must come back")

// blocks returns a text of three tables under headings, with some complex numbers.
func (t typist) blocks() string {
	gap, end := t.habit(blankGaps), t.habit(lineEnds)
	pair := t.habit([]string{"(%g,%g)", "(%.3f,%.3f)", "(%.18e,%.2e)"})
	first, second := t.column(true), t.column(false)
	if t.IntN(3) == 0 {
		second = func() string { return fmt.Sprintf(pair(), t.NormFloat64(), t.NormFloat64()) }
	}
	text := ""
	for _, species := range []string{"Fe", "Cu", "Ni"} {
		text += "Species: " + species + end()
		for range typedRows {
			text += first() + gap() + second() + end()
		}
	}
	return text
}

// With --all nothing stays: what is not read as tables is kept as bytes.
func TestFilesOfSeveralTablesComeBack(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for i := range 120 {
		texts["t_"+strconv.Itoa(i)+".dat"] = newTypist(*roundTripSeed, i).blocks()
	}
	for _, flag := range []string{"--layout=tree", "--precision=text"} {
		dir := collected(t, texts, "--all", flag)
		ExpectSame(t, expectAllBack(t, dir, "", texts), len(texts))
		listing := Run(t, dir, "ls", "collect.h5").Stdout
		if n := strings.Count(listing, ".dat/2 "); n < len(texts)/2 {
			t.Errorf("%s: only %d files were read as three tables", flag, n)
		}
	}
}

func TestLookalikesComeBack(t *testing.T) {
	t.Parallel()
	texts := map[string]string{
		"times.dat":  "1700000000.123456789 1\n1700000000.123456790 2\n",
		"zeros.dat":  "0011 0.5\n011 0.25\n11 0.125\n",
		"quoted.dat": "site,code,q\n\"007\",\"2E3\",0.5\n\"010\",\"1D2\",0.7\n",
		"ends.dat":   "1 2\r\n3 4\n5 6\r\n",
		"blanks.dat": "1  2\n 3 4\n5\t6 \n",
		"digits.dat": "1.100000000000000000e+00\n2.000000000000000000e+00\n",
		"long.dat":   strings.Join(slices.Repeat([]string{string(workload.Text("fixed", 1, 20_000))}, 3), " "),
	}
	ExpectSame(t, expectAllBack(t, collected(t, texts), "", texts), len(texts))
}

func TestTextOfCompressedSourcesComesBack(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"a.dat": "1  2\n3 4\n", "b.dat": "05 6\n7 8\n", "c.dat": "1 2\r\n3 4\n", "d.dat": "1 2\n3 4\n"}
	dir := WriteFiles(t, t.TempDir(), texts)
	for i, command := range [][]string{{"gzip"}, {"bzip2"}, {"xz"}, {"zstd", "-q", "--rm"}} {
		testenv.Run(t, dir, command[0], append(command[1:], NamesOf(texts)[i])...)
	}
	Run(t, dir, FilesIn(t, dir)...).Expect(t, 0)
	ExpectSame(t, expectAllBack(t, dir, "", texts), len(texts))
}

// TestCorpusComesBack takes files that real programs wrote, where they lie beside the checkout.
func TestCorpusComesBack(t *testing.T) {
	t.Parallel()
	paths := Glob(t, Root, "../shared/corpus/*/*")
	if len(paths) == 0 {
		t.Skip("the corpus of real files is not here")
	}
	// Two of the 43 files are refused. A cube takes no records, no complex numbers, and no blocks that differ.
	for flag, want := range map[string]int{"--layout=tree": 41, "--layout=stack": 34, "--precision=text": 41} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			back := 0
			for _, path := range paths {
				name := filepath.Base(path)
				texts := map[string]string{name: ContentOf(t, "", path)}
				dir := WriteFiles(t, t.TempDir(), texts)
				if Run(t, dir, flag, name).Code == 0 {
					back += expectAllBack(t, dir, "", texts)
				} else {
					ExpectText(t, ContentOf(t, dir, name), texts[name])
				}
			}
			if back != want {
				t.Errorf("%d of %d files were collected, want %d", back, len(paths), want)
			}
		})
	}
}
