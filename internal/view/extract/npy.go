package extract

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// npyHeader returns what precedes the values in a NumPy .npy file.
func npyHeader(t element.Type, shape []int) []byte {
	dims := ""
	for _, n := range shape {
		dims += strconv.Itoa(n) + ","
	}
	dict := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }", npyType(t), dims)
	const align = 64
	header := []byte("\x93NUMPY\x01\x00LL")
	if len(dict)+align > math.MaxUint16 {
		header = []byte("\x93NUMPY\x02\x00LLLL")
	}
	dict += strings.Repeat(" ", align-1-(len(header)+len(dict))%align) + "\n"
	copy(header[8:], binary.LittleEndian.AppendUint32(nil, uint32(len(dict))))
	return append(header, dict...)
}

func npyType(t element.Type) string {
	if t.Class != element.Record {
		code := map[element.Class]string{element.Float: "<f", element.Int: "<i", element.Uint: "<u", element.String: "|S"}[t.Class]
		return fmt.Sprintf("'%s%d'", code, t.Size)
	}
	fields := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		// Python reads Go's escapes.
		fields[i] = fmt.Sprintf("(%+q, %s)", f.Name, npyType(f.Type))
	}
	return "[" + strings.Join(fields, ", ") + "]"
}
