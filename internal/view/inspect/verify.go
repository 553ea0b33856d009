package inspect

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Health is the outcome of verifying one collection. Its counts are of datasets, or of a cube's runs.
type Health struct {
	Sound    int // they match their checksums
	Readable int // they decompress, but another program stored them without checksums
	Salvaged int // of the sound ones, from a bundle that was cut short
	Damaged  []Finding
	Skipped  []Finding // their values cannot be read here
}

// Finding is about one dataset.
type Finding struct{ Name, Reason string }

// Verify reads all of the collection at path, on up to jobs CPUs.
func Verify(ctx context.Context, files fsys.FS, path string, jobs int) (h Health, err error) {
	r, err := store.Open(files, path)
	if err != nil {
		return h, err
	}
	err = r.Verify(ctx, jobs, func(v store.Verdict) {
		switch {
		case v.Err != nil:
			h.Damaged = append(h.Damaged, Finding{v.Name, v.Err.Error()})
		case v.Skipped:
			h.Skipped = append(h.Skipped, Finding{v.Name, "its values are in another file, need a plug-in, or have an unusual type"})
		case v.Source == nil:
			h.Readable++
		default:
			if h.Sound++; v.Source.Unchecked {
				h.Salvaged++
			}
		}
	})
	for _, findings := range [][]Finding{h.Damaged, h.Skipped} {
		slices.SortFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Name, b.Name) })
	}
	return h, errors.Join(err, r.Close())
}
