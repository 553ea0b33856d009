package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// WriteFiles writes texts, by their paths from dir, and returns dir.
func WriteFiles(t testing.TB, dir string, texts map[string]string) string {
	t.Helper()
	for name, text := range texts {
		path := filepath.Join(dir, name)
		Check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		Check(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return dir
}

// FilesIn returns the paths of all but the folders below dir, hidden ones too.
func FilesIn(t testing.TB, dir string) (paths []string) {
	t.Helper()
	Check(t, filepath.WalkDir(dir, func(path string, d os.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			paths = append(paths, strings.TrimPrefix(path, filepath.Clean(dir)+"/"))
		}
		return err
	}))
	slices.Sort(paths)
	return paths
}

// ExpectFiles ends the test unless dir holds exactly these files.
func ExpectFiles(t testing.TB, dir string, want ...string) {
	t.Helper()
	if got := FilesIn(t, dir); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Fatalf("the folder holds %q, want %q", got, want)
	}
}

// ContentOf returns the bytes of a file in dir.
func ContentOf(t testing.TB, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	Check(t, err)
	return string(data)
}

// Matches reports whether name fits glob.
func Matches(glob, name string) bool {
	ok, _ := filepath.Match(glob, name)
	return ok
}

// Glob returns the paths of what matches pattern in dir.
func Glob(t testing.TB, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	Check(t, err)
	return paths
}
