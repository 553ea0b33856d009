package source

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

func makeFiles(t testing.TB, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func search(t testing.TB, files fsys.FS, q Query) Found {
	t.Helper()
	found, err := Search(t.Context(), files, q)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// TestScopeForetellsTheSearch asks each query before any file exists, and again once all do.
func TestScopeForetellsTheSearch(t *testing.T) {
	all := []string{".h/o.dat", "a/.o.dat", "a/b/o.DAT", "a/n.tar", "a/o.dat", "a/o.log", "ab/o.dat", "o[1].dat", "o_2.dat", "o_10.dat", "o_{1}.dat"}
	args := strings.Fields
	for _, c := range []struct {
		query Query
		list  string
		want  string
	}{
		{query: Query{Args: args("o_10.dat ./o_2.dat o_2.dat a/../a/o.log")}, want: "a/o.log o_2.dat o_10.dat"},
		{query: Query{Args: args("o[1].dat o_{1}* o_[!2{]*")}, want: "o[1].dat o_10.dat o_{1}.dat"},
		{query: Query{Args: args("*/o.dat")}, want: "a/o.dat ab/o.dat"},
		{query: Query{Args: args("$PWD/a/**/o.[dD]*")}, want: "a/b/o.DAT a/o.dat"},
		{query: Query{Args: args("a/"), Recursive: true}, want: "a/b/o.DAT a/o.dat"},
		{query: Query{Args: args("a/**/"), Recursive: true}, want: "a/b/o.DAT a/o.dat"},
		{query: Query{Args: args("a?/ ../home/.h"), Recursive: true}, want: ".h/o.dat ab/o.dat"},
		{query: Query{Args: args("."), Recursive: true, Filter: Filter{Exclude: args("a o?[0-9]*")}}, want: "ab/o.dat o_{1}.dat"},
		{query: Query{Args: args("a o_2.dat"), Recursive: true, Filter: Filter{Include: args("a/*.log")}}, want: "a/o.log"},
		{query: Query{Args: args("."), Recursive: true, Bundles: true}, want: "a/n.tar"},
		{query: Query{FilesFrom: "-", Recursive: true}, list: "ab\r\n\na/.o.dat", want: "a/.o.dat ab/o.dat"},
		{query: Query{FilesFrom: "-", Null: true}, list: "o_2.dat\x00a/o.dat", want: "a/o.dat o_2.dat"},
	} {
		home := filepath.Join(t.TempDir(), "home")
		makeFiles(t, filepath.Join(home, ".keep"))
		t.Chdir(home)
		for i, arg := range c.query.Args {
			c.query.Args[i] = strings.Replace(arg, "$PWD", home, 1)
		}

		c.query.Stdin = strings.NewReader(c.list)
		scope := search(t, fsys.OS{}, c.query).Scope
		for _, path := range all {
			want := slices.Contains(strings.Fields(c.want), path)
			for _, typed := range []string{path, "./" + path, home + "/" + path} {
				if scope.Covers(typed) != want {
					t.Errorf("%q covers %s: %v", c.query.Args, typed, !want)
				}
			}
			if scope.Covers("../" + path) {
				t.Errorf("%q covers ../%s", c.query.Args, path)
			}
		}

		makeFiles(t, all...)
		c.query.Stdin = strings.NewReader(c.list)
		var names []string
		for _, in := range search(t, fsys.OS{}, c.query).Inputs {
			names = append(names, in.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%q finds %s, want %s", c.query.Args, got, c.want)
		}
	}
}

func TestScopeKnowsBothSpellingsOfTheWorkingDirectory(t *testing.T) {
	top := t.TempDir()
	makeFiles(t, top+"/real/.keep")
	if err := os.Symlink("real", top+"/link"); err != nil {
		t.Fatal(err)
	}
	t.Chdir(top + "/link")
	scope := search(t, fsys.OS{}, Query{Args: []string{"*.dat"}}).Scope
	if !scope.Covers(top+"/link/o.dat") || !scope.Covers(top+"/real/o.dat") || scope.Covers(top+"/o.dat") {
		t.Error("the scope is not that of the working directory")
	}
}

// nestingFS records how many folders were being listed at once.
type nestingFS struct {
	fsys.OS
	open, most int
}

func (n *nestingFS) List(dir string, visit func(string, fs.FileMode)) error {
	n.open++
	n.most = max(n.most, n.open)
	defer func() { n.open-- }()
	return n.OS.List(dir, visit)
}

func TestOneFolderIsOpenAtATime(t *testing.T) {
	t.Chdir(t.TempDir())
	makeFiles(t, "a/b/c/o.dat")
	files := &nestingFS{}
	found := search(t, files, Query{Args: []string{"a", "**/*.dat"}, Recursive: true})
	if len(found.Inputs) != 1 || files.most != 1 {
		t.Errorf("found %v with %d folders open", found.Inputs, files.most)
	}
}

func BenchmarkSearchList(b *testing.B) {
	for _, names := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(names), func(b *testing.B) {
			var list strings.Builder
			for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(names) {
				fmt.Fprintf(&list, "sweep/output_%d_%d.dat\n", i%8, i)
			}
			for b.Loop() {
				search(b, fsys.OS{}, Query{FilesFrom: "-", Stdin: strings.NewReader(list.String())})
			}
		})
	}
}

func BenchmarkSearchDeepFolder(b *testing.B) {
	for _, depth := range []int{40, 400} {
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			b.Chdir(b.TempDir())
			for i := range 1000 {
				makeFiles(b, fmt.Sprint(strings.Repeat("d/", depth), i, ".dat"))
			}
			q := Query{Args: []string{"d"}, Recursive: true, Filter: Filter{Exclude: []string{"old*"}}}
			for b.Loop() {
				search(b, fsys.OS{}, q)
			}
		})
	}
}
