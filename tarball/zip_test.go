package tarball

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
)

func readFile(bundle []byte) ([]item, error) {
	return readItems(NewReaderAt(bytes.NewReader(bundle), int64(len(bundle))))
}

// zipped returns what Info-ZIP makes of items.
func zipped(t testing.TB, items []item, flags ...string) []byte {
	t.Helper()
	dir, names := create(t, items)
	path := filepath.Join(t.TempDir(), "node.zip")
	testenv.Run(t, dir, "zip", slices.Concat([]string{"-q", "--symlinks"}, flags, []string{path}, names)...)
	bundle, err := os.ReadFile(path)
	check(t, err)
	return bundle
}

func TestZipForms(t *testing.T) {
	items := append(tables(3, 100),
		item{Name: "sub/", Kind: Dir},
		item{Name: "sub/größe.dat"},
		item{Name: "soft", Kind: Symlink, Link: "/etc/x"},
	)
	for flag, items := range map[string][]item{
		"-6":   items,
		"-0":   items,     // stored
		"-s1m": items,     // ready to be split
		"-fz":  items,     // in the 64-bit form
		"-fd":  items[:3], // with descriptors, which Info-ZIP cannot give a link
	} {
		bundle := zipped(t, items, flag)
		if got, err := readFile(bundle); err != nil || !slices.Equal(got, items) || !Sniff(bundle) {
			t.Errorf("%s: %d members and %v", flag, len(got), err)
		}
	}
}

func TestZipOfPython(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, dir, `
import zipfile
with zipfile.ZipFile("node.zip", "w", zipfile.ZIP_DEFLATED) as z:
    z.comment = b"night"
    z.writestr("a.dat", "1 2\n")
with zipfile.ZipFile("node.zip", "a") as z, z.open("b.dat", "w", force_zip64=True) as f:
    f.write(b"3 4\n")
`)
	bundle, err := os.ReadFile(filepath.Join(dir, "node.zip"))
	check(t, err)
	want := []item{{Name: "a.dat", Content: "1 2\n"}, {Name: "b.dat", Content: "3 4\n"}}
	if got, err := readFile(bundle); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWhatBsdtarPadsForAPipe(t *testing.T) {
	items := tables(2, 20)
	dir, names := create(t, items)
	for _, format := range []string{"--gzip", "--bzip2", "--xz", "--zstd", "--format=zip"} {
		bundle := []byte(testenv.Run(t, dir, "bsdtar", append([]string{"-cf", "-", format}, names...)...))
		if len(bundle)%10240 != 0 {
			t.Fatalf("%s: bsdtar has not padded it", format)
		}
		for _, more := range []int{0, 1 << 20} {
			if got, err := readFile(append(bundle, make([]byte, more)...)); err != nil || !slices.Equal(got, items) {
				t.Errorf("%s and %d zeros: %d members and %v", format, more, len(got), err)
			}
		}
		if _, err := readFile(append(bundle, "1 2\n3 4\n5 6\n7 8\n"...)); !errors.Is(err, ErrCorrupt) {
			t.Errorf("%s with text after the zeros: %v", format, err)
		}
	}
}

func TestBackslashesInZipNames(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, dir, `
import zipfile
with zipfile.ZipFile("node.zip", "w") as z:
    for name, system, text in [("L8\\", 0, ""), ("L8\\a.dat", 0, "1\n"), ("L8\\b.dat", 0, "2\n"), ("\\beta.dat", 3, "3\n")]:
        member = zipfile.ZipInfo(name)
        member.create_system = system
        z.writestr(member, text)
    z.filelist[2].filename = "L8/b.dat"  # Some programs mend only the list of members.
`)
	bundle, err := os.ReadFile(filepath.Join(dir, "node.zip"))
	check(t, err)
	want := []item{{Name: "L8/", Kind: Dir}, {Name: "L8/a.dat", Content: "1\n"}, {Name: "L8/b.dat", Content: "2\n"}, {Name: `\beta.dat`, Content: "3\n"}}
	if got, err := readFile(bundle); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestASplitZipIsUnsupported(t *testing.T) {
	dir, names := create(t, []item{{Name: "a.dat", Content: strings.Repeat("1 2\n", 20_000)}})
	testenv.Run(t, dir, "zip", "-q0", "-s64k", "node.zip", names[0])
	for _, piece := range []string{"node.z01", "node.zip"} {
		bundle, err := os.ReadFile(filepath.Join(dir, piece))
		check(t, err)
		if _, err := readFile(bundle); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "split") {
			t.Errorf("%s: %v", piece, err)
		}
	}
}

func TestZipThatHoldsMoreIsRefused(t *testing.T) {
	items := tables(2, 5)
	first, second := zipped(t, items[:1]), zipped(t, items[1:])
	for name, c := range map[string]struct {
		bundle []byte
		want   string
	}{
		"joined":         {slices.Concat(first, second), "other data"},
		"joined and cut": {slices.Concat(first, second[:100]), "other data"},
		"encrypted":      {zipped(t, items, "-P", "word"), "is encrypted"},
		"bzip2 inside":   {zipped(t, tables(1, 100), "-Z", "bzip2"), "another method"},
	} {
		if _, err := readFile(c.bundle); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestZipCutOrFlipped(t *testing.T) {
	items := tables(2, 3)
	bundle := zipped(t, items)
	for i := range bundle {
		if _, err := readFile(bundle[:i]); !errors.Is(err, ErrTruncated) {
			t.Errorf("cut at %d: %v", i, err)
		}
		for bit := range 8 {
			bundle[i] ^= 1 << bit
			got, err := readFile(bundle)
			noticed := errors.Is(err, ErrCorrupt) || errors.Is(err, ErrTruncated)
			// No checksum covers a member's mode, which may then be that of a device or a link.
			otherKind := slices.ContainsFunc(got, func(it item) bool { return it.Kind != File })
			if !noticed && (err != nil || !slices.Equal(got, items) && !otherKind) {
				t.Errorf("byte %d, bit %d: wrong members, and %v", i, bit, err)
			}
			bundle[i] ^= 1 << bit
		}
	}
}

func TestSkippedZipMemberIsChecked(t *testing.T) {
	only := item{Name: "log", Content: "all is well"}
	bundle := bytes.Replace(zipped(t, []item{only}, "-0"), []byte("well"), []byte("lost"), 1)
	r, err := NewReaderAt(bytes.NewReader(bundle), int64(len(bundle)))
	for err == nil {
		_, err = r.Next()
	}
	if !errors.Is(err, ErrCorrupt) {
		t.Error(err)
	}
}

// failingFile fails one read, counted from 1.
type failingFile struct {
	io.ReaderAt
	untilFailure int
}

func (f *failingFile) ReadAt(p []byte, off int64) (int, error) {
	f.untilFailure--
	if f.untilFailure == 0 {
		return 0, fs.ErrPermission
	}
	return f.ReaderAt.ReadAt(p, off)
}

func TestZipInputErrorsPassThrough(t *testing.T) {
	bundle := zipped(t, tables(2, 20))
	for failing := 1; ; failing++ {
		file := &failingFile{bytes.NewReader(bundle), failing}
		_, err := readItems(NewReaderAt(file, int64(len(bundle))))
		if file.untilFailure > 0 {
			check(t, err)
			return
		}
		if !errors.Is(err, fs.ErrPermission) {
			t.Errorf("read %d failed, and gave %v", failing, err)
		}
	}
}
