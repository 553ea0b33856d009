package harness

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/h5read"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// Collection returns the runs of a file, and their values printed as tableText does.
func Collection(t testing.TB, path string) ([]h5read.Run, map[string]string) {
	t.Helper()
	f, err := h5read.Open(path)
	Check(t, err)
	defer func() { Check(t, f.Close()) }()
	runs, err := f.Runs()
	Check(t, err)
	texts := map[string]string{}
	for _, run := range runs {
		m, err := f.Dense(run.Name)
		Check(t, err)
		var text strings.Builder
		for row := range run.Rows {
			var fields []string
			for _, v := range m.RawRowView(row) {
				fields = append(fields, strconv.FormatFloat(v, 'f', -1, 64))
			}
			text.WriteString(strings.Join(fields, " ") + "\n")
		}
		texts[run.Name] = text.String()
	}
	return runs, texts
}

// StoredIn returns the tables of all collections in dir whose names match glob.
func StoredIn(t testing.TB, dir, glob string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, glob))
	Check(t, err)
	all := map[string]string{}
	for _, path := range paths {
		_, texts := Collection(t, path)
		maps.Copy(all, texts)
	}
	return all
}

// ExpectStored ends the test unless collect.h5, or its parts, hold exactly these tables.
func ExpectStored(t testing.TB, dir string, want map[string]string) {
	t.Helper()
	got := StoredIn(t, dir, "collect*.h5")
	if !slices.Equal(NamesOf(got), NamesOf(want)) {
		t.Fatalf("stored are %q, want %q", NamesOf(got), NamesOf(want))
	}
	for name, text := range want {
		if got[name] != text {
			t.Fatalf("%s holds %.200q, want %.200q", name, got[name], text)
		}
	}
}

// ExpectNothingLost ends the test unless each table is in its source or in a valid output.
func ExpectNothingLost(t testing.TB, dir string, want map[string]string) {
	t.Helper()
	got := StoredIn(t, dir, "*.h5")
	for name, text := range want {
		if source, _ := os.ReadFile(filepath.Join(dir, name)); string(source) != text && got[name] != text {
			t.Fatalf("%s is lost; the folder holds %q", name, FilesIn(t, dir))
		}
	}
}

// StoredOrder returns the names of the tables in a file, in the order in which they were stored.
func StoredOrder(t testing.TB, path string) (names []string) {
	t.Helper()
	runs, _ := Collection(t, path)
	for _, run := range runs {
		names = append(names, run.Name)
	}
	return names
}

// ExpectPacked ends the test unless the bundles in dir, unpacked by GNU tar,
// and the tables still beside them are together exactly texts.
func ExpectPacked(t *testing.T, dir string, texts map[string]string) {
	t.Helper()
	unpacked, found := t.TempDir(), map[string]string{}
	for _, name := range FilesIn(t, dir) {
		if filepath.Ext(name) == ".gz" {
			testenv.Run(t, dir, "tar", "-xzf", name, "-C", unpacked)
		}
	}
	for _, folder := range []string{dir, unpacked} {
		for _, name := range FilesIn(t, folder) {
			if filepath.Ext(name) == ".dat" {
				text, err := os.ReadFile(filepath.Join(folder, name))
				Check(t, err)
				found[name] = string(text)
			}
		}
	}
	if !maps.Equal(found, texts) {
		t.Fatalf("these are left or packed, not all as they were: %q", slices.Sorted(maps.Keys(found)))
	}
}
