package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// A writerFunc is an io.Writer that takes all or fails.
type writerFunc func(piece []byte) error

func (f writerFunc) Write(piece []byte) (int, error) { return len(piece), f(piece) }

func isStoredAsBytes(name string) bool { return strings.HasPrefix(name, schema.FilesGroup+"/") }

// writeText writes what the entries were made from, one after the other. A file that is
// kept as bytes is decompressed, and gives nothing if it is binary.
func writeText(ctx context.Context, inputs []*input, w io.Writer) error {
	var restorer reprint.Restorer
	for _, in := range inputs {
		entry, err := in.open()
		if err != nil {
			return err
		}
		if entry.Kind == schema.Bytes {
			err = writeBytes(ctx, entry, w)
		} else {
			_, err = origin.Single(entry).WriteText(ctx, w, &restorer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeBytes(ctx context.Context, entry view.Entry, w io.Writer) error {
	stored, into := io.Pipe()
	done := make(chan error)
	go func() {
		err := entry.Read(ctx, func(piece []byte) error {
			_, err := into.Write(piece)
			return err
		})
		into.CloseWithError(err)
		done <- err
	}()
	err := copyText(w, bufio.NewReader(stored))
	_ = stored.Close() // It never fails.
	if readErr := <-done; readErr != nil && !errors.Is(readErr, io.ErrClosedPipe) {
		return readErr
	}
	if err != nil {
		return fmt.Errorf("%s: %w", entry.Name, err)
	}
	return nil
}

func copyText(w io.Writer, r *bufio.Reader) error {
	head, _ := r.Peek(compression.HeadSize) // An error comes again below.
	if format := compression.Detect(head); format != compression.None {
		var plain compression.Reader
		plain.Reset(r, format)
		defer plain.Close()
		r = bufio.NewReader(&plain)
	}
	if start, _ := r.Peek(r.Size()); bytes.IndexByte(start, 0) >= 0 {
		return nil
	}
	_, err := io.Copy(w, r)
	return err
}
