package glob

import (
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestNames(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"o_[!1].dat", "o_1.dat", false},
		{"o_[!1].dat", "o_2.dat", true},
		{"o_[^1].dat", "o_2.dat", true},
		{"o_{1,2}*", "o_1.dat", false},
		{"o_{1,2}*", "o_{1,2}.dat", true},
		{`\{*`, "{", true},
		{`\**`, "*a", true},
		{`\**`, "a", false},
		{"a***", "a", true},
		{"*", ".hidden", true},
		{"caf\xe9*", "caf\xe9.dat", true},
		{"caf\xe9*", "caf\xe8.dat", false},
		{"o[", "o[", false},
	} {
		if got := NewName(c.pattern).Matches(c.name); got != c.want {
			t.Errorf("%q matches %q: %v", c.pattern, c.name, got)
		}
	}
	if NewPath("a/[b").Valid() || !NewPath("a}/{[b]").Valid() {
		t.Error("an open bracket must be malformed, and a lone brace must not")
	}
}

func TestNamesAgreeWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(pieces ...string) string {
		var s string
		for range 1 + random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	matches := 0
	for range 100_000 {
		pattern := join("a", "é", "*", "*", "?", "{", "}", ",", "[a{]", "[!a]", "[a-z]", `\*`, `\\`, `[\]]`)
		name := join("a", "a", "é", "{", "}", ",", "*", `\`, "]")
		// The standard library lets a star end in the middle of a character.
		want, err := path.Match(strings.NewReplacer("[!", "[^", "é", "E").Replace(pattern), strings.ReplaceAll(name, "é", "E"))
		if err != nil {
			t.Fatal(pattern, err)
		}
		if got := NewName(pattern).Matches(name); got != want {
			t.Fatalf("%q matches %q: %v", pattern, name, got)
		}
		if want {
			matches++
		}
	}
	if matches < 1000 {
		t.Errorf("only %d cases matched", matches)
	}
}

func TestMatchesEnd(t *testing.T) {
	for pattern, want := range map[string]bool{"*.dat": true, "b/*": true, "a/**/c.dat": true, "a/*": false, "*/a/b/c.dat": false} {
		if got := NewPath(pattern).MatchesEnd("a/b/c.dat"); got != want {
			t.Errorf("%q: %v", pattern, got)
		}
	}
}

func TestExpandAndWouldFindAgree(t *testing.T) {
	all := []string{".h", ".h/x.dat", ".x.dat", "a", "a/.x.dat", "a/b", "a/b/x.dat", "a/x.dat", "x.dat"}
	tree := fstest.MapFS{}
	for _, name := range all {
		if strings.HasSuffix(name, ".dat") {
			tree[name] = &fstest.MapFile{}
		}
	}
	list := func(dir string, visit func(string, fs.FileMode)) {
		entries, _ := tree.ReadDir(path.Clean(dir))
		for _, entry := range entries {
			visit(entry.Name(), entry.Type())
		}
	}
	for pattern, want := range map[string]string{
		"*":          "a x.dat",
		"**":         "a x.dat",
		".*":         ".h .x.dat",
		"*/*.dat":    "a/x.dat",
		"*/b/x.dat":  "a/b/x.dat",
		"**/*.dat":   "a/b/x.dat a/x.dat x.dat",
		"**/.x.dat":  ".x.dat a/.x.dat",
		".h/**/x.d*": ".h/x.dat",
	} {
		p := NewPath(pattern)
		var found, foretold []string
		p.Expand("", list, func(path string) { found = append(found, path) })
		slices.Sort(found)
		for _, name := range all {
			if p.WouldFind(name) {
				foretold = append(foretold, name)
			}
		}
		if strings.Join(found, " ") != want || !slices.Equal(foretold, found) {
			t.Errorf("%q finds %q and would find %q, want %s", pattern, found, foretold, want)
		}
	}
}
