package read

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// PartPath turns collect.h5 into collect.0001.h5.
func PartPath(path string, n int) string {
	ext := filepath.Ext(path)
	return fmt.Sprintf("%s.%04d%s", strings.TrimSuffix(path, ext), n, ext)
}

// PartNumber returns the number in a file name that could be that of a part of
// the collection at path, or of such a part's lock or draft. Otherwise it returns 0.
func PartNumber(path, name string) int {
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
	if n > 0 && (name == PartPath(base, n) || commit.Owns(PartPath(base, n), name)) {
		return n
	}
	return 0
}

// ListNumbered returns the numbers of the files that are named like parts of
// path, in order, and of those beside which a killed job left a lock or a draft.
func ListNumbered(files fsys.FS, path string) (numbers, littered []int, err error) {
	err = files.List(fsys.Dir(path), func(name string, _ fs.FileMode) {
		n := PartNumber(path, name)
		switch {
		case n == 0:
		case commit.Owns(PartPath(path, n), name):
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

// IsPart reports whether the file at path, whose name has the given number, is
// the part that follows the one numbered previous. r is nil if the file cannot be read.
func IsPart(path string, number, previous int, r *Reader) bool {
	c := candidate{number: number, previous: previous, unreadable: r == nil}
	if r != nil {
		c.saysPart = r.Part > 0
		c.saysWhole = r.KnowsOfParts && r.Part == 0
		c.firstWrittenAsIs = len(r.History) > 0 && strings.HasSuffix(r.History[0], " into "+filepath.Base(path))
	}
	return c.isPart()
}
