package read

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Members are the files of some collections.
type Members struct {
	// Paths has each collection's own file, if that exists or there is no part, and then its parts.
	Paths []string
	// Missing has the parts that a later one shows to have existed. That the last is gone cannot be told.
	Missing []string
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

var partName = regexp.MustCompile(`^(.*)\.(\d{4,9})(\.[^./]*)?$`)

// WholeOf returns the collection of which path is named like a part, or "".
func WholeOf(path string) string {
	whole, _ := cutPartNumber(path)
	return whole
}

// cutPartNumber is the opposite of [PartPath]. It returns "" for a path that no part has.
func cutPartNumber(path string) (whole string, n int) {
	if !strings.Contains(path, ".0") && strings.Count(filepath.Base(path), ".") < 2 { // This spares nearly all names the pattern.
		return "", 0
	}
	match := partName.FindStringSubmatch(path)
	if match == nil {
		return "", 0
	}
	whole = match[1] + match[3]
	n, _ = strconv.Atoi(match[2]) // These are digits.
	if n == 0 || PartPath(whole, n) != path {
		return "", 0
	}
	return whole, n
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
		part := f.rootOf(PartPath(path, n))
		if !IsPart(PartPath(path, n), n, previous, part) {
			continue
		}
		if n > previous+1 {
			m.Missing = append(m.Missing, f.missingBefore(path, previous, n, numbers, part)...)
		}
		m.Paths = append(m.Paths, PartPath(path, n))
		previous = n
	}
	if exists || len(m.Paths) == 0 {
		m.Paths = slices.Insert(m.Paths, 0, path)
	}
	return m, nil
}

// rootOf returns a closed reader, of which the root group stays known, or nil.
func (f *memberFinder) rootOf(path string) *Reader {
	r, err := Open(f.files, path)
	if err == nil {
		_ = r.Close() // It was only read.
	}
	return r
}

// missingBefore returns the parts between two numbers that have not been merged into the collection's own file.
func (f *memberFinder) missingBefore(path string, previous, next int, present []int, nextPart *Reader) (missing []string) {
	var merged []string
	// Numbers start anew once all parts are merged, so only a merge since the next was written counts.
	if whole := f.rootOf(path); whole != nil && (nextPart == nil || lastMerge(whole.Root) >= firstJob(nextPart.Root)) {
		merged = whole.Merged
	}
	const mostMissing = 10_000 // A part that was renamed may have any number.
	for n := previous + 1; n < min(next, previous+mostMissing); n++ {
		part := PartPath(path, n)
		if !slices.Contains(present, n) && !slices.Contains(merged, filepath.Base(part)) {
			missing = append(missing, part)
		}
	}
	return missing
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

// DescribeMissing says which parts are missing, or returns "".
func (m Members) DescribeMissing() string {
	const mostNamed = 5
	switch n := len(m.Missing); {
	case n == 0:
		return ""
	case n == 1:
		return fmt.Sprintf("the part %s is missing", m.Missing[0])
	case n <= mostNamed:
		return fmt.Sprintf("the parts %s are missing", strings.Join(m.Missing, ", "))
	default:
		return fmt.Sprintf("%d parts are missing, the first of them %s and the last %s", n, m.Missing[0], m.Missing[n-1])
	}
}
