package store

import (
	"cmp"
	"context"
	"fmt"
)

// Verdict is the outcome of checking one entry.
type Verdict struct {
	*Entry
	// Err says what is damaged, without naming the file or the entry.
	Err error
	// Warning says what has changed, in a way that a user may have meant, or is "".
	Warning string
	// Skipped means that the values could not be read here, which is no damage:
	// they are in another file, need a plug-in, or have an exotic type.
	Skipped bool
}

const paramsChanged = "a parameter that was stored as text has been changed or removed since; if you did not edit it, it is damaged"

// Verify decompresses every entry, on up to jobs CPUs, and compares it with its
// checksums; one whose Source is nil has none. libhdf5 must find each, and read
// a sample alike. Verify calls report for each, one call at a time, in no fixed
// order, and for the name "/" if the recorded options, the lists or an index of names are damaged.
func (r *Reader) Verify(ctx context.Context, jobs int, report func(Verdict)) error {
	return r.verify(ctx, jobs, false, report)
}

// VerifyThoroughly is Verify in which libhdf5 reads every entry too.
func (r *Reader) VerifyThoroughly(ctx context.Context, jobs int, report func(Verdict)) error {
	return r.verify(ctx, jobs, true, report)
}

func (r *Reader) verify(ctx context.Context, jobs int, thorough bool, report func(Verdict)) error {
	if r.optionsChanged {
		report(Verdict{Entry: &Entry{Name: "/", Kind: Other}, Err: errOptionsChanged})
	}
	if _, err := parseLists(r.Path, r.lists.String()); err != nil {
		report(Verdict{Entry: &Entry{Name: "/", Kind: Other}, Err: err})
	}
	missed := false
	return r.hear(ctx, hearing{
		jobs:     jobs,
		thorough: thorough,
		skip:     func(*Entry) bool { return false },
		visit: func(b *readBack, objection error) error {
			v := Verdict{Entry: b.Entry, Err: cmp.Or(b.err, b.mismatch, objection), Skipped: b.skipped}
			if v.Err == nil && b.ParamsChanged() {
				v.Warning = paramsChanged
			}
			if ctx.Err() == nil {
				report(v)
			}
			return nil
		},
		// The entry has had its verdict, and the fault is in an index.
		missed: func(name string, err error) error {
			if !missed {
				report(Verdict{Entry: &Entry{Name: "/", Kind: Other}, Err: fmt.Errorf("%s: %w", name, err)})
			}
			missed = true
			return nil
		},
	})
}
