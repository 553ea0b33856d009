package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestFlagsAreSpelledInOnePlace(t *testing.T) {
	flags := map[string]bool{}
	root := new(app).newRootCommand()
	for _, cmd := range append(root.Commands(), root) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) { flags[f.Name] = true })
	}
	// The last starts another program, which has flags of its own.
	maySpell := []string{"bench", "cmd", "test", "testdata", "internal/ui", "internal/sys/sched"}
	typed := regexp.MustCompile(`--([a-z][a-z0-9-]*)`)
	Check(t, fs.WalkDir(os.DirFS(Root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || slices.Contains(maySpell, path) || entry.IsDir() && strings.HasPrefix(path, ".") && path != "." {
			return fs.SkipDir
		}
		if filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		for _, text := range stringsIn(t, filepath.Join(Root, path)) {
			if filepath.Dir(path) == "internal/flagname" && len(text) > len("--") && !flags[text] {
				t.Errorf("package flagname has %q, which is no flag", text)
			}
			for _, match := range typed.FindAllStringSubmatch(text, -1) {
				if flags[match[1]] {
					t.Errorf("%s spells %s; take it from package flagname", path, match[0])
				}
			}
		}
		return nil
	}))
}

func stringsIn(t *testing.T, path string) (texts []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	Check(t, err)
	ast.Inspect(file, func(n ast.Node) bool {
		if literal, is := n.(*ast.BasicLit); is && literal.Kind == token.STRING {
			texts = append(texts, strings.Trim(literal.Value, "\"`"))
		}
		return true
	})
	return texts
}
