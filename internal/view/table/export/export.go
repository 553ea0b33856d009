// Package export writes a tidy table as CSV, TSV or Parquet.
package export

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/collecth5/collect-h5/internal/view/table"
)

// A Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	CSV     Format = ".csv"
	TSV     Format = ".tsv"
	Parquet Format = ".parquet"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(name string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(name)))
	if format != CSV && format != TSV && format != Parquet {
		return "", fmt.Errorf("the table's name %q must end in .csv, .tsv or .parquet", name)
	}
	return format, nil
}

// A writer is a sink that has written everything when it is closed.
type writer interface {
	table.Sink
	Close() error
}

// Write writes all of t to w.
func Write(ctx context.Context, w io.Writer, t *table.Table, format Format) error {
	out, err := newWriter(w, t, format)
	if err != nil {
		return err
	}
	if err := t.Write(ctx, out); err != nil {
		return err
	}
	return out.Close()
}

func newWriter(w io.Writer, t *table.Table, format Format) (writer, error) {
	switch format {
	case Parquet:
		return newParquetWriter(w, t.Columns)
	case TSV:
		return newTextWriter(w, t.Columns, '\t'), nil
	}
	return newTextWriter(w, t.Columns, ','), nil
}
