package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// partPath turns collect.h5 into collect.0001.h5.
func partPath(path string, n int) string {
	ext := filepath.Ext(path)
	return fmt.Sprintf("%s.%04d%s", strings.TrimSuffix(path, ext), n, ext)
}

// partNumber returns the number in a file name that could be that of a part of
// the collection at path, or of such a part's lock or draft. Otherwise it returns 0.
func partNumber(path, name string) int {
	base := filepath.Base(path)
	stem := strings.TrimSuffix(base, filepath.Ext(base)) + "."
	rest, hasStem := strings.CutPrefix(name, stem)
	if !hasStem {
		rest, hasStem = strings.CutPrefix(name, "."+stem)
	}
	if !hasStem {
		return 0
	}
	digits, _, _ := strings.Cut(rest, ".")
	n, _ := strconv.Atoi(digits)
	if n > 0 && (name == partPath(base, n) || commit.Owns(partPath(base, n), name)) {
		return n
	}
	return 0
}

// listNumbered returns the numbers of the files that are named like parts of
// path, in order, and of those beside which a killed job left a lock or a draft.
func listNumbered(files fsys.FS, path string) (numbers, littered []int, err error) {
	err = files.List(fsys.Dir(path), func(name string, _ fs.FileMode) {
		n := partNumber(path, name)
		switch {
		case n == 0:
		case commit.Owns(partPath(path, n), name):
			littered = append(littered, n)
		default:
			numbers = append(numbers, n)
		}
	})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot look for the parts of %s: %w", path, fsys.Cause(err))
	}
	slices.Sort(numbers)
	slices.Sort(littered)
	return numbers, slices.Compact(littered), nil
}

// A candidate is a file that is named like a part. Not each is one: collect.2025.h5 may be last year's collection.
type candidate struct {
	number   int
	previous int // the number of the last part before it, or 0

	unreadable bool
	// saysPart and saysWhole are what its root group says. The first release said neither.
	saysPart, saysWhole bool
	// firstWrittenAsIs means that its history begins with a job that wrote it under this very name.
	firstWrittenAsIs bool
}

func newCandidate(path string, number, previous int, root Root) candidate {
	return candidate{
		number: number, previous: previous,
		saysPart:         root.part > 0,
		saysWhole:        root.knowsOfParts && root.part == 0,
		firstWrittenAsIs: len(root.History) > 0 && strings.HasSuffix(root.History[0], " into "+filepath.Base(path)),
	}
}

// isPart decides whether the file belongs to the collection.
func (c candidate) isPart() bool {
	// Nobody pads a year or a label with zeros, and no series of parts jumps by hundreds.
	numberFits := c.number < 1000 || c.number-c.previous <= 100
	switch {
	case c.saysPart:
		return true
	case c.saysWhole:
		return false
	case c.number == c.previous+1:
		return true
	}
	return numberFits && (c.firstWrittenAsIs || c.unreadable)
}

// MayHaveParts reports whether [Files] is worth asking, since that lists a folder.
// It takes parts for gone if their first is, and the collection itself exists.
func MayHaveParts(files fsys.FS, path string) bool {
	if _, err := files.Stat(partPath(path, 1)); err == nil {
		return true
	}
	_, err := files.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Files returns the paths of the files that make up the collection at path:
// that itself, if it exists or there is no part, and then its parts.
func Files(files fsys.FS, path string) ([]string, error) {
	numbers, _, err := listNumbered(files, path)
	if err != nil {
		return nil, err
	}
	var paths []string
	previous := 0
	for _, n := range numbers {
		c := candidate{number: n, previous: previous, unreadable: true}
		if r, err := Open(files, partPath(path, n)); err == nil {
			c = newCandidate(r.Path, n, previous, r.Root)
			_ = r.Close() // It was only read.
		}
		if c.isPart() {
			paths = append(paths, partPath(path, n))
			previous = n
		}
	}
	if _, err := files.Stat(path); len(paths) > 0 && errors.Is(err, fs.ErrNotExist) {
		return paths, nil
	}
	return append([]string{path}, paths...), nil
}
