package store

import (
	"cmp"
	"context"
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
// order, and for the name "/" if the recorded options are damaged.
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
	judge, err := newJudge(r, thorough)
	if err != nil {
		return r.fail("", err)
	}
	defer judge.close()
	skipNone := func(*Entry) bool { return false }
	return r.readAll(ctx, jobs, skipNone, func(b *readBack) error {
		v := Verdict{Entry: b.Entry, Err: cmp.Or(b.err, b.mismatch), Skipped: b.skipped}
		if v.Err == nil {
			v.Err = judge.confirm(ctx, b)
		}
		if v.Err == nil && b.paramsChanged() {
			v.Warning = paramsChanged
		}
		if ctx.Err() == nil {
			report(v)
		}
		return nil
	})
}
