package harness

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// A judge reads one file as docs/format.md describes it. It asks libhdf5, which
// also undoes the filters, so none of our reading or decoding has a say.
type judge struct {
	t    testing.TB
	root libhdf5.Object

	// tables has the values as [TableText] would print them, and order has their names.
	tables map[string]string
	order  []string
	// files has the bytes of all below /_files, by their paths from there.
	files map[string]string
}

// judgeFile ends the test unless libhdf5 can read all tables of the file.
func judgeFile(t testing.TB, name string) *judge {
	t.Helper()
	content, err := os.ReadFile(name)
	Check(t, err)
	file, err := libhdf5.Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatalf("libhdf5 cannot open %s: %v", name, err)
	}
	defer func() { Check(t, file.Close()) }()

	j := &judge{t: t, root: file.Root(), tables: map[string]string{}, files: map[string]string{}}
	if j.has("source_name") && j.has("data") {
		j.readCube()
	} else {
		j.walk(".", nil, j.readTable)
	}
	if j.has("_files") {
		j.walk("_files", nil, j.readFile)
	}
	return j
}

func (j *judge) has(name string) bool {
	has, err := j.root.Has(name)
	Check(j.t, err)
	return has
}

// walk visits the datasets below a group. above has the addresses of the
// groups on the way there, since a user's link may lead back to one of them.
func (j *judge) walk(group string, above []uint64, visit func(name string)) {
	object, err := j.root.Open(group)
	Check(j.t, err)
	var members []string
	Check(j.t, object.Links(func(name string, hard bool) {
		if hard {
			members = append(members, path.Join(group, name))
		}
	}))
	Check(j.t, object.Close())

	for _, name := range members {
		id, err := j.root.Identify(name)
		Check(j.t, err)
		if id.IsDataset {
			visit(name)
		} else if name != "_files" && !slices.Contains(above, id.Address) {
			j.walk(name, append(above, id.Address), visit)
		}
	}
}

func (j *judge) describe(name string) *h5.Dataset {
	dataset, err := j.root.Open(name)
	Check(j.t, err)
	contents, err := dataset.Describe()
	Check(j.t, err)
	Check(j.t, dataset.Close())
	return contents
}

// read returns all elements of a dataset, converted to the given type.
func (j *judge) read(name string, as element.Type, shape []int) []byte {
	size := as.Size
	for _, length := range shape {
		size *= length
	}
	if size == 0 {
		return nil
	}
	dataset, err := j.root.Open(name)
	Check(j.t, err)
	values := make([]byte, size)
	if err := dataset.Read(as, make([]int, len(shape)), shape, values); err != nil {
		j.t.Fatalf("libhdf5 cannot read %s: %v", name, err)
	}
	Check(j.t, dataset.Close())
	return values
}

func (j *judge) readFile(name string) {
	j.files[strings.TrimPrefix(name, "_files/")] = string(j.read(name, element.Byte, j.describe(name).Shape))
}

// readTable passes over a dataset that is no table of numbers.
func (j *judge) readTable(name string) {
	contents := j.describe(name)
	shape := contents.Shape
	if !contents.Type.IsNumber() || len(shape) > 2 {
		return
	}
	columns := 1
	if len(shape) == 2 || len(shape) == 1 && j.wasARow(name) {
		columns = shape[len(shape)-1]
	}
	j.add(name, j.read(name, element.Float64, shape), columns)
}

func (j *judge) wasARow(name string) bool {
	value, err := j.root.AttrOf(name, "source_info")
	Check(j.t, err)
	info, _ := value.(string) // another program's table has none
	words, _, _ := strings.Cut(info, "format=")
	return slices.Contains(strings.Fields(words), "row")
}

func (j *judge) readCube() {
	shape := j.describe("data").Shape
	layers := j.read("data", element.Float64, shape)
	layerSize := shape[1] * shape[2] * element.Float64.Size

	list := j.describe("source_name")
	if list.Shape[0] != shape[0] {
		j.t.Fatalf("a cube has %d layers and %d names", shape[0], list.Shape[0])
	}
	for name := range slices.Chunk(j.read("source_name", list.Type, list.Shape), list.Type.Size) {
		j.add(strings.TrimRight(string(name), "\x00"), layers[:layerSize], shape[2])
		layers = layers[layerSize:]
	}
}

// add takes the values of a table as float64.
func (j *judge) add(name string, values []byte, columns int) {
	if _, twice := j.tables[name]; twice {
		j.t.Fatalf("two tables are called %s", name)
	}
	var numbers []float64
	for value := range slices.Chunk(values, element.Float64.Size) {
		numbers = append(numbers, math.Float64frombits(binary.LittleEndian.Uint64(value)))
	}
	j.tables[name] = printed(numbers, columns)
	j.order = append(j.order, name)
}
