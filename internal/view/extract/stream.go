package extract

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// ToStream writes one file after the other, texts with two blank lines between
// them, which make each a gnuplot index. Files that were kept as bytes are
// written only if withBytes is set. Damaged values end the stream.
func (x *Extractor) ToStream(ctx context.Context, w io.Writer, withBytes bool) error {
	out := &stream{w: bufio.NewWriterSize(w, 64<<10)}
	content := contentWriter{format: x.Format}
	err := x.eachFile(ctx, x.Selection, func(f *origin.File) error {
		if f.Entries[0].Kind == schema.Bytes && !withBytes || f.Source().Folder || f.Entries[0].IsOriginal() {
			return nil
		}
		if x.Format != NPY {
			if err := out.separate(); err != nil {
				return err
			}
		}
		outcome, err := content.write(ctx, out, f)
		if err != nil {
			return err
		}
		x.Report(resultOf(f, pathOf(f, x.Format), outcome))
		return nil
	})
	return cmp.Or(err, out.w.Flush())
}

// A stream knows whether what went through it ended a line.
type stream struct {
	w         *bufio.Writer
	used      bool
	endedLine bool
}

func (s *stream) Write(p []byte) (int, error) {
	if len(p) > 0 {
		s.used = true
		s.endedLine = p[len(p)-1] == '\n'
	}
	return s.w.Write(p)
}

// separate puts two blank lines after the last file, if there was one.
func (s *stream) separate() error {
	if !s.used {
		return nil
	}
	gap := "\n\n\n"
	if s.endedLine {
		gap = "\n\n"
	}
	_, err := io.WriteString(s, gap)
	return err
}
