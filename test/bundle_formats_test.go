package test

import (
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestBundlesInEveryCompression(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"n.tar.xz": "tar cJf", "n.tar.bz2": "tar cjf", "n.tar.zst": "tar --zstd -cf", "n.zip": "zip -q0", "n.tgz": "tar czf",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tables := TableSet(0, 3)
			scratch := WriteFiles(t, t.TempDir(), tables)
			testenv.Run(t, scratch, "sh", "-c", command+" "+name+" *.dat")
			sound := ContentOf(t, scratch, name)

			inContent := strings.Index(sound, tables["output_1.dat"]) // Only zip -0 shows it.
			if inContent < 0 {
				inContent = len(sound) / 2
			}
			for name == "n.tgz" && gunzips(Flipped(sound, inContent, 0x10)) {
				inContent++
			}
			for _, damaged := range []string{sound[:len(sound)-9], Flipped(sound, inContent, 0x10)} {
				dir := WriteFiles(t, t.TempDir(), map[string]string{name: damaged})
				Run(t, dir, "--from-tars", name).Expect(t, 1, "nothing is taken from it")
				ExpectFiles(t, dir, name)
			}
			if name == "n.tgz" { // A tape, or tar writing to a pipe, pads it.
				sound += strings.Repeat("\x00", 700)
			}
			dir := WriteFiles(t, t.TempDir(), map[string]string{name: sound})
			Run(t, dir, name).Expect(t, 1, "pass --from-tars")
			Run(t, dir, "--from-tars", "-r", ".").Expect(t, 0)
			ExpectFiles(t, dir, "collect.h5")
			ExpectStored(t, dir, Under("n", tables))
		})
	}
}

// gunzips reports whether a stream is sound. A flipped bit may leave it so, by
// making a match copy from another of a tar archive's runs of zeros.
func gunzips(stream string) bool {
	r, err := gzip.NewReader(strings.NewReader(stream))
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	return err == nil
}

func TestPackWritesZstd(t *testing.T) {
	t.Parallel()
	tables := TableSet(0, 3)
	dir := WriteFiles(t, t.TempDir(), tables)
	Run(t, dir, "pack", "--keep", "-o", "n.tar.zst", "*.dat").Expect(t, 0)
	Run(t, dir, "pack", "-o", "n.tar.zst", "*.dat").Expect(t, 0, "stored already")
	ExpectFiles(t, dir, "n.tar.zst")
	ExpectText(t, testenv.Run(t, dir, "sh", "-c", "zstd -dc n.tar.zst | tar xOf - output_1.dat"), tables["output_1.dat"])
	Run(t, dir, "pack", "-o", "n.zip", "*.dat").Expect(t, 2, ".tar.zst")
}

func TestCompressedTablesInFolders(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Under("runs", TableSet(0, 4)))
	testenv.Run(t, dir, "sh", "-ec", "cd runs; gzip *0.dat; bzip2 *1.dat; xz *2.dat; zstd -q --rm *3.dat")
	Run(t, dir, "--all", "--keep", "runs").Expect(t, 0, "4 output_#.dat")
	Run(t, dir, "extract", "collect.h5").Expect(t, 0, "4 files already there")
	Run(t, dir, "--all", "runs").Expect(t, 0)
	Run(t, dir, "extract", "collect.h5").Expect(t, 0, "4 files byte for byte")
	testenv.Run(t, dir, "sh", "-ec", "cd runs; gzip -d *.gz; bzip2 -d *.bz2; xz -d *.xz; zstd -qd *.zst")
	for name, text := range TableSet(0, 4) {
		ExpectText(t, ContentOf(t, dir, "runs/"+name), text)
	}
}

func TestTheLastCopyOfAMemberIsTheTable(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": "1 2\n3", "b.dat": TableText(2, 4)})
	testenv.Run(t, dir, "tar", "cf", "n.tar", "a.dat", "b.dat")
	WriteFiles(t, dir, map[string]string{"a.dat": TableText(1, 4)})
	testenv.Run(t, dir, "tar", "rf", "n.tar", "--remove-files", "./a.dat", "b.dat")
	tables := map[string]string{"n/a.dat": TableText(1, 4), "n/b.dat": TableText(2, 4)}

	ExpectSame(t, len(Run(t, dir, "--from-tars", "--json", "n.tar").Expect(t, 3, "a.dat: this member is an older copy").Outcome(t).Refused), 1)
	ExpectStored(t, dir, tables)
	Run(t, dir, "--from-tars", "--store-other", "n.tar").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
	ExpectStored(t, dir, tables)
	ExpectSame(t, StoredFilesIn(t, dir, "collect.h5"), map[string]string{"n/a.dat.~1~": "1 2\n3"})
}
