package read

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Members are the files of some collections.
type Members struct {
	// Paths has each collection's own file, if that exists or there is no part, and then its parts.
	Paths   []string
	Missing MissingParts
}

// AllMembers returns the files of the collections at paths. A part that is among
// the paths itself, as with collect*.h5, is not added a second time.
func AllMembers(files fsys.FS, paths []string) (Members, error) {
	return (&memberFinder{files: files, listsAny: true}).find(paths)
}

// LikelyMembers is [AllMembers], but lists a folder of many thousand files only
// if a collection in it has one of its first few parts, or no file of its own.
func LikelyMembers(files fsys.FS, paths []string) (Members, error) {
	return (&memberFinder{files: files}).find(paths)
}

// memberFinder lists each folder once, however many collections are in it.
type memberFinder struct {
	files    fsys.FS
	listsAny bool
	// numbered has for each folder the numbers of the files that are named like parts, by their collection's name.
	numbered map[string]map[string][]int
}

func (f *memberFinder) find(paths []string) (all Members, err error) {
	f.numbered = map[string]map[string][]int{}
	isNamed := map[string]bool{}
	for _, path := range paths {
		isNamed[absolute(path)] = true
	}
	namedParts := map[string]int{}
	for _, path := range paths {
		members, err := f.membersOf(path)
		if err != nil {
			return all, err
		}
		for _, member := range members.Paths {
			if member == path || !isNamed[absolute(member)] {
				all.Paths = append(all.Paths, member)
			}
		}
		all.Missing = append(all.Missing, members.Missing...)

		// Whoever names several parts of a collection means all of them.
		whole := WholeOf(path)
		namedParts[whole]++
		if whole != "" && namedParts[whole] == 2 && !isNamed[absolute(whole)] {
			if members, err = f.membersOf(whole); err != nil {
				return all, err
			}
			all.Missing = append(all.Missing, members.Missing...)
		}
	}
	return all, nil
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// WholeOf returns the collection of which path is named like a part, or "".
func WholeOf(path string) string {
	whole, _ := cutPartNumber(path)
	return whole
}

// cutPartNumber is the opposite of [PartPath]. It returns "" for a path that no part has.
func cutPartNumber(path string) (whole string, n int) {
	for _, ext := range []string{filepath.Ext(path), ""} {
		stem := strings.TrimSuffix(path, ext)
		number := filepath.Ext(stem)
		whole = strings.TrimSuffix(stem, number) + ext
		if n, _ = strconv.Atoi(strings.TrimPrefix(number, ".")); n > 0 && PartPath(whole, n) == path {
			return whole, n
		}
	}
	return "", 0
}

// membersOf returns the files of one collection.
func (f *memberFinder) membersOf(path string) (m Members, err error) {
	_, err = f.files.Stat(path)
	exists := !errors.Is(err, fs.ErrNotExist)
	numbers, err := f.numbersOf(path, exists)
	if err != nil {
		return m, err
	}
	previous := 0
	for _, n := range numbers {
		part := f.open(PartPath(path, n))
		if !IsPart(PartPath(path, n), n, previous, part) {
			continue
		}
		if n > previous+1 {
			m.Missing = append(m.Missing, MissingBetween(path, previous, n, numbers, rootOf(f.open(path)), rootOf(part))...)
		}
		m.Paths = append(m.Paths, PartPath(path, n))
		previous = n
	}
	if exists || len(m.Paths) == 0 {
		m.Paths = slices.Insert(m.Paths, 0, path)
	}
	return m, nil
}

// open returns a closed reader, of which the root group stays known, or nil.
func (f *memberFinder) open(path string) *Reader {
	r, err := Open(f.files, path)
	if err == nil {
		_ = r.Close() // It was only read.
	}
	return r
}

func rootOf(r *Reader) schema.Root {
	if r == nil {
		return schema.Root{}
	}
	return r.Root
}

// MissingParts are the paths of parts that a later one shows to have existed. That the last is gone cannot be told.
type MissingParts []string

// MissingBetween returns the parts of the collection at path between two numbers,
// but for those that are present or have been merged into the collection's own
// file. whole and following are the root groups of that file and of the next part.
func MissingBetween(path string, previous, next int, present []int, whole, following schema.Root) (missing MissingParts) {
	// Numbers start anew once all parts are merged, so only a merge since the next was written counts.
	mergeCounts := lastMerge(whole) >= firstJob(following)
	const mostMissing = 10_000 // A part that was renamed may have any number.
	for n := previous + 1; n < min(next, previous+mostMissing); n++ {
		part := PartPath(path, n)
		isMerged := mergeCounts && slices.Contains(whole.Merged, filepath.Base(part))
		if !isMerged && !slices.Contains(present, n) {
			missing = append(missing, part)
		}
	}
	return missing
}

// String says which parts are missing, if any are.
func (m MissingParts) String() string {
	const mostNamed = 5
	switch n := len(m); {
	case n == 1:
		return fmt.Sprintf("the part %s is missing", m[0])
	case n <= mostNamed:
		return fmt.Sprintf("the parts %s are missing", strings.Join(m, ", "))
	default:
		return fmt.Sprintf("%d parts are missing, the first of them %s and the last %s", n, m[0], m[n-1])
	}
}

// firstJob and lastMerge return times from a file's history, which compare as texts, or "".
func firstJob(r schema.Root) string {
	if len(r.History) == 0 {
		return ""
	}
	time, _, _ := strings.Cut(r.History[0], " ")
	return time
}

func lastMerge(r schema.Root) (last string) {
	for _, line := range r.History {
		if time, rest, _ := strings.Cut(schema.WithoutCommand(line), " "); strings.Contains(rest, " merged ") {
			last = max(last, time)
		}
	}
	return last
}

// numbersOf returns the numbers of the files that are named like parts of path, in order.
func (f *memberFinder) numbersOf(path string, exists bool) ([]int, error) {
	folder := fsys.Dir(path)
	if f.numbered[folder] == nil {
		if exists && !f.listsAny && f.isLarge(folder) && !f.hasEarlyPart(path) {
			return nil, nil
		}
		numbered := map[string][]int{}
		err := f.files.List(folder, func(name string, _ fs.FileMode) {
			if whole, n := cutPartNumber(name); whole != "" {
				numbered[whole] = append(numbered[whole], n)
			}
		})
		// A folder may let its files be read without letting itself be listed.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && (!exists || f.hasEarlyPart(path)) {
			return nil, fmt.Errorf("cannot look for the parts of %s: %w", path, fsys.Cause(err))
		}
		f.numbered[folder] = numbered
	}
	numbers := f.numbered[folder][filepath.Base(path)]
	slices.Sort(numbers)
	return numbers, nil
}

func (f *memberFinder) isLarge(folder string) bool {
	const largeFolder = 128 << 10 // in bytes of its entries
	info, err := f.files.Stat(folder)
	return err != nil || info.Size > largeFolder
}

func (f *memberFinder) hasEarlyPart(path string) bool {
	const early = 4
	for n := 1; n <= early; n++ {
		if _, err := f.files.Stat(PartPath(path, n)); err == nil {
			return true
		}
	}
	return false
}
