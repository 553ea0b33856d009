package extract

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// The versions of the format differ only in how many bytes tell the header's length.
type npyVersion struct {
	magic      string
	lengthSize int
}

var (
	npyVersion1 = npyVersion{"\x93NUMPY\x01\x00", 2}
	npyVersion2 = npyVersion{"\x93NUMPY\x02\x00", 4}
)

// npyHeader returns what precedes the values in a NumPy .npy file.
func npyHeader(t element.Type, shape []int) []byte {
	dims := ""
	for _, n := range shape {
		dims += strconv.Itoa(n) + ","
	}
	dict := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }", npyType(t), dims)

	const align = 64
	version := npyVersion1
	if len(dict)+align > math.MaxUint16 {
		version = npyVersion2
	}
	used := len(version.magic) + version.lengthSize + len(dict)
	dict += strings.Repeat(" ", align-1-used%align) + "\n"
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(dict)))
	return slices.Concat([]byte(version.magic), length[:version.lengthSize], []byte(dict))
}

var npyCodes = map[element.Class]string{element.Float: "<f", element.Int: "<i", element.Uint: "<u", element.String: "|S"}

func npyType(t element.Type) string {
	if t.IsComplex() {
		return "'<c16'"
	}
	if t.Class != element.Record {
		return fmt.Sprintf("'%s%d'", npyCodes[t.Class], t.Size)
	}
	fields := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		// Python reads Go's escapes.
		fields[i] = fmt.Sprintf("(%+q, %s)", f.Name, npyType(f.Type))
	}
	return "[" + strings.Join(fields, ", ") + "]"
}
