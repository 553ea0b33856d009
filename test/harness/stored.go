package harness

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/collecth5/collect-h5/h5read"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// StoredIn returns the tables that libhdf5 finds in the files of dir whose
// names match glob, with their values printed as [TableText] does.
func StoredIn(t testing.TB, dir, glob string) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, path := range Glob(t, dir, glob) {
		maps.Copy(all, judgeFile(t, path).tables)
	}
	return all
}

// StoredFilesIn is [StoredIn] for the bytes below /_files, by their paths from there.
func StoredFilesIn(t testing.TB, dir, glob string) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, path := range Glob(t, dir, glob) {
		maps.Copy(all, judgeFile(t, path).files)
	}
	return all
}

// StoredOrder returns the names of the tables in a file, group by group, in the order in which they were stored.
func StoredOrder(t testing.TB, path string) []string {
	t.Helper()
	return judgeFile(t, path).order
}

// ExpectStored ends the test unless collect.h5, with its parts, holds exactly
// these tables, in the eyes of both libhdf5 and our own reader.
func ExpectStored(t testing.TB, dir string, want map[string]string) {
	t.Helper()
	ExpectTables(t, "libhdf5", StoredIn(t, dir, "collect*.h5"), want)
	ours := map[string]string{}
	for _, path := range Glob(t, dir, "collect*.h5") {
		_, texts := Collection(t, path)
		maps.Copy(ours, texts)
	}
	ExpectTables(t, "h5read", ours, want)
}

// ExpectTables ends the test unless what a reader has found is exactly what is wanted.
func ExpectTables(t testing.TB, reader string, found, want map[string]string) {
	t.Helper()
	if !slices.Equal(NamesOf(found), NamesOf(want)) {
		t.Fatalf("%s finds %q, want %q", reader, NamesOf(found), NamesOf(want))
	}
	for name, text := range want {
		if found[name] != text {
			t.Fatalf("%s finds %.200q in %s, want %.200q", reader, found[name], name, text)
		}
	}
}

// ExpectNothingLost ends the test unless each table is in its source, or libhdf5 finds it in an output.
func ExpectNothingLost(t testing.TB, dir string, want map[string]string) {
	t.Helper()
	stored := StoredIn(t, dir, "*.h5")
	for name, text := range want {
		source, _ := os.ReadFile(filepath.Join(dir, name)) // it may be gone
		if string(source) != text && stored[name] != text {
			t.Fatalf("%s is lost; the folder holds %q", name, FilesIn(t, dir))
		}
	}
}

// Collection returns the runs that our own reader finds in a file, and their values printed as [TableText] does.
func Collection(t testing.TB, path string) ([]h5read.Run, map[string]string) {
	t.Helper()
	f, err := h5read.Open(path)
	Check(t, err)
	defer func() { Check(t, f.Close()) }()
	runs, err := f.Runs()
	Check(t, err)
	texts := map[string]string{}
	for _, run := range runs {
		matrix, err := f.Dense(run.Name)
		Check(t, err)
		texts[run.Name] = printed(matrix.RawMatrix().Data, run.Cols)
	}
	return runs, texts
}

// printed returns values in rows, each with the fewest digits that tell it from all others.
func printed(values []float64, columns int) string {
	var text []byte
	for i, value := range values {
		text = strconv.AppendFloat(text, value, 'f', -1, 64)
		if (i+1)%columns == 0 {
			text = append(text, '\n')
		} else {
			text = append(text, ' ')
		}
	}
	return string(text)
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
