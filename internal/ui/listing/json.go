package listing

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math"
	"strconv"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A jsonList prints each run as it comes, on a line of its own.
type jsonList struct {
	out *bufio.Writer
	n   int
}

// NewJSON returns a printer of one JSON object with the lists "runs" and "missing".
func NewJSON(out io.Writer) Printer { return &jsonList{out: bufio.NewWriterSize(out, 64<<10)} }

func (j *jsonList) start() []byte {
	if j.n == 0 {
		return append(j.out.AvailableBuffer(), `{"runs":[`...)
	}
	return j.out.AvailableBuffer()
}

func (j *jsonList) Add(r Run) error {
	b := safetext.AppendJSON(append(comma(j.start(), j.n), "\n{\"file\":"...), r.File)
	j.n++
	b = safetext.AppendJSON(append(b, `,"name":`...), r.Name)
	b = append(b, `,"shape":[`...)
	for i, n := range r.Shape {
		b = strconv.AppendInt(comma(b, i), int64(n), 10)
	}
	b = safetext.AppendJSON(append(b, `],"type":`...), r.Type)
	_, err := j.out.Write(append(appendObject(append(b, `,"parameters":`...), r.Params), '}'))
	return err
}

func (j *jsonList) Close(missing []params.Row) error {
	_, err := j.out.Write(append(appendMissing(append(j.start(), "\n],"...), missing), "}\n"...))
	return cmp.Or(err, j.out.Flush())
}

func appendMissing(b []byte, rows []params.Row) []byte {
	b = append(b, `"missing":[`...)
	for i, row := range rows {
		b = appendObject(append(comma(b, i), '\n'), []attr.Attr{
			{Name: "path", Value: row.File}, {Name: "line", Value: int64(row.Line)}, {Name: "number", Value: int64(row.Number)},
			{Name: "text", Value: row.Text}, {Name: "parameters", Value: row.Params},
		})
	}
	return append(b, ']')
}

func appendObject(b []byte, members []attr.Attr) []byte {
	b = append(b, '{')
	for i, m := range members {
		b = appendValue(append(safetext.AppendJSON(comma(b, i), m.Name), ':'), m.Value)
	}
	return append(b, '}')
}

func comma(b []byte, i int) []byte {
	if i > 0 {
		return append(b, ',')
	}
	return b
}

// appendValue keeps a value's type: 1.0 stays a float. JSON has no NaN or Inf, so those are strings.
func appendValue(b []byte, v any) []byte {
	switch v := v.(type) {
	case int64:
		return strconv.AppendInt(b, v, 10)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			break
		}
		start := len(b)
		if b = strconv.AppendFloat(b, v, 'g', -1, 64); !bytes.ContainsAny(b[start:], ".e") {
			b = append(b, ".0"...)
		}
		return b
	case []attr.Attr:
		return appendObject(b, v)
	case []string:
		return appendArray(b, v)
	case []any:
		return appendArray(b, v)
	case attr.Opaque, nil:
		return append(b, "null"...)
	}
	return safetext.AppendJSON(b, attr.Format(v))
}

func appendArray[T any](b []byte, values []T) []byte {
	b = append(b, '[')
	for i, v := range values {
		b = appendValue(comma(b, i), v)
	}
	return append(b, ']')
}
