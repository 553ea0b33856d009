package extract

import (
	"cmp"
	"context"
	"io"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// compressionOf returns how a file is to be compressed in a folder. A table that was
// collected with its whole tree keeps its name, since the scripts in that look for it.
// That matters only where the collection lacks the file's original.
func compressionOf(f *origin.File, format string) compression.Format {
	if source := f.Source(); format != Text || !source.Gunzipped || source.Mode == 0 {
		return compression.None
	}
	_, named := compression.CutExt(f.Name)
	return named
}

// writeFile is write for a file in a folder.
func (c *contentWriter) writeFile(ctx context.Context, w io.Writer, f *origin.File) (Outcome, error) {
	format := compressionOf(f, c.format)
	if format == compression.None {
		return c.write(ctx, w, f)
	}
	compressor, err := compression.NewWriter(w, format)
	if err != nil {
		return Failed, err
	}
	outcome, err := c.write(ctx, compressor, f)
	if outcome == Exact {
		outcome = Recompressed
	}
	return outcome, cmp.Or(err, compressor.Close())
}

// originals puts the original of a compressed file in the place of its tables, and sees that it is written once.
type originals map[string]bool

// choose returns what to write for f, or nil.
func (seen originals) choose(f *origin.File, format string) *origin.File {
	if original := f.Original(); original != nil && format == Text {
		f = original
	}
	if !f.Entries[0].IsOriginal() {
		return f
	}
	if seen[f.Name] || format != Text {
		return nil
	}
	seen[f.Name] = true
	return f
}
