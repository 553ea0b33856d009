package merge

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/collecth5/collect-h5/h5read"
	"github.com/collecth5/collect-h5/h5write"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes a collection with a table for each word, such as a1: that is called a, and has the value and the parameter 1.
func write(t *testing.T, path, tables string) {
	t.Helper()
	w, err := h5write.Open(t.Context(), path, h5write.Options{})
	check(t, err)
	for word := range strings.FieldsSeq(tables) {
		value := int(word[1] - '0')
		check(t, w.Add(word[:1], mat.NewDense(1, 1, []float64{float64(value)}), h5write.Info{Params: map[string]any{"v": value}}))
	}
	check(t, w.Commit(t.Context()))
}

// describe is the inverse of write.
func describe(t *testing.T, path string) string {
	t.Helper()
	f, err := h5read.Open(path)
	check(t, err)
	runs, err := f.Runs()
	check(t, err)
	var words []string
	for _, run := range runs {
		values, err := f.Dense(run.Name)
		check(t, err)
		words = append(words, run.Name+string(rune('0'+values.At(0, 0))))
	}
	check(t, f.Close())
	slices.Sort(words)
	return strings.Join(words, " ")
}

func TestWhatIsMergedAndWhatStays(t *testing.T) {
	t.Parallel()
	const unreadable = "?"
	for name, c := range map[string]struct {
		cfg          Config
		output, p, q string
		want, left   string
	}{
		"two parts":             {p: "a1 b2", q: "c3", want: "a1 b2 c3"},
		"kept":                  {cfg: Config{Settings: job.Settings{Keep: true}}, p: "a1", q: "b2", want: "a1 b2", left: "p q"},
		"a duplicate":           {p: "a1 b2", q: "b2", want: "a1 b2"},
		"a conflict":            {p: "a1", q: "a2 b2", want: "a1 b2", left: "q"},
		"one with the output":   {output: "a1", p: "a2", q: "b2", want: "a1 b2", left: "p"},
		"which is replaced":     {cfg: Config{Replace: true}, output: "a1", p: "a2", q: "b2", want: "a2 b2"},
		"two that would":        {cfg: Config{Replace: true}, p: "a1", q: "a2 b2", want: "a1 b2", left: "p q"},
		"an unreadable part":    {p: "a1", q: unreadable, want: "a1", left: "q"},
		"that could be a rival": {cfg: Config{Replace: true}, p: "a1", q: unreadable, want: "a1", left: "p q"},
		"a subset":              {cfg: Config{Where: []string{"v=2"}}, p: "a1 b2", q: "c2", want: "b2 c2", left: "p q"},
		"a cube":                {cfg: Config{Layout: "stack"}, p: "a1", q: "b2", want: "a1 b2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			path := func(name string) string { return filepath.Join(dir, name) }
			for name, tables := range map[string]string{"all.h5": c.output, "p": c.p, "q": c.q} {
				if tables == unreadable {
					check(t, os.WriteFile(path(name), []byte("text"), 0o666))
				} else if tables != "" {
					write(t, path(name), tables)
				}
			}
			c.cfg.FS = fsys.OS{}
			c.cfg.Jobs = 1
			c.cfg.Output = path("all.h5")
			c.cfg.Inputs = source.Query{Args: []string{path("p"), path("q")}, InFlight: 1}
			check(t, Run(t.Context(), c.cfg, &report.Report{Watcher: report.Silent{}}))

			left := slices.DeleteFunc([]string{"p", "q"}, func(name string) bool {
				_, err := os.Stat(path(name))
				return err != nil
			})
			if got := describe(t, path("all.h5")); got != c.want || strings.Join(left, " ") != c.left {
				t.Errorf("the output has %q, and %q are left; want %q and %q", got, left, c.want, c.left)
			}
		})
	}
}
