package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// printsBack reports whether e makes it worth printing its file back.
func (v *Verifier) printsBack(e *schema.Entry) bool {
	return e.Kind == schema.Numbers && (v.Thorough || e.Difference != "")
}

// checkTexts does what extract would do, and compares the texts with their sources'
// checksums. It passes over what h already knows to be damaged or unreadable.
func (v *Verifier) checkTexts(ctx context.Context, path string, h *Health) error {
	reported := map[string]bool{}
	for _, finding := range slices.Concat(h.Damaged, h.Skipped) {
		reported[finding.Name] = true
	}
	var restorers parallel.Pool[reprint.Restorer]
	batch := view.Batch[*origin.File, *origin.File]{
		Jobs: v.Jobs,
		Work: func(f *origin.File) (misprinted *origin.File, err error) {
			restorer := restorers.Get()
			defer restorers.Put(restorer)
			err = f.CheckText(ctx, restorer)
			if errors.Is(err, reprint.ErrMismatch) {
				return f, nil
			}
			return nil, err
		},
		Done: func(misprinted *origin.File) error {
			if misprinted != nil {
				h.condemn(misprinted.Last().Entry, reprint.ErrMismatch)
			}
			return nil
		},
	}
	joiner := origin.Joiner{Visit: func(f *origin.File) error {
		wanted := slices.ContainsFunc(f.Entries, func(entry view.Entry) bool { return v.printsBack(entry.Entry) })
		if !wanted || !f.IsPromised() {
			return nil
		}
		return batch.Add(f, f.Footprint())
	}}

	collection := view.Open(v.FS, []string{path})
	defer func() { _ = collection.Close() }() // It was only read.
	err := collection.Walk(ctx, &view.Selection{}, func(entry view.Entry, err error) error {
		if err != nil || reported[entry.Name] {
			return nil
		}
		return joiner.Add(ctx, entry)
	})
	if err != nil {
		return err
	}
	return cmp.Or(joiner.Flush(ctx), batch.Flush())
}

// condemn counts an entry as damaged that was counted as sound.
func (h *Health) condemn(e *schema.Entry, cause error) {
	h.Sound--
	if e.Source.Unchecked {
		h.Salvaged--
	}
	h.Damaged = append(h.Damaged, Finding{e.Name, cause.Error()})
}
