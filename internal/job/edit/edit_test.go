package edit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copyOf returns the path of a copy of a fixture.
func copyOf(t *testing.T, fixture string) string {
	content, err := os.ReadFile(filepath.Join("../../../testdata/v1/second", fixture))
	check(t, err)
	path := filepath.Join(t.TempDir(), fixture)
	check(t, os.WriteFile(path, content, 0o666))
	return path
}

func run(t *testing.T, path string, cfg Config) error {
	cfg.FS = fsys.OS{}
	cfg.Output = path
	cfg.Jobs = 1
	return Run(t.Context(), cfg, &report.Report{Watcher: report.Silent{}})
}

// tablesIn returns the name and the sorted parameters of each table.
func tablesIn(t *testing.T, path string) string {
	r, err := read.Open(fsys.OS{}, path)
	check(t, err)
	var tables []string
	check(t, r.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
		var words []string
		for _, p := range e.Params {
			words = append(words, " "+p.Name+"="+attr.Format(p.Value))
		}
		slices.Sort(words)
		if e.Kind == schema.Numbers {
			tables = append(tables, filepath.Base(e.Name)+strings.Join(words, ""))
		}
		return err
	}))
	check(t, r.Close())
	return strings.Join(tables, "; ")
}

func TestWhatAnEditDoes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fixture string
		cfg     Config
		want    string
	}{
		"set": {
			"listed.h5", Config{Where: []string{"L=16"}, Set: []string{"T=2"}},
			"out_8_1.dat L=8 T=0.5 seed=1; out_8_2.dat L=8 T=0.5 seed=2; out_16_1.dat L=16 T=2 seed=1",
		},
		"a name that a cube needs": {
			"listed.h5", Config{Renames: []string{"seed=run"}, Unset: []string{"T"}},
			"out_8_1.dat L=8 param_run=1; out_8_2.dat L=8 param_run=2; out_16_1.dat L=16 param_run=1",
		},
		"remove from a cube": {"listed.h5", Config{Where: []string{"L=8"}, Removes: true}, "out_16_1.dat L=16 T=0.75 seed=1"},
		"remove a run":       {"folders.h5", Config{Where: []string{"T=0.5"}, Removes: true}, "energy.dat T=1.5"},
		"rename in a tree":   {"folders.h5", Config{Renames: []string{"T=temp"}}, "energy.dat temp=0.5; more.dat.gz temp=0.5; energy.dat temp=1.5"},
	} {
		path := copyOf(t, c.fixture)
		for range 2 { // Running it again changes nothing more.
			check(t, run(t, path, c.cfg))
			if got := tablesIn(t, path); got != c.want {
				t.Errorf("%s: the file has %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestAMistakeChangesNothing(t *testing.T) {
	t.Parallel()
	for want, cfg := range map[string]Config{
		"needs a selection":     {Removes: true},
		"stands in two changes": {Renames: []string{"L=T", "T=L"}},
		"it has both":           {Renames: []string{"L=seed"}},
		`"size"`:                {Unset: []string{"size"}},
		"nothing was removed":   {Where: []string{"L=8"}, Removes: true, Confirm: func(string) bool { return false }},
	} {
		path := copyOf(t, "listed.h5")
		before := tablesIn(t, path)
		if err := run(t, path, cfg); err == nil || !strings.Contains(err.Error(), want) || tablesIn(t, path) != before {
			t.Errorf("the error is %v, want one with %s", err, want)
		}
	}
}
