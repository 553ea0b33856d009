package test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestALibraryThatDoesNotStart(t *testing.T) {
	t.Parallel()
	if strings.HasPrefix(libhdf5.Version(), "1.10.") {
		t.Skip("connectors came with HDF5 1.12; `make test-hdf5` runs this")
	}
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
		expectFailure := func(args ...string) {
			t.Helper()
			before := FilesIn(t, dir)
			p := NewProcess(dir, Binary(t), args...).With("HDF5_VOL_CONNECTOR=absent")
			if r := p.Finish(t).Expect(t, 1, "HDF5_* variables"); strings.Contains(r.Stderr, "damaged") {
				t.Errorf("%s blames a file:\n%s", args, r.Stderr)
			}
			ExpectFiles(t, dir, before...)
		}
		expectFailure(layout, "output_0.dat")
		Run(t, dir, layout, "output_0.dat").Expect(t, 0)
		expectFailure("output_1.dat")
		expectFailure("merge", "-o", "all.h5", "collect.h5")
		expectFailure("verify", "collect.h5")
	})
}

// Such a library differs from ours in one line of its headers.
func TestALibraryWithoutZlibFailsTheBuild(t *testing.T) {
	t.Parallel()
	flags := strings.Fields(testenv.Run(t, "", "pkg-config", "--cflags", "hdf5"))
	compiler := NewProcess(filepath.Join(Root, "internal/h5/libhdf5"), testenv.Tool(t, "gcc"), append(flags, "-fsyntax-only", "-xc", "-")...)
	compiler.Stdin = strings.NewReader("#include <hdf5.h>\n#undef H5_HAVE_FILTER_DEFLATE\n#include \"shim.h\"\n")
	compiler.Finish(t).Expect(t, 1, "built without zlib", "HDF5_DIR")
}
