package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestALateRivalCostsNoTable(t *testing.T) {
	t.Parallel()
	early, late := TableText(1, 4), TableText(2, 4)
	bundle := func(name, text string) string { return GnuBundle(t, map[string]string{name: text}, "-z") }
	cut := bundle("out.dat", late)[:60]
	for name, c := range map[string]struct {
		command       string
		first, second map[string]string
	}{
		"empty": {
			"--flat -r a b", map[string]string{"a/out.dat": early, "b/out.dat": ""}, map[string]string{"b/out.dat": late},
		},
		"not there yet": {
			"--flat -r a b", map[string]string{"a/out.dat": early, "b/job.log": ""}, map[string]string{"b/out.dat": late},
		},
		"a cut bundle": {
			"--flat --from-tars *.tgz", map[string]string{"a.tgz": bundle("out.dat", early), "b.tgz": cut},
			map[string]string{"b.tgz": bundle("out.dat", late)},
		},
		"flat bundles in parts": {
			"--flat --from-tars --part-size=1 *.tgz",
			map[string]string{"a.tgz": bundle("out.dat", early), "b.tgz": bundle("x.dat", late), "c.tgz": bundle("out.dat", late)}, nil,
		},
		"groups in parts": {
			"--group-by=p1 --part-size=1 out_6.dat out_7.dat p1=6/out_6.dat",
			map[string]string{"out_6.dat": early, "out_7.dat": late, "p1=6/out_6.dat": late}, nil,
		},
		"a bundle within another's folder": {
			"--from-tars n.tgz n/x.tgz", map[string]string{"n.tgz": bundle("x/a.dat", early), "n/x.tgz": cut},
			map[string]string{"n/x.tgz": bundle("a.dat", late)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, files := range []map[string]string{c.first, c.second} {
				Run(t, WriteFiles(t, dir, files), strings.Fields("--replace "+c.command)...)
				expectAmongStored(t, dir, early)
			}
		})
	}
}

func expectAmongStored(t *testing.T, dir, text string) {
	t.Helper()
	stored := StoredIn(t, dir, "collect*.h5")
	for _, found := range stored {
		if found == text {
			return
		}
	}
	t.Fatalf("the table %q is gone; the collection holds %q", text, stored)
}

func TestADamagedPartIsARival(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for i, part := range []string{"p1.h5", "p2.h5"} {
		Run(t, WriteFiles(t, dir, map[string]string{"x.dat": TableText(i, 4)}), "-o", part, "x.dat").Expect(t, 0)
	}
	whole := ContentOf(t, dir, "p2.h5")
	for _, content := range []string{whole[:len(whole)/2], whole} {
		Run(t, WriteFiles(t, dir, map[string]string{"p2.h5": content}), "merge", "--replace", "p?.h5").Expect(t, 3, "stored, but not deleted")
		ExpectFiles(t, dir, "collect.h5", "p1.h5", "p2.h5")
		expectAmongStored(t, dir, TableText(0, 4))
	}
}

// A command runs twice. Some inputs are unusable the first time, and have been put right by the second.
func TestRunningACommandAgainCostsNoTable(t *testing.T) {
	t.Parallel()
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 13))
			command, inputs := randomCommand(t, random)
			dir := t.TempDir()
			late := map[string]string{}
			for _, name := range NamesOf(inputs) {
				text := inputs[name]
				Check(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o777))
				switch random.IntN(6) {
				case 0:
					late[name] = text
					continue
				case 1:
					late[name], text = text, ""
				case 2:
					late[name], text = text, text[:len(text)/2]+"\x00"
				}
				WriteFiles(t, dir, map[string]string{name: text})
			}

			first := Run(t, dir, command...)
			before := StoredIn(t, dir, "collect*.h5")
			second := Run(t, WriteFiles(t, dir, late), command...)
			after := StoredIn(t, dir, "collect*.h5")
			if first.Code == 2 || second.Code == 2 {
				t.Fatalf("%q is no valid command: %s%s", command, first.Stderr, second.Stderr)
			}
			for name, table := range before {
				if after[name] != table {
					t.Errorf("%q cost the table %s\nfirst: %s\nsecond: %s", command, name, first.Stderr, second.Stderr)
				}
			}
		})
	}
}

// randomCommand returns a command and its inputs, whose tables all differ but have few names among them.
func randomCommand(t *testing.T, random *rand.Rand) (command []string, inputs map[string]string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	command = strings.Fields(strings.Join([]string{
		"--replace", pick("", "--flat", "--flat"), pick("", "--group-by=p1", "--layout=stack"), pick("", "--part-size=1"), pick("", "", "--split-rows=2"),
	}, " "))
	tables := 0
	table := func() string {
		tables++
		return TableText(tables, 4)
	}
	inputs = map[string]string{}
	bundles := random.IntN(2) == 0
	for range 6 {
		name := pick("o_1.dat", "o_2.dat")
		if bundles {
			members := map[string]string{pick("", "x/") + name: table(), pick("", "x/") + "o_3.dat": table()}
			inputs[pick("n.tgz", "n.tar.gz", "n/x.tgz", "m.tgz")] = GnuBundle(t, members, "-z")
		} else {
			inputs[pick("", "a/", "b/", "p1=1/")+name] = table()
		}
	}
	if bundles {
		command = append(command, "--from-tars")
	}
	if random.IntN(2) == 0 {
		return append(command, "-r", "."), inputs
	}
	return slices.Concat(command, NamesOf(inputs)), inputs
}
