package job

import (
	"os"
	"slices"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// RecordedList returns the parameter list whose paths the options of the
// collection at path record, given the lists that it stores. If preferFiles, it
// is read again where that works, since the sweep may have grown.
func RecordedList(path string, options schema.Options, stored []params.Batch, preferFiles bool) (params.Batch, error) {
	paths := schema.PathsBeside(path, options.Params)
	var asStored params.Batch
	for _, list := range stored {
		if slices.Equal(list.Paths(), paths) {
			asStored = list
		}
	}
	if asStored != nil && (!preferFiles || slices.ContainsFunc(paths, isNoRegularFile)) {
		return asStored, nil
	}
	if !preferFiles && slices.ContainsFunc(paths, isNoRegularFile) {
		return nil, nil
	}
	files, err := params.ReadLists(paths)
	if err == nil && asStored != nil && asStored.Covers(files) {
		return asStored, nil
	}
	if err == nil {
		_, err = options.Naming([]params.Batch{files}).Rules()
	}
	switch {
	case err == nil:
		return files, nil
	case asStored != nil:
		return asStored, nil
	}
	return nil, err
}

// isNoRegularFile is also true of a pipe, which would not give the list a second time.
func isNoRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err != nil || !info.Mode().IsRegular()
}
