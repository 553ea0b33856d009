//go:build deploy

package native_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
)

// These tests need the tools that `make test-hdf5` installs.

func tool(t *testing.T, path string) string {
	absolute, err := filepath.Abs(filepath.Join("../../../.tools", path))
	check(t, err)
	return absolute
}

func TestOtherReadersOfEachVersionSeeTheSameInBothFiles(t *testing.T) {
	calls, root := randomCalls(5, 400)
	calls = slices.Concat(calls, groupOf(140, 4000), groupOf(1150, 4), tables(0, 300))
	ours := buildNative(t, calls, root...)
	twin := buildTwin(t, calls, root...)
	for _, version := range []string{"1.8", "2"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			h5dump := tool(t, "hdf5-"+version+"/bin/h5dump")
			expectSame(t, dump(t, h5dump, twin), dump(t, h5dump, ours))

			// h5copy adds to a file, as no other tool of these versions does.
			path := save(t, ours)
			testenv.Run(t, "", tool(t, "hdf5-"+version+"/bin/h5copy"), "-i", save(t, twin), "-o", path, "-s", tableName(7), "-d", "1150 of 4/copy")
			file := load(t, path)
			_, err := openTwin(t, file).Lookup("1150 of 4/copy")
			check(t, err)
			expectReadersAgree(t, file, twinOpener(file))
		})
	}
}

// jsfive is written in JavaScript, and shares no code with libhdf5.
func TestOtherReadersIncludeJsfive(t *testing.T) {
	file, want := ordinary(t, 1200)
	expectListing(t, want, testenv.Run(t, "", "node", "-e", `
const hdf5 = require(process.argv[1]);
const bytes = require("fs").readFileSync(process.argv[2]);
function show(group, path) {
  for (const name of [...group.keys].sort()) {
    const member = group.get(name);
    if (member instanceof hdf5.Group) {
      show(member, path + name + "/");
    } else {
      console.log(path + name, member.attrs.filename, String(member.value.reduce((sum, value) => sum + value)));
    }
  }
}
show(new hdf5.File(new Uint8Array(bytes).buffer), "/");
`, tool(t, "jsfive/node_modules/jsfive"), save(t, file)))
}
