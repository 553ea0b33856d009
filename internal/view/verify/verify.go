// Package verify checks a collection against its own checksums.
package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Health is the outcome for one file. Its counts are of datasets, or of a cube's runs.
type Health struct {
	Sound    int // they match their checksums
	Readable int // they decompress, but another program stored them without checksums
	Salvaged int // of the sound ones, from a bundle that was cut short
	Damaged  []Finding
	Skipped  []Finding // their values cannot be read here
}

// A Finding is about one dataset.
type Finding struct{ Name, Reason string }

// File reads all of the HDF5 file at path, on up to jobs CPUs.
func File(ctx context.Context, files fsys.FS, path string, jobs int) (Health, error) {
	var h Health
	r, err := store.Open(files, path)
	if err != nil {
		return h, err
	}
	err = r.Verify(ctx, jobs, h.add)
	h.sort()
	return h, errors.Join(err, r.Close())
}

func (h *Health) add(v store.Verdict) {
	switch {
	case v.Err != nil:
		h.Damaged = append(h.Damaged, Finding{v.Name, v.Err.Error()})
	case v.Skipped:
		h.Skipped = append(h.Skipped, Finding{v.Name, "its values are in another file, need a plug-in, or have an unusual type"})
	case v.Source == nil:
		h.Readable++
	default:
		h.Sound++
		if v.Source.Unchecked {
			h.Salvaged++
		}
	}
}

// sort makes the findings independent of which CPU was first.
func (h *Health) sort() {
	for _, findings := range [][]Finding{h.Damaged, h.Skipped} {
		slices.SortFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Name, b.Name) })
	}
}
