package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// verifier is the [commit.Verifier] of a writer's drafts.
type verifier struct{ w *Writer }

// Key returns that by which a receipt knows the table.
func (t Ticket) Key() commit.Key { return commit.Key(t) }

func (v verifier) Found(key commit.Key) bool { return v.w.index.status(Ticket(key)).Verified }

func (v verifier) Verify(ctx context.Context, storage *commit.Draft, sealed fsys.File, size int64) error {
	f := v.w.edited[slices.IndexFunc(v.w.edited, func(f *file) bool { return f.draft.storage == storage })]
	f.draft.size = size
	r, err := read.NewReader(sealed, size, "the new "+f.path)
	if err != nil {
		return fmt.Errorf("verification failed: %w", err)
	}
	defer r.Close() //nolint:errcheck // It is only read.
	check := draftCheck{index: v.w.index, file: f, reader: r, watcher: v.w.cfg.Watcher}
	check.texts = &textCheck{index: v.w.index, file: f, sampler: newSampler(v.w.printsAll)}
	return check.run(ctx, v.w.cfg.Jobs, v.w.cfg.Thorough)
}

var errAttrs = h5.Damagef("its type, shape or attributes are not those that were written")

// draftCheck compares every entry of a sealed draft with what the index knows of it.
type draftCheck struct {
	index   *index
	file    *file
	reader  *read.Reader
	watcher Watcher
	texts   *textCheck

	found  int
	edited int // old entries that differ from their checksums
}

func (c *draftCheck) fail(name string, err error) error {
	return fmt.Errorf("verification failed: %w", c.reader.Fail(name, err))
}

func (c *draftCheck) run(ctx context.Context, jobs int, thorough bool) error {
	if schema.AttrsDigest(c.reader.Stored, false) != c.file.draft.root {
		return c.fail("/", errAttrs)
	}
	c.watcher.Phase("verifying", c.file.entries)
	err := verify.ReadBack(ctx, c.reader, verify.Pass{
		Jobs:     jobs,
		Thorough: thorough,
		// What somebody added to the old file is compared byte for byte, which needs no understanding of it.
		Skip:   func(e *schema.Entry) bool { return e.Filename == "" && e.Source == nil },
		Check:  c.texts.check,
		Visit:  func(b *verify.Reading, objection error) error { return c.entry(ctx, b, objection) },
		Missed: c.fail,
	})
	if err != nil {
		return err
	}
	if c.found != c.file.entries {
		return fmt.Errorf("verification failed: %s has %d entries instead of %d", c.reader.Path, c.found, c.file.entries)
	}
	if err := cmp.Or(c.file.draft.rest.Check(c.reader), c.texts.checkCutSources(c.reader, jobs)); err != nil {
		return fmt.Errorf("verification failed: %w", err)
	}
	return nil
}

func (c *draftCheck) entry(ctx context.Context, b *verify.Reading, objection error) error {
	s, _ := c.index.holder(b.Name)
	isHere := s != nil && s.file == c.file.id
	if c.file.draft.rest.Has(b.Name) && !isHere {
		return nil
	}
	err := b.Err
	switch {
	case err != nil:
	case s == nil:
		err = errors.New("it was not written under this name")
	case isHere: // Otherwise an earlier part has the name too, and this is only an old entry.
		err = c.compare(b, s)
	}
	err = cmp.Or(err, objection)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case h5.IsDamage(err) && isHere && s.state == stored && s.values == 0:
		return withRemedy(ReplaceDamaged, read.Damaged(c.file.path, fmt.Errorf("%s: %w", b.Name, err)))
	case err != nil:
		return c.fail(b.Name, err)
	}
	if isHere {
		s.readBack = true
	}
	c.found++
	c.watcher.Advance(1, int64(b.Rows*b.RowSize()))
	return nil
}

func (c *draftCheck) compare(b *verify.Reading, s *slot) error {
	switch {
	case b.Digest != s.digest && !c.isLinkToAmended(b):
		return errAttrs
	case (s.state != stored || s.values != 0) && (b.Skipped || b.Values != s.values):
		return schema.ErrValues
	case s.state == stored && b.Mismatch != nil: // It decompresses, so somebody may have edited it.
		c.warnOfEdit(b.Name, b.Mismatch.Error()+"; it was edited or is damaged")
	case s.state == stored && b.ParamsChanged():
		c.warnOfEdit(b.Name, verify.ParamsChanged)
	}
	return nil
}

// isLinkToAmended reports whether b is a further name of a dataset that was given other attributes.
func (c *draftCheck) isLinkToAmended(b *verify.Reading) bool {
	if b.Dataset.Names < 2 {
		return false
	}
	for t := range c.file.draft.amendments {
		if c.index.slots[t].digest == b.Digest {
			return true
		}
	}
	return false
}

func (c *draftCheck) warnOfEdit(name, what string) {
	const shown = 3
	c.edited++
	if c.edited <= shown {
		c.watcher.Alert("warning: %s: %s: %s (collect-h5 verify lists all such)", c.file.path, name, what)
	}
}
