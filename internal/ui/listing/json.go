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
	"github.com/collecth5/collect-h5/internal/view/list"
)

// A jsonList prints each entry as it comes, on a line of its own.
type jsonList struct {
	out     *bufio.Writer
	started bool
}

// NewJSON returns a printer of one JSON object with the lists "runs" and "missing".
func NewJSON(out io.Writer) Printer { return &jsonList{out: bufio.NewWriterSize(out, bufferSize)} }

const jsonListStart = `{"runs":[`

func (j *jsonList) Add(line list.Line) error {
	b := j.out.AvailableBuffer()
	if j.started {
		b = append(b, ',')
	} else {
		b = append(b, jsonListStart...)
	}
	j.started = true
	b = append(b, '\n')
	b = appendObject(b, []attr.Attr{
		{Name: "file", Value: line.File},
		{Name: "name", Value: line.Name},
		{Name: "shape", Value: line.Shape},
		{Name: "type", Value: line.Type},
		{Name: "parameters", Value: line.Params},
	})
	_, err := j.out.Write(b)
	return err
}

func (j *jsonList) Close(missing []params.Row) error {
	var b []byte
	if !j.started {
		b = append(b, jsonListStart...)
	}
	b = append(b, "\n],\"missing\":"...)
	b = appendValue(b, missing)
	b = append(b, "}\n"...)
	_, err := j.out.Write(b)
	return cmp.Or(err, j.out.Flush())
}

// appendValue appends an attribute's value, a list, or as []attr.Attr an object.
func appendValue(b []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return safetext.AppendJSON(b, value)
	case int:
		return strconv.AppendInt(b, int64(value), 10)
	case int64:
		return strconv.AppendInt(b, value, 10)
	case float64:
		return appendFloat(b, value)
	case params.Row:
		return appendRow(b, value)
	case []attr.Attr:
		return appendObject(b, value)
	case []int:
		return appendArray(b, value)
	case []string:
		return appendArray(b, value)
	case []params.Row:
		return appendArray(b, value)
	case []any:
		return appendArray(b, value)
	case attr.Opaque, nil:
		return append(b, "null"...)
	}
	return safetext.AppendJSON(b, attr.Format(value))
}

// appendFloat keeps 1.0 a float. JSON has no NaN or Inf, so those are strings.
func appendFloat(b []byte, x float64) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return safetext.AppendJSON(b, attr.Format(x))
	}
	start := len(b)
	b = strconv.AppendFloat(b, x, 'g', -1, 64)
	if !bytes.ContainsAny(b[start:], ".e") {
		b = append(b, ".0"...)
	}
	return b
}

// appendRow puts a row of the parameter list on a line of its own.
func appendRow(b []byte, row params.Row) []byte {
	b = append(b, '\n')
	return appendObject(b, []attr.Attr{
		{Name: "path", Value: row.File},
		{Name: "line", Value: row.Line},
		{Name: "number", Value: row.Number},
		{Name: "text", Value: row.Text},
		{Name: "parameters", Value: row.Params},
	})
}

func appendObject(b []byte, members []attr.Attr) []byte {
	b = append(b, '{')
	for i, member := range members {
		if i > 0 {
			b = append(b, ',')
		}
		b = safetext.AppendJSON(b, member.Name)
		b = append(b, ':')
		b = appendValue(b, member.Value)
	}
	return append(b, '}')
}

func appendArray[T any](b []byte, values []T) []byte {
	b = append(b, '[')
	for i, value := range values {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendValue(b, value)
	}
	return append(b, ']')
}
