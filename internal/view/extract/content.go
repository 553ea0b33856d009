package extract

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// A contentWriter turns files into bytes. It keeps its buffers, and serves one
// goroutine at a time.
type contentWriter struct {
	format   string
	restorer reprint.Restorer
}

func (c *contentWriter) write(ctx context.Context, w io.Writer, f *origin.File) (Outcome, error) {
	first := f.Entries[0]
	switch {
	case first.Kind == schema.Bytes:
		return Exact, f.WriteStored(ctx, w)
	case c.format == CSV:
		return Exported, writeCSV(w, first, f.Rows(ctx))
	case c.format == NPY:
		if _, err := w.Write(npyHeader(first.Type, first.Shape)); err != nil {
			return Failed, err
		}
		return Exported, f.WriteStored(ctx, w)
	}
	exact, err := f.WriteText(ctx, w, &c.restorer)
	switch {
	case exact:
		return Exact, err
	case slices.ContainsFunc(f.Entries, func(entry view.Entry) bool { return entry.HasLostText() }):
		return Diminished, err
	case f.IsPromised():
		return Misprinted, err
	}
	return Reprinted, err
}

// pathOf returns the path for f, which has no ".." and no leading slash.
func pathOf(f *origin.File, format string) string {
	name := f.Name
	if f.Source().Gunzipped && compressionOf(f, format) == compression.None {
		name = withoutCompression(name)
	}
	switch {
	case f.Entries[0].Kind == schema.Bytes:
		name = strings.TrimPrefix(name, schema.FilesGroup+"/")
	case format != Text:
		// Other extensions stay, so that run.out and run.err do not become one name.
		name = trimExtension(name, ".dat")
		name = trimExtension(name, "."+format) + "." + format
	}
	return source.Clean(name)
}

func withoutCompression(name string) string {
	folder, base := path.Split(name)
	base, _ = compression.CutExt(base)
	return folder + base
}

func trimExtension(name, ext string) string {
	if strings.EqualFold(path.Ext(name), ext) && len(path.Base(name)) > len(ext) {
		return name[:len(name)-len(ext)]
	}
	return name
}

// resultOf returns the result for a file that was written, or was there.
func resultOf(f *origin.File, path string, outcome Outcome) Result {
	r := Result{Path: path, Outcome: outcome}
	if f.Source().Unchecked {
		r.Note = "it was salvaged from a bundle that was cut short, and may hold wrong values"
	}
	return r
}
