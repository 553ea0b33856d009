package extract

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// permissionsOf returns those that a file is to be created with. They have no set-id bit.
func permissionsOf(s schema.Source) (permissions uint32, isKnown bool) {
	if s.Mode == 0 {
		return 0o666, false
	}
	return s.Mode & uint32(fs.ModePerm), true
}

// madeFolders knows which folders are new. Only those get their stored mode and
// time, and only at the end: a new file changes the time, and the mode may forbid one.
type madeFolders struct {
	mu    sync.Mutex
	isNew map[string]bool
	// mask has the permissions that leave what is made as private as the collection. A stored mode outranks it.
	mask uint32

	stored []storedFolder
}

type storedFolder struct {
	path   string
	source schema.Source
}

// make makes a folder below root, and those above it. It may be called from any goroutine.
func (m *madeFolders) make(root *os.Root, dir string) error {
	err := root.Mkdir(dir, fs.FileMode(m.mask))
	if parent := path.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err := m.make(root, parent); err != nil {
			return err
		}
		err = root.Mkdir(dir, fs.FileMode(m.mask))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isNew == nil {
		m.isNew = map[string]bool{}
	}
	if err == nil {
		m.isNew[dir] = true
	}
	return err
}

// expect notes the entry of a folder.
func (m *madeFolders) expect(f *origin.File) {
	m.stored = append(m.stored, storedFolder{path.Dir(pathOf(f, Text)), f.Source()})
}

// finish makes the expected folders that are empty, and then completes each after all that are in it.
func (m *madeFolders) finish(root *os.Root, report func(Result)) {
	slices.SortFunc(m.stored, func(a, b storedFolder) int { return strings.Compare(b.path, a.path) })
	for _, f := range m.stored {
		result := Result{Path: f.path + "/", Outcome: Folder}
		if err := m.ensure(root, f.path); err != nil {
			result.Outcome = Refused
			result.Cause = fsys.Cause(err)
		} else if m.isNew[f.path] {
			result.Note = f.complete(root)
		}
		report(result)
	}
}

func (m *madeFolders) ensure(root *os.Root, dir string) error {
	if err := m.make(root, dir); err != nil || m.isNew[dir] {
		return err
	}
	if info, err := root.Stat(dir); err != nil || !info.IsDir() {
		return ErrInTheWay
	}
	return nil
}

// complete gives a new folder its time and mode, and returns what the user should know about that.
func (f storedFolder) complete(root *os.Root) (note string) {
	info, err := root.Stat(f.path)
	if err == nil {
		err = root.Chtimes(f.path, time.Time{}, time.Unix(0, f.source.Modified))
	}
	if permissions, isKnown := permissionsOf(f.source); err == nil && isKnown {
		// In a project's shared space, a folder inherits the bit that keeps its files in the project's group.
		err = root.Chmod(f.path, fs.FileMode(permissions)|info.Mode()&fs.ModeSetgid)
	}
	if err != nil {
		return "cannot restore its mode and time: " + fsys.Cause(err).Error()
	}
	return ""
}
