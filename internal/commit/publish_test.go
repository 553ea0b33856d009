package commit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// trusting is a verifier that passes any draft.
type trusting struct{ Verifier }

func (trusting) Verify(context.Context, *Draft, fsys.File, int64) error { return nil }

// add appends text to the file at path, as a job would, and returns the narrowings.
func add(t *testing.T, files fsys.FS, path, text string, audience fsys.Audience) (narrowings []Narrowing, err error) {
	t.Helper()
	lock, err := Acquire(t.Context(), files, path, nil)
	check(t, err)
	defer lock.Release()
	old, err := OpenOutput(files, path)
	check(t, err)
	if old != nil {
		defer old.Close() //nolint:errcheck // It is only read.
	}
	draft, err := lock.NewDraft(old)
	if err != nil {
		return nil, err
	}
	defer draft.Close()
	_, err = draft.Write([]byte(text))
	check(t, err)
	if mode := modeOf(t, draft.path); mode != 0o600 {
		t.Errorf("the draft has the mode %o while it is written", mode)
	}
	narrowed := func(n Narrowing) { narrowings = append(narrowings, n) }
	_, err = Publication{Lock: lock, Drafts: []*Draft{draft}, Audience: audience, Narrowed: narrowed}.Publish(t.Context(), trusting{})
	return narrowings, err
}

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	check(t, err)
	return info.Mode()
}

// expectAlone fails unless path is a regular file that holds text, and the only name in its folder.
func expectAlone(t *testing.T, path, text string) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	if string(got) != text || len(entries) != 1 || !entries[0].Type().IsRegular() {
		t.Errorf("it holds %q, want %q, and the folder has %v", got, text, entries)
	}
}

// oddLinks is a file system with a link of its own.
type oddLinks struct {
	fsys.OS
	link func(from, to string) error
}

func (o oddLinks) Link(from, to string) error { return o.link(from, to) }

// copyAs returns a link that makes a file of its own, with what edit makes of the content.
func copyAs(edit func(string) string) func(from, to string) error {
	return func(from, to string) error {
		content, err := os.ReadFile(from)
		return errors.Join(err, os.WriteFile(to, []byte(edit(string(content))), 0o600))
	}
}

func TestPublishingSucceedsWhateverALinkIs(t *testing.T) {
	for name, link := range map[string]func(from, to string) error{
		"symbolic":       func(from, to string) error { return os.Symlink(filepath.Base(from), to) },
		"denied":         func(string, string) error { return syscall.EPERM },
		"nothing":        func(string, string) error { return nil },
		"another inode":  copyAs(strings.Clone),
		"a false denial": func(from, to string) error { return errors.Join(os.Link(from, to), syscall.EEXIST) },
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "out")
			for _, text := range []string{"new", " and more"} {
				_, err := add(t, oddLinks{link: link}, path, text, fsys.Audience{})
				check(t, err)
			}
			expectAlone(t, path, "new and more")
		})
	}
}

func TestNoReceiptUnlessTheFinalNameLeadsToTheDraft(t *testing.T) {
	for name, lastLink := range map[string]func(from, to string) error{
		"symbolic":      func(from, to string) error { return os.Symlink(filepath.Base(from), to) },
		"nothing":       func(string, string) error { return nil },
		"other content": copyAs(strings.ToUpper),
	} {
		path := filepath.Join(t.TempDir(), "out")
		link := func(from, to string) error {
			if to == path {
				return lastLink(from, to)
			}
			return os.Link(from, to)
		}
		if _, err := add(t, oddLinks{link: link}, path, "new", fsys.Audience{}); err == nil {
			t.Errorf("%s: there is a receipt", name)
		}
	}
}

func TestASymbolicSpareIsNotPutBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	check(t, os.Symlink("out", filepath.Join(filepath.Dir(path), ".out.spare")))
	_, err := add(t, fsys.OS{}, path, "new", fsys.Audience{})
	check(t, err)
	expectAlone(t, path, "new")
}

func TestAnEmptyOutputIsANewOneWithItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	check(t, os.WriteFile(path, nil, 0o600))
	check(t, os.Chmod(path, 0o660))
	_, err := add(t, fsys.OS{}, path, "new", fsys.Audience{})
	check(t, err)
	expectAlone(t, path, "new")
	if mode := modeOf(t, path); mode != 0o660 {
		t.Errorf("its mode is %o", mode)
	}
}

func TestAWriteProtectedFileGetsNoDraft(t *testing.T) {
	for _, text := range []string{"old", ""} {
		path := filepath.Join(t.TempDir(), "out")
		check(t, os.WriteFile(path, []byte(text), 0o444))
		if _, err := add(t, fsys.OS{}, path, "more", fsys.Audience{}); err == nil || !strings.Contains(err.Error(), "write-protected") {
			t.Errorf("got %v", err)
		}
		expectAlone(t, path, text)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
