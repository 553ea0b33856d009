package test

import (
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestCubeVariablesWiden(t *testing.T) {
	t.Parallel()
	const show = `
f = h5py.File("collect.h5")
print(f["data"].shape, [(n, f[n][...].tolist()) for n in ("L", "T", "header", "param_run") if n in f], [d[0].name for d in f["data"].dims])`
	dir := t.TempDir()
	for _, step := range []struct{ name, header, want string }{
		{"L1_T1.dat", "", "(1, 4, 2) [('L', [1]), ('T', [1])]"},
		{"L1000000_T0.5.dat", "# hello\n", "(2, 4, 2) [('L', [1, 1000000]), ('T', [1.0, 0.5]), ('header', [b'', b'# hello'])]"},
		{"T=hot_run3.dat", "", "(3, 4, 2) [('L', [1.0, 1000000.0, nan]), ('T', [b'1', b'0.5', b'hot']), ('header', [b'', b'# hello', b'']), ('param_run', [nan, nan, 3.0])]"},
	} {
		Run(t, WriteFiles(t, dir, map[string]string{step.name: step.header + TableText(1, 4)}), "-k", "--layout=stack", "*.dat").Expect(t, 0)
		ExpectSame(t, testenv.Python(t, dir, show), step.want+" ['/run', '/row', '/column']")
	}
	Run(t, dir, "--layout=tree", "*.dat").Expect(t, 2, "has the stack layout")
	ExpectSame(t, Run(t, dir, "--json", "*.dat").Expect(t, 0).Outcome(t).AlreadyPresent, 3)
}

func TestACubeRefusesWhatItWouldChange(t *testing.T) {
	t.Parallel()
	odd := map[string]string{"fraction.dat": "1 2\n3 4.5\n", "wide.dat": "1 2 3\n4 5 6\n", "records.dat": "1 a\n2 b\n"}
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": "1 2\n3 4\n"})
	Run(t, dir, "--layout=stack", "*.dat").Expect(t, 0)
	Run(t, WriteFiles(t, dir, Union(odd, map[string]string{"whole.dat": "1.0 2.0\n3.0 5.0\n"})), "*.dat").
		Expect(t, 3, "fraction.dat:2: a cube of int64 cannot hold 4.5", "wide.dat: its shape is 2×3", "records.dat")
	ExpectFiles(t, dir, append(NamesOf(odd), "collect.h5")...)
	ExpectStored(t, dir, map[string]string{"a.dat": "1 2\n3 4\n", "whole.dat": "1 2\n3 5\n"})
}

func TestCubeLayersOfManyChunks(t *testing.T) {
	t.Parallel()
	layer := func(id int) string { return strings.Repeat(TableText(id, 100), 1500) }
	texts := map[string]string{"a.dat": layer(1), "b.dat": layer(2)}
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--layout=stack", "*.dat").Expect(t, 0)
	next := map[string]string{"a.dat": layer(3), "c.dat": layer(4)}
	Run(t, WriteFiles(t, dir, next), "--replace", "*.dat").Expect(t, 0)
	ExpectStored(t, dir, Union(texts, next))
	ExpectSame(t, testenv.Python(t, dir, `d = h5py.File("collect.h5")["data"]; print(d.chunks, d[:, -1, 1])`), "(1, 50000, 2) [12801.25 11801.25 13801.25]")
}

func TestAddingToACubeKeepsTheUsersScales(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"output_0.dat": "# header\n" + TableText(0, 4)})
	Run(t, dir, "--layout=stack", "*.dat").Expect(t, 0)
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "a") as f:
    f["time"], f["energy"] = np.arange(4.0), [1.5]
    f["time"].make_scale("time")
    f["data"].dims[1].attach_scale(f["time"])
    f["energy"].dims[0].attach_scale(f["run"])
    f["column"].attrs["NAME"] = np.bytes_("column")`)
	Run(t, WriteFiles(t, dir, Union(TableSet(1, 2), map[string]string{"output_0.dat": TableText(7, 4)})), "--replace", "*.dat").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `
f = h5py.File("collect.h5")
print([s.name for s in f["data"].dims[1].values()], f["column"].attrs["NAME"], f["header"][...].tolist(),
      sorted(f[ref].name for ref, _ in f["run"].attrs["REFERENCE_LIST"]))`),
		"['/row', '/time'] b'column' [b'', b''] ['/data', '/energy', '/filename', '/header', '/p1', '/source_info', '/source_name']")
}
