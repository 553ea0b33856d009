package extract

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/parse"
)

// writeCSV writes the values, under a line of column names if there are any.
func writeCSV(w io.Writer, t *parse.Table, read render.Rows) error {
	fields := t.Fields
	if t.Kind != parse.Records {
		fields = slices.Repeat([]parse.Field{{Kind: t.Kind, Size: 8}}, t.Cols)
	}
	out, cells := csv.NewWriter(w), make([]string, t.Cols)
	if named := len(t.Columns) == t.Cols; named || t.Kind == parse.Records {
		for i, f := range fields {
			if named {
				f.Name = t.Columns[i]
			}
			cells[i] = safetext.Cell(f.Name)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	err := read(func(rows []byte) error {
		for len(rows) > 0 {
			for i, f := range fields {
				cells[i], rows = csvCell(f.Kind, rows[:f.Size]), rows[f.Size:]
			}
			if err := out.Write(cells); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

func csvCell(kind parse.Kind, value []byte) string {
	if kind == parse.Text {
		return safetext.Cell(string(bytes.TrimRight(value, "\x00")))
	}
	bits := binary.LittleEndian.Uint64(value)
	switch f := math.Float64frombits(bits); {
	case kind == parse.Int64:
		return strconv.FormatInt(int64(bits), 10)
	case kind == parse.Uint64:
		return strconv.FormatUint(bits, 10)
	case math.IsInf(f, 1):
		return "Inf"
	default:
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
}
