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
