package sweep

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
)

// expand spells out each {a,b} in the words of a text.
func expand(text string) (names []string) {
	for word := range strings.FieldsSeq(text) {
		before, rest, found := strings.Cut(word, "{")
		if !found {
			names = append(names, word)
			continue
		}
		choices, after, _ := strings.Cut(rest, "}")
		for choice := range strings.SplitSeq(choices, ",") {
			names = append(names, expand(before+choice+after)...)
		}
	}
	return names
}

// sweepOf takes the folders in r/ whole, from the given depth down. Results are called *.dat or dump.N.
func sweepOf(names []string, depth int) *Sweep {
	tree := NewTree()
	for _, name := range names {
		tree.AddFile(name)
		for folder := FolderOf(name); strings.HasPrefix(folder+"/", "r/") && strings.Count(folder, "/") >= depth; folder = FolderOf(folder) {
			tree.AddFolder(folder)
		}
		if top, _, _ := strings.Cut(name, "/"); strings.HasPrefix(top, "node") {
			tree.AddBundle(top)
		}
	}
	return tree.Sweep(func(kind string) bool { return path.Ext(kind) == ".dat" || kind == "dump.#" })
}

// describe lists each set with its number of files. A run that has not started has a ?,
// one that is aside a ~, and what is shared a +.
func describe(s *Sweep, names []string) string {
	files := map[*Set]int{}
	for _, name := range names {
		files[s.Of(name)]++
	}
	var words []string
	for set, n := range files {
		word := set.Name
		if set.IsFolder {
			word += "/"
		}
		if set.NotStarted {
			word += "?"
		}
		if set.IsAside {
			word += "~"
		}
		if !set.IsRun {
			word += "+"
		}
		words = append(words, fmt.Sprintf("%s=%d", word, n))
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

var layouts = []struct{ name, files, want string }{
	{"flat", "r/{out_8_1.dat,ck_8_1.bin,out_8_2.dat,ck_8_02.h5}", "r/out_8_1.dat=2 r/out_8_2.dat=2"},
	{"flat with a script", "r/out_{1,2}.dat r/job.sh r/slurm-77.out", "r/+=2 r/out_1.dat=1 r/out_2.dat=1"},
	{"flat and queued", "r/out_{1,2}.dat r/in_{1,2,3}.inp", "r/in_3.inp?=1 r/out_1.dat=2 r/out_2.dat=2"},
	{"flat in folders", "r/L{8,16}/out_{1,2}.dat", "r/L16/out_1.dat=1 r/L16/out_2.dat=1 r/L8/out_1.dat=1 r/L8/out_2.dat=1"},
	{"flat in folders, one checkpoint", "r/L{8,16}/out_{1,2}.dat r/L8/ck_2.bin", "r/L16/out_1.dat=1 r/L16/out_2.dat=1 r/L8/out_1.dat=1 r/L8/out_2.dat=2"},
	{"flat by type", "r/out/out_{1,2}.dat r/ck/ck_{1,2}.bin", "r/+=2 r/out/out_1.dat=1 r/out/out_2.dat=1"},
	{"folders by type", "r/out/{a,b}/out.dat r/ck/{a,b}/model.pt", "r/ck/a/~=1 r/ck/b/~=1 r/out/a/=1 r/out/b/=1"},
	{"nested", "r/T{0.8,1.2}/{in.melt,seed1/out.dat,seed2/out.dat}", "r/T0.8/+=1 r/T0.8/seed1/=1 r/T0.8/seed2/=1 r/T1.2/+=1 r/T1.2/seed1/=1 r/T1.2/seed2/=1"},
	{"units", "r/{280K,300K}/{out.dat,state.chk}", "r/280K/=2 r/300K/=2"},
	{"words", "r/{baseline,tuned}/{out.dat,state.chk} r/README r/plots/a.png", "r/+=2 r/baseline/=2 r/tuned/=2"},
	{"hashes", "r/{9f3cab,1234e8}/{out.dat,.hydra/config.yaml}", "r/1234e8/=2 r/9f3cab/=2"},
	{"called after the folder", "r/water/water.{dat,chk} r/ice/ice.{dat,chk}", "r/ice/=2 r/water/=2"},
	{"unlike files in like folders", "r/T1/{a.dat,a.chk} r/T2/b.dat", "r/T1/=2 r/T2/=1"},
	{"deep results", "r/case{A,B}/{postProcessing/forces/0/force.dat,0/U,1/U,system/controlDict}", "r/caseA/=4 r/caseB/=4"},
	{"one deep case", "r/{postProcessing/forces/0/force.dat,0/U,1/U}", "r/=3"},
	{"a restarted case", "r/case{A,B}/{post/f/0/force.dat,0/U,1/U} r/caseB/post/f/1/force.dat", "r/caseA/=3 r/caseB/=4"},
	{"results at each time", "r/case{A,B}/{system/dict,0/U.dat,1/U.dat} r/case{A,B}/post/line/{0,1}/x.dat", "r/caseA/=5 r/caseB/=5"},
	{"one case with results at each time", "r/{0/U,1/U} r/post/line/{0,1}/x.dat", "r/=4"},
	{"numbered runs beside old ones", "r/{1,2}/out.dat r/old/{1,2}/out.dat", "r/1/=1 r/2/=1 r/old/1/=1 r/old/2/=1"},
	{"scripts", "r/T{1,2}/{out.dat,job.sh} r/scripts/{job.sh,plot.py,README} r/base/{job.sh,own.in}", "r/T1/=2 r/T2/=2 r/base/?=2 r/scripts/~=3"},
	{"frames", "r/seed{1,2}/{dump.1000,dump.2000,log}", "r/seed1/=3 r/seed2/=3"},
	{"frames of one run", "r/seed1/{dump.1000,dump.2000,log}", "r/seed1/=3"},
	{"frames below a deck", "r/T{1,2}/{deck,s1/log,s2/log} r/T{1,2}/s{1,2}/dump.{1,2}", "r/T1/+=1 r/T1/s1/=3 r/T1/s2/=3 r/T2/+=1 r/T2/s1/=3 r/T2/s2/=3"},
	{"a doubt", "r/L{8,16}/{out_1.dat,out_2.dat,job.sh}", "r/L16/=3 r/L8/=3"},
	{"stages", "r/{a,b}/{eq/log,prod/log,prod/out.dat}", "r/a/=3 r/b/=3"},
	{"queued", "r/{base,new}/job.sh r/base/out.dat", "r/base/=2 r/new/?=1"},
	{"queued, by its name", "r/{280K,300K}/out.dat r/320K/job.sh", "r/280K/=1 r/300K/=1 r/320K/?=1"},
	{"queued, with a table as input", "r/{a,b,c,d,e}/{job.sh,cell.dat} r/{a,b}/{out.dat,log}", "r/a/=4 r/b/=4 r/c/?=2 r/d/?=2 r/e/?=2"},
	{"one table fewer", "r/{a,b,c}/{log,out.dat} r/{a,b}/rdf.dat", "r/a/=3 r/b/=3 r/c/=2"},
	{"two programs", "r/{a,b}/{job.sh,md.dat,rdf.dat,log} r/c/{job.sh,mc.dat}", "r/a/=4 r/b/=4 r/c/=2"},
	{"few fields at the start", "r/{a,b}/{force.dat,0/U.dat} r/{a,b}/{1,2}/{U.dat,phi.dat,time}", "r/a/=8 r/b/=8"},
	{"second seeds queued", "r/T{1,2}/{s1/out.dat,s1/job.sh,s2/job.sh}", "r/T1/s1/=2 r/T1/s2/?=1 r/T2/s1/=2 r/T2/s2/?=1"},
	{"queued in a larger run", "r/T{1,2}/{mean.dat,s1/out.dat,s1/job.sh,s2/job.sh} r/T1/s2/out.dat", "r/T1/=5 r/T2/?=4"},
	{"a table above", "r/{summary.dat,a/out.dat,b/out.dat}", "r/+=1 r/a/=1 r/b/=1"},
	{"no results", "r/{a,b}/{log,0/U,1/U}", "r/a/=3 r/b/=3"},
	{"no values", "r/{good,bad}.dat", "r/bad.dat=1 r/good.dat=1"},
	{"no values at the top", "good.dat bad.dat notes", "/+=1 bad.dat=1 good.dat=1"},
	{"one run", "r/{out.dat,energy.dat,state.chk}", "r/=3"},
	{"a home with a number", "u7/{out_1.dat,out_2.dat,job.sh}", "u7/+=1 u7/out_1.dat=1 u7/out_2.dat=1"},
	{"bundles of nodes", "node1/{out_1.dat,out_2.dat,job.log} node2/{out_3.dat,out_4.dat,job.log}",
		"node1/+=1 node1/out_1.dat=1 node1/out_2.dat=1 node2/+=1 node2/out_3.dat=1 node2/out_4.dat=1"},
	{"bundles of runs", "node{1,2}/{out.dat,job.log}", "node1/=2 node2/=2"},
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, layout := range layouts {
		names := expand(layout.files)
		if got := describe(sweepOf(names, 0), names); got != layout.want {
			t.Errorf("%s:\n got %s\nwant %s", layout.name, got, layout.want)
		}
		// A source that is stored too is added twice.
		twice := slices.Concat(names, names)
		random.Shuffle(len(twice), func(i, k int) { twice[i], twice[k] = twice[k], twice[i] })
		if got := describe(sweepOf(twice, 0), names); got != layout.want {
			t.Errorf("%s, twice and in another order:\n got %s\nwant %s", layout.name, got, layout.want)
		}
	}
}

func TestWhoWorksWhere(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		files, folder string
		runs          int
	}{
		{"r/{a,b}/{out.dat,tmp/x}", "r/a", 1},
		{"r/{a,b}/{out.dat,tmp/x}", "r/a/tmp", 1},
		{"r/{a,b}/{out.dat,tmp/x}", "r", 0},
		{"r/{a,b}/{out.dat,tmp/x}", "elsewhere", 0},
		{"r/out_{1,2}.dat", "r", 0},
		{"r/{energy,pressure}.dat", "r", 2},
		{"energy.dat", "", 0},
	} {
		if got := sweepOf(expand(c.files), 0).WorkingIn(c.folder); len(got) != c.runs {
			t.Errorf("%+v: %d runs", c, len(got))
		}
	}
}

// A shard sees only what the others have left. Whatever that is, no run that it
// finds there may reach into two lots, and neither may a run of the whole sweep.
func TestShardsAgreeWhateverIsDeleted(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	for _, layout := range layouts {
		names := expand(layout.files)
		whole := sweepOf(names, 0)
		if top := whole.OfFolder("r"); top == nil || top.IsRun {
			continue // There is no folder of runs to deal out.
		}
		lots := map[string][]string{}
		for _, name := range names {
			lot := Lot(name, false, "r")
			lots[lot] = append(lots[lot], name)
		}
		for range 20 {
			var left []string
			for _, lot := range slices.Sorted(maps.Keys(lots)) {
				if random.IntN(3) > 0 {
					left = append(left, lots[lot]...)
				}
			}
			for _, seen := range []*Sweep{whole, sweepOf(left, 1)} {
				lotOfRun := map[*Set]string{}
				for _, name := range left {
					run, lot := seen.Of(name), Lot(name, false, "r")
					if other, known := lotOfRun[run]; known && run.IsRun && other != lot {
						t.Fatalf("%s: of %q, the run %s is in the lots %q and %q", layout.name, left, run.Name, other, lot)
					}
					lotOfRun[run] = lot
				}
			}
		}
	}
}

func TestLots(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, top string
		isFolder  bool
		want      string
	}{
		{"r/base/post/0/f.dat", "r", false, "r/base"},
		{"r/base", "r", true, "r/base"},
		{"a/r", "a/r", true, "a/r"},
		{"r/job.sh", "r", false, "r/job.sh"},
		{"T1/out.dat", "", false, "T1"},
	} {
		if got := Lot(c.name, c.isFolder, c.top); got != c.want {
			t.Errorf("%+v: the lot is %q", c, got)
		}
	}
}
