package native_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// ordinary returns a collection that uses only what every reader supports, and
// the lines that a reader should print for it: for each dataset in the order of
// their names, its name, its attribute "filename", and the sum of its values.
func ordinary(t *testing.T, count int) (file []byte, listing string) {
	var calls []call
	var lines strings.Builder
	for i := range count {
		name := tableName(i)
		if i >= count-3 {
			name = "z/größe/" + name
		}
		spec := h5.Spec{Type: element.Byte, Shape: []int{2, 3}, Chunk: []int{2, 3}, Unshuffled: i%3 == 0}
		if i%50 == 0 {
			spec.Shape = []int{40, 3}
		}
		sum := 0
		for k := range spec.ChunkCount() {
			for _, value := range values(spec.Type, 6, i+k) {
				sum += int(value)
			}
		}
		calls = append(calls, call{name, filled(spec, i, table(i).Attrs...)})
		fmt.Fprintln(&lines, "/"+name, tableName(i), sum)
	}
	return buildNative(t, calls, attr.Attr{Name: "format_version", Value: int64(1)}), lines.String()
}

func expectListing(t *testing.T, want, got string) {
	t.Helper()
	expectSame(t, strings.Split(want, "\n"), strings.Split(got, "\n"))
}

func TestPyTablesAndNetCDFReadTheFile(t *testing.T) {
	t.Parallel()
	file, want := ordinary(t, 150)
	path := save(t, file)
	expectListing(t, want, testenv.Python(t, "", `
import tables, warnings
warnings.simplefilter("ignore", tables.NaturalNameWarning)
with tables.open_file(sys.argv[1]) as f:
    for d in sorted(f.walk_nodes("/", "Leaf"), key=lambda d: d._v_pathname):
        print(d._v_pathname, d.attrs.filename, d.read().sum())
`, path))
	expectListing(t, want, testenv.Python(t, "", `
import netCDF4
def show(group):
    for name, v in group.variables.items():
        print(group.path.rstrip("/") + "/" + name, v.filename, v[...].sum())
    for below in group.groups.values():
        show(below)
with netCDF4.Dataset(sys.argv[1]) as f:
    show(f)
`, path))
}

func TestH5pyReadsComplexNumbersAsItStoresThem(t *testing.T) {
	t.Parallel()
	mixed := record(element.Field{Name: "t", Type: element.Float64}, element.Field{Name: "psi", Type: element.Complex128})
	path := save(t, expectTwins(t, []call{
		{"table", filled(h5.Spec{Type: element.Complex128, Shape: []int{2, 3}, Chunk: []int{2, 3}}, 0)},
		{"records", filled(h5.Spec{Type: mixed, Shape: []int{2}, Chunk: []int{2}}, 0)},
	}))
	testenv.Python(t, "", `
with h5py.File(sys.argv[1], "r+") as f:
    assert f["table"].dtype == np.complex128
    assert f["records"].dtype == np.dtype([("t", "f8"), ("psi", "c16")])
    for name in ["table", "records"]:
        f["/"].create_dataset("copy of " + name, data=f[name][...], shuffle=True, compression="gzip")
`, path)
	file := load(t, path)
	types := map[string]element.Type{}
	for _, d := range expectReadersAgree(t, file, twinOpener(file)) {
		types[d.Name] = d.Type
	}
	expectSame(t, map[string]element.Type{
		"table": element.Complex128, "copy of table": element.Complex128, "records": mixed, "copy of records": mixed,
	}, types)
}
