package test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// inShell runs a script under the usual umask, with collect-h5 as $0.
func inShell(t *testing.T, dir, script string) Result {
	t.Helper()
	return NewProcess(dir, "sh", "-c", "umask 022 && chmod -R u=rwX,go=rX . && "+script, Binary(t)).Finish(t)
}

func expectModes(t *testing.T, dir string, want map[string]fs.FileMode) {
	t.Helper()
	for name, mode := range want {
		info, err := os.Stat(filepath.Join(dir, name))
		Check(t, err)
		if got := info.Mode().Perm(); got != mode {
			t.Errorf("%s has the mode %o, want %o", name, got, mode)
		}
	}
}

func TestWhatIsExtractedIsAsPrivateAsTheCollection(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(Under("plain", TableSet(0, 1)), Under("all", TableSet(1, 2))))
	inShell(t, dir, `"$0" plain/*.dat && "$0" --all all && "$0" extract collect.h5 -C open &&
		chmod 600 collect.h5 && "$0" extract collect.h5 -C closed`).Expect(t, 0)
	expectModes(t, dir, map[string]fs.FileMode{
		"open/plain": 0o755, "open/plain/output_0.dat": 0o644,
		"closed/plain": 0o700, "closed/plain/output_0.dat": 0o600,
		"closed/all": 0o755, "closed/all/output_1.dat": 0o644, // These have stored modes.
	})
}
