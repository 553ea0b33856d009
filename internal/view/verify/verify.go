// Package verify checks a collection against its own checksums.
package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Health is the outcome for one file. Its counts are of datasets, or of a cube's runs.
type Health struct {
	Sound    int // they match their checksums
	Readable int // they decompress, but another program stored them without checksums
	Salvaged int // of the sound ones, from a bundle that was cut short
	Damaged  []Finding
	Skipped  []Finding // their values cannot be read here
	Changed  []Finding // sound, but for something that a user may have edited
}

// A Finding is about one dataset.
type Finding struct{ Name, Reason string }

// A Verifier checks one HDF5 file after another.
type Verifier struct {
	FS   fsys.FS
	Jobs int // CPUs

	// Thorough has libhdf5 read every dataset, and prints every table back. Without
	// it libhdf5 reads a sample, and tables are printed back if they have a difference.
	Thorough bool
}

// File reads all of the HDF5 file at path.
func (v *Verifier) File(ctx context.Context, path string) (Health, error) {
	var h Health
	someToPrint, err := v.checkSums(ctx, path, &h)
	if err == nil && someToPrint {
		err = v.checkTexts(ctx, path, &h)
	}
	h.sort()
	return h, err
}

func (v *Verifier) checkSums(ctx context.Context, path string, h *Health) (someToPrint bool, err error) {
	r, err := read.Open(v.FS, path)
	if err != nil {
		return false, err
	}
	err = verify.File(ctx, r, v.Jobs, v.Thorough, func(verdict verify.Result) {
		h.add(verdict)
		someToPrint = someToPrint || v.printsBack(verdict.Entry)
	})
	return someToPrint, errors.Join(err, r.Close())
}

func (h *Health) add(v verify.Result) {
	if v.Warning != "" {
		h.Changed = append(h.Changed, Finding{v.Name, v.Warning})
	}
	switch {
	case v.Err != nil:
		h.Damaged = append(h.Damaged, Finding{v.Name, v.Err.Error()})
	case v.Whole:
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
	for _, findings := range [][]Finding{h.Damaged, h.Skipped, h.Changed} {
		slices.SortFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Name, b.Name) })
	}
}
