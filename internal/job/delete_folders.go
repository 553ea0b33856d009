package job

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
)

// holdRestlessRuns looks at all files of the runs' folders before any of them
// goes, and holds each run in which something has stirred since it was read.
func (d *deletion) holdRestlessRuns() {
	var inRuns []int
	for i, s := range d.sources {
		if s.Run != nil && !s.Stamp.IsFolder() {
			inRuns = append(inRuns, i)
		}
	}
	objections := make([]error, len(inRuns))
	d.each(len(inRuns), func(k int) {
		if s := d.sources[inRuns[k]]; s.Safe {
			objections[k] = s.Stamp.Glance(d.job.FS, s.Path)
		} else {
			objections[k] = errUnverified
		}
	})
	for k, i := range inRuns {
		if objection := objections[k]; objection != nil && !errors.Is(objection, fs.ErrNotExist) {
			d.sources[i].Run.Hold()
			d.failures[i] = objection
		}
	}
}

// removeFolders removes the folders among the sources that are empty, the deepest first.
func (d *deletion) removeFolders() {
	byDepth := map[int][]int{}
	for i, s := range d.sources {
		if s.Stamp.IsFolder() {
			depth := strings.Count(s.Path, "/")
			byDepth[depth] = append(byDepth[depth], i)
		}
	}
	for _, depth := range slices.Backward(slices.Sorted(maps.Keys(byDepth))) {
		level := byDepth[depth]
		d.each(len(level), func(k int) { d.record(level[k], d.removeFolder(level[k])) })
	}
}

func (d *deletion) removeFolder(i int) error {
	if objection := d.check(i); objection != nil {
		return objection
	}
	err := d.job.FS.RemoveFolder(d.sources[i].Path)
	// What is still in it has had its own message, if it deserves one. POSIX allows both errors.
	isOccupied := errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, syscall.EEXIST)
	isBehindLink := errors.Is(err, syscall.ENOTDIR)
	if isOccupied || isBehindLink {
		return errStays
	}
	return err
}
