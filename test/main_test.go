package test

import (
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

const recipeScript = `
import glob
with h5py.File("collect.h5", "w", libver=sys.argv[2]) as f:
    for name in glob.glob("*.dat"):
        data = np.loadtxt(name).astype(sys.argv[1])
        f.create_dataset(name, data=data, compression="gzip", shuffle=True).attrs["filename"] = name
`

// collected returns a folder that holds only collect.h5, made from texts.
func collected(t *testing.T, texts map[string]string, flags ...string) string {
	t.Helper()
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, append(flags, FilesIn(t, dir)...)...).Expect(t, 0)
	return dir
}

// collectedByRecipe is like collected, with the Python loop that users had before.
func collectedByRecipe(t *testing.T, texts map[string]string) string {
	t.Helper()
	dir := WriteFiles(t, t.TempDir(), texts)
	testenv.Python(t, dir, `
import os
with h5py.File("collect.h5", "w") as f:
    for name in sys.argv[1:]:
        f.create_dataset(name, data=np.loadtxt(name), compression="gzip", shuffle=True).attrs["filename"] = name
        os.remove(name)
`, FilesIn(t, dir)...)
	return dir
}

func TestMain(m *testing.M) { Main(m) }
