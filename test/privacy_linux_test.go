package test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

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

func TestAnOutputIsAsPrivateAsWhatWentIn(t *testing.T) {
	t.Parallel()
	const collect, add = ` && "$0" runs/*/*.dat`, `"$0" runs/a/*.dat && `
	for script, want := range map[string]fs.FileMode{
		`true` + collect:                                                 0o644,
		`umask 002` + collect:                                            0o664,
		`chmod 400 runs/b/*` + collect:                                   0o600,
		`chmod 640 runs/b/*` + collect + ` --layout stack`:               0o640,
		`chmod 700 runs runs/b` + collect:                                0o644,
		`chmod 700 runs && "$0" --all runs/*`:                            0o644,
		`chmod 700 . && "$0" --all .`:                                    0o644,
		`chmod 700 runs && "$0" --all runs`:                              0o600,
		`chmod 750 runs/b && "$0" -r runs`:                               0o640,
		`chmod 700 runs && cd runs && "$0" --all . -o ../collect.h5`:     0o600,
		`echo key >runs/key && chmod 600 runs/key && "$0" --all runs`:    0o600,
		`chmod 600 runs/b/* && "$0" - <runs/b/output_1.dat`:              0o600,
		`cat runs/b/* | "$0" -`:                                          0o644,
		`seq 0 1 >list && chmod 600 list` + collect + ` --params list`:   0o600,
		`: >collect.h5 && chmod 600 runs/b/*` + collect:                  0o600,
		`tar cf a.tar runs && chmod 600 a.tar && "$0" --from-tars a.tar`: 0o600,

		`echo x >runs/b/refused.dat && chmod 600 runs/b/refused.dat && { "$0" runs/*/*.dat; [ $? = 3 ]; }`: 0o644,

		`chmod 600 runs/b/* && "$0" pack -o a.tar runs/*/*.dat && mv a.tar collect.h5`:                0o600,
		`chmod 700 runs && "$0" pack -r -o a.tar runs && mv a.tar collect.h5`:                         0o600,
		`"$0" -o a.h5 runs/*/*.dat && chmod 600 a.h5 && "$0" merge -o collect.h5 a.h5`:                0o600,
		`chmod 700 runs && "$0" --all --part-size 1 runs && mv collect.0002.h5 collect.h5`:            0o600,
		add + `chmod 640 collect.h5 && "$0" edit collect.h5 --set T=1`:                                0o640,
		add + `seq 0 1 >list && chmod 600 list && "$0" edit collect.h5 --params list --param-names L`: 0o600,

		// A collection that was opened up on purpose stays so, unless its new files were closed on purpose.
		add + `umask 077 && chmod 600 runs/b/*` + collect:                                             0o644,
		add + `umask 027 && chmod 640 runs/b/*` + collect:                                             0o644,
		add + `umask 027 && chmod 600 runs/b/*` + collect + ` 2>log && grep -q 'from 644 to 600' log`: 0o600,
	} {
		dir := WriteFiles(t, t.TempDir(), Union(Under("runs/a", TableSet(0, 1)), Under("runs/b", TableSet(1, 2))))
		t.Run(script, func(t *testing.T) {
			inShell(t, dir, script).Expect(t, 0)
			expectModes(t, dir, map[string]fs.FileMode{"collect.h5": want})
		})
	}
}

// The mode of a file with an access list shows bits for the group that the group need not have.
func TestAccessListsDoNotWidenTheAudience(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source, folder []byte
		want           fs.FileMode
	}{
		{aclForReader(1234), nil, 0o600},
		{nil, aclForReader(1234), 0o600},
		{aclForReader(4321), aclForReader(1234), 0o600},
		{aclForReader(1234), aclForReader(1234), 0o640},
	} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 1))
		source := filepath.Join(dir, "output_0.dat")
		Check(t, os.Chmod(source, 0o640))
		if c.source != nil && unix.Setxattr(source, ownACL, c.source, 0) != nil || c.folder != nil && unix.Setxattr(dir, defaultACL, c.folder, 0) != nil {
			t.Skip("the temporary folder takes no access list")
		}
		Run(t, dir, "output_0.dat").Expect(t, 0)
		expectModes(t, dir, map[string]fs.FileMode{"collect.h5": c.want})
	}
}

func TestAWriteProtectedCollectionStaysAsItIs(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
	inShell(t, dir, `"$0" output_0.dat && "$0" -o other.h5 output_1.dat && chmod a-w collect.h5`).Expect(t, 0)
	before := ContentOf(t, dir, "collect.h5")

	for _, args := range [][]string{
		{"output_2.dat"},
		{"--dry-run", "output_2.dat"},
		{"edit", "collect.h5", "--set", "T=1"},
		{"merge", "-o", "collect.h5", "other.h5"},
	} {
		Run(t, dir, args...).Expect(t, 1, "collect.h5 is write-protected")
	}
	Run(t, dir, "merge", "-o", "other.h5", "collect.h5").Expect(t, 3, "collect.h5: stored, but not deleted: it is write-protected")
	ExpectFiles(t, dir, "collect.h5", "other.h5", "output_2.dat")
	ExpectSame(t, ContentOf(t, dir, "collect.h5") == before, true)
}

func TestAnEmptyOutputIsNoInput(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	inShell(t, dir, `: >part.h5 && "$0" -o part.h5 '*' && : >collect.h5 && "$0" merge -o collect.h5 '*.h5'`).Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
	ExpectStored(t, dir, TableSet(0, 2))
}
