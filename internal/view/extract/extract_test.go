package extract

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/view"
)

const fixtures = "../../../testdata/v1/second"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// extractorOf returns an extractor of the named entries of some fixtures, and the outcomes that it will report.
func extractorOf(t *testing.T, glob, format string, names ...string) (*Extractor, map[string]Outcome) {
	paths, err := filepath.Glob(filepath.Join(fixtures, glob))
	check(t, err)
	selection, err := view.Select(names, nil)
	check(t, err)
	collection := view.Open(fsys.OS{}, paths)
	t.Cleanup(func() { check(t, collection.Close()) })
	outcomes := map[string]Outcome{}
	report := func(r Result) { outcomes[r.Path] = r.Outcome }
	return &Extractor{Collection: collection, Selection: selection, Format: format, Report: report}, outcomes
}

func contentOf(t *testing.T, parts ...string) string {
	content, err := os.ReadFile(filepath.Join(parts...))
	check(t, err)
	return string(content)
}

func TestWhatBecomesOfEachFile(t *testing.T) {
	for _, c := range []struct {
		glob, format, name, path string
		want                     Outcome
	}{
		{"blocks.h5", Text, "run.log", "run.log", Exact},
		{"parts.*.h5", Text, "dump.xyz", "dump.xyz", Exact},
		{"parts.0003.h5", Text, "dump.xyz", "dump.xyz/2", Exact},
		{"listed.h5", Text, "out_8_2.dat", "out_8_2.dat", Exact},
		{"listed.h5", CSV, "out_8_2.dat", "out_8_2.csv", Exported},
		{"blocks.h5", NPY, "run.log", "run.log/1.npy", Exported},
		{"folders.h5", Text, "state.chk", "runs/T0.5/state.chk", Exact},
		{"folders.h5", Text, "more.dat.gz", "runs/T0.5/more.dat.gz", Recompressed},
	} {
		x, outcomes := extractorOf(t, c.glob, c.format, c.name)
		dir := t.TempDir()
		for _, want := range []Outcome{c.want, Present} {
			check(t, x.ToFolder(t.Context(), dir, 2))
			if got, found := outcomes[c.path]; !found || got != want {
				t.Errorf("%s of %s gives %v, want outcome %d for %s", c.name, c.glob, outcomes, want, c.path)
			}
		}
		if c.want == Exact && !strings.HasPrefix(c.path, c.name+"/") && contentOf(t, dir, c.path) != contentOf(t, fixtures, "sources", c.path) {
			t.Errorf("%s comes back as %q", c.path, contentOf(t, dir, c.path))
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	x, outcomes := extractorOf(t, "blocks.h5", Text)
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "run.log"), []byte("mine"), 0o666))
	check(t, x.ToFolder(t.Context(), dir, 1))
	if outcomes["run.log"] != Refused || outcomes["dump.xyz"] != Exact || contentOf(t, dir, "run.log") != "mine" {
		t.Errorf("the outcomes are %v", outcomes)
	}
}

func TestAStreamHasTwoBlankLinesBetweenFiles(t *testing.T) {
	x, _ := extractorOf(t, "listed.h5", Text, "out_8_*")
	var out strings.Builder
	check(t, x.ToStream(t.Context(), &out, false))
	if want := contentOf(t, fixtures, "sources/out_8_1.dat") + "\n\n" + contentOf(t, fixtures, "sources/out_8_2.dat"); out.String() != want {
		t.Errorf("the stream is %q", out.String())
	}
}

func TestHolesChangeNoByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var want []byte
		for range random.IntN(6) {
			want = append(want, bytes.Repeat([]byte{byte(random.IntN(2))}, random.IntN(3*holeSize))...)
		}
		f, err := os.Create(filepath.Join(t.TempDir(), "f"))
		check(t, err)
		w := &sparseWriter{file: &tempFile{fd: int(f.Fd())}}
		for rest := want; len(rest) > 0; {
			n, err := w.Write(rest[:1+random.IntN(len(rest))])
			check(t, err)
			rest = rest[n:]
		}
		check(t, w.finish())
		check(t, f.Close())
		if got := contentOf(t, f.Name()); got != string(want) {
			t.Fatalf("%d bytes come back as %d others", len(want), len(got))
		}
	}
}
