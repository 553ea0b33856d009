package commit

import (
	"context"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Source is a file that a job has read, and would like to delete.
type Source struct {
	Path  string
	Stamp *source.Stamp
	// Safe means that all of it is in what was verified.
	Safe bool
	// IsCollection means that other jobs may add to it, so it goes only under its own lock.
	IsCollection bool
	// Run is the run's folder that it is part of, and whose files go all or not at all. It may be nil.
	Run *source.Run
}

// A Verifier judges a publication.
type Verifier interface {
	// Verify fails unless a draft, as it comes back from storage in file, holds what it should.
	Verify(ctx context.Context, d *Draft, file fsys.File, size int64) error
	// Sources says for each source whether all of it is safe. It is asked once every draft has passed.
	Sources() []Source
}

// A Receipt proves that sources are verified in durable, published files. Only
// [Publication.Publish] makes one, and nothing is deleted without one. The zero
// Receipt covers no source.
type Receipt struct{ sources []Source }

// Sources returns the sources that the publication was about, safe or not.
func (r Receipt) Sources() []Source { return r.sources }

// receiptFrom is called once all that v has verified is published.
func receiptFrom(v Verifier) Receipt { return Receipt{v.Sources()} }
