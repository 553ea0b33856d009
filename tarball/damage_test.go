package tarball

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
)

func TestTrailingData(t *testing.T) {
	plain := gnuTar(t, tables(2, 20))
	junk := bytes.Repeat([]byte("junk"), 200)
	for name, bundle := range map[string][]byte{
		"after the archive":  slices.Concat(plain, junk),
		"inside gzip":        gzipped(t, slices.Concat(plain, junk)),
		"after gzip":         slices.Concat(gzipped(t, plain), junk[:1]),
		"after much padding": slices.Concat(gzipped(t, plain), make([]byte, 2*bufferSize), junk[:1]),
		"plain after gzip":   slices.Concat(gzipped(t, plain), plain),
		"a lone zero block":  slices.Concat(make([]byte, blockSize), plain),
	} {
		if _, err := read(t, bundle); !errors.Is(err, ErrCorrupt) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// contentEnds returns where each item's content ends in a plain archive.
func contentEnds(plain []byte, items []item) (offsets []int) {
	for _, it := range items {
		offsets = append(offsets, bytes.Index(plain, []byte(it.Content))+len(it.Content))
	}
	return offsets
}

// wantCut checks that bundle gives exactly the items that end within size bytes.
func wantCut(t *testing.T, bundle []byte, items []item, ends []int, size int) {
	t.Helper()
	complete, _ := slices.BinarySearch(ends, size+1)
	if got, err := read(t, bundle); !errors.Is(err, ErrTruncated) || !slices.Equal(got, items[:complete]) {
		t.Fatalf("cut at %d: %d members and %v, want %d", len(bundle), len(got), err, complete)
	}
}

func TestCutArchive(t *testing.T) {
	items := tables(4, 20)
	for _, format := range []string{"-Hgnu", "-Hpax", "-Hustar"} {
		plain := gnuTar(t, items, format, "-b1") // so it stops with its end marker
		ends := contentEnds(plain, items)
		cuts := slices.Clone(ends)
		for block := 0; block < len(plain); block += blockSize {
			cuts = append(cuts, block, block+1, block+blockSize-1)
		}
		for _, cut := range cuts {
			wantCut(t, plain[:cut], items, ends, cut)
			wantCut(t, gzipped(t, plain[:cut]), items, ends, cut)
		}
	}
}

// A cut anywhere in the gzip layer is noticed, in headers and trailers too,
// and loses nothing that zlib can still decode.
func TestCutGzip(t *testing.T) {
	items := tables(4, 4)
	a, b := gnuTar(t, items[:2], "-b1"), gnuTar(t, items[2:], "-b1")
	first := gzipped(t, a)
	bundle := slices.Concat(first, gzipped(t, b))
	ends := contentEnds(slices.Concat(a, b), items)
	var complete []int // by length of the cut bundle
	for size := range strings.FieldsSeq(testenv.Python(t, "", `
import zlib
d, size = zlib.decompressobj(31), 0
for byte in bytes.fromhex(sys.argv[1]):
    print(size)
    d = zlib.decompressobj(31) if d.eof else d
    size += len(d.decompress(bytes([byte])))
`, hex.EncodeToString(bundle))) {
		n, err := strconv.Atoi(size)
		check(t, err)
		n, _ = slices.BinarySearch(ends, n+1)
		complete = append(complete, n)
	}
	// pgzip's decoder looks ahead, so it stops up to two bytes before a cut.
	for name, lag := range map[string]int{"own": 0, "pgzip": 2} {
		for cut := 2; cut < len(bundle); cut++ {
			got, err := readWith(bytes.NewReader(bundle[:cut]), inflaters[name])
			if sound := cut == len(first); sound && err != nil || !sound && !errors.Is(err, ErrTruncated) {
				t.Fatalf("%s, cut at %d: %v", name, cut, err)
			}
			if len(got) < complete[cut-lag] || len(got) > complete[cut] || !slices.Equal(got, items[:len(got)]) {
				t.Fatalf("%s, cut at %d: %d members, want %d", name, cut, len(got), complete[cut])
			}
		}
	}
}

func TestCutLargeBundleInAnyPieces(t *testing.T) {
	items := tables(30, 1024)
	bundle := gnuTar(t, items, "-z")
	bundle = bundle[:len(bundle)*9/10]
	want, _ := read(t, bundle)
	for name, accelerated := range inflaters {
		for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			got, err := readWith(wrap(bytes.NewReader(bundle)), accelerated)
			if !errors.Is(err, ErrTruncated) || len(got) < 25 || !slices.Equal(got, items[:len(want)]) {
				t.Errorf("%s: %d members and %v, want %d", name, len(got), err, len(want))
			}
		}
	}
}

func TestFlippedBit(t *testing.T) {
	items := tables(3, 5)
	bundle := gnuTar(t, items, "-z", "-b1")
	noticed := 0
	for i := range bundle {
		bundle[i] ^= 1 << (i % 8)
		for name, accelerated := range inflaters {
			got, err := readWith(bytes.NewReader(bundle), accelerated)
			if errors.Is(err, ErrCorrupt) || errors.Is(err, ErrTruncated) {
				noticed++
			} else if err != nil || !slices.Equal(got, items) {
				t.Fatalf("%s, byte %d: wrong members, and %v", name, i, err)
			}
		}
		bundle[i] ^= 1 << (i % 8)
	}
	if harmless := len(bundle) - noticed/len(inflaters); harmless > 12 { // the header's time and the like
		t.Errorf("%d flips went unnoticed", harmless)
	}
}

func TestMessages(t *testing.T) {
	plain := gnuTar(t, tables(2, 20))
	zipped := gzipped(t, plain)
	zipped[len(zipped)-8]++
	badHeader := bytes.Clone(plain)
	badHeader[bytes.Index(plain, []byte("output_1"))]++
	for want, bundle := range map[string][]byte{
		`the bundle is cut short before its first member`:                                                              nil,
		`the bundle is cut short in or after member "output_0.dat"`:                                                    plain[:600],
		`the bundle is damaged: its gzip checksum does not match`:                                                      zipped,
		`the bundle is damaged: a tar header is invalid in or after member "output_0.dat"`:                             badHeader,
		`not a bundle: it does not start with a tar header`:                                                            gzipped(t, workload.Text("fixed", 1, 100)),
		`the bundle's format is unsupported: it was made with lz4, and only gzip, bzip2, xz, zstd and zip can be read`: []byte(lz4Magic + "..."),
	} {
		if _, err := read(t, bundle); err == nil || err.Error() != want || errors.Is(err, ErrCorrupt) == errors.Is(err, ErrTruncated) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Not even an error that means "cut short" elsewhere may be taken for damage.
func TestInputErrorsPassThrough(t *testing.T) {
	plain := gnuTar(t, tables(2, 20), "-b1")
	for _, bundle := range [][]byte{plain, gzipped(t, plain)} {
		for _, cut := range []int{0, 5, 20, 600, len(bundle) - 3, len(bundle)} {
			for _, failure := range []error{fs.ErrPermission, io.ErrUnexpectedEOF} {
				for name, accelerated := range inflaters {
					_, err := readWith(io.MultiReader(bytes.NewReader(bundle[:cut]), iotest.ErrReader(failure)), accelerated)
					if !errors.Is(err, failure) || err.Error() != failure.Error() {
						t.Errorf("%s, after %d bytes: got %v, want %v", name, cut, err, failure)
					}
				}
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	plain := gnuTar(f, tables(2, 3), "-Hpax", "-b1")
	f.Add(plain)
	f.Add(gzipped(f, plain))
	f.Fuzz(func(t *testing.T, bundle []byte) {
		items, err := readWith(bytes.NewReader(bundle), inflaters["own"])
		twin, twinErr := readWith(bytes.NewReader(bundle), inflaters["pgzip"])
		if (err == nil) != (twinErr == nil) || err == nil && !slices.Equal(items, twin) {
			t.Fatalf("%v, but pgzip gives %v", err, twinErr)
		}
		if err != nil && errors.Is(err, ErrCorrupt) == errors.Is(err, ErrTruncated) {
			t.Fatalf("%v is of no kind", err)
		}
	})
}
