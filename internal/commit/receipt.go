package commit

import (
	"context"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// A Key stands for one thing that an output holds, such as a table or a member of a bundle.
type Key uint64

// A Verifier reads back what is about to be published.
type Verifier interface {
	// Verify fails unless a draft, as it comes back from storage in file, holds what it should.
	Verify(ctx context.Context, d *Draft, file fsys.File, size int64) error
	// Found reports whether it has read the thing of a key back from storage. It
	// knows nothing of sources, so it cannot declare one safe.
	Found(Key) bool
}

// A Receipt proves that what a verifier has found is in durable, published files.
// Only [Publication.Publish] makes one, and nothing is deleted without one. The
// zero Receipt covers nothing.
type Receipt struct{ verifier Verifier }

// Covers reports whether there was a publication, and it holds the things of all these keys.
func (r Receipt) Covers(keys []Key) bool {
	if r.verifier == nil {
		return false
	}
	for _, key := range keys {
		if !r.verifier.Found(key) {
			return false
		}
	}
	return true
}
