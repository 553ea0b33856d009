package compression

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/deflate"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// compress returns what the format's own program makes of text.
func compress(t *testing.T, format Format, text []byte) []byte {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "text"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"-c", "-1", "text"}
	if format == XZ {
		args = append(args, "--block-size=100") // so that cuts fall between blocks too
	}
	return []byte(testenv.Run(t, dir, format.String(), args...))
}

// A decompressor reads one input after another with the same Reader.
type decompressor func(in io.Reader) ([]byte, error)

// eachFormat also takes gzip by the way that other CPUs do.
func eachFormat(t *testing.T, test func(t *testing.T, format Format, read decompressor)) {
	run := func(name string, format Format) {
		var r Reader
		defer r.Close()
		t.Run(name, func(t *testing.T) {
			test(t, format, func(in io.Reader) ([]byte, error) {
				r.Reset(in, format)
				return io.ReadAll(&r)
			})
		})
	}
	for format := Gzip; format <= Zstd; format++ {
		run(format.String(), format)
	}
	defer func(was bool) { deflate.Accelerated = was }(deflate.Accelerated)
	deflate.Accelerated = false
	run("pgzip", Gzip)
}

var text = workload.Text("fixed", 1, 3)

func TestOnlyWholeStreamsEndCleanly(t *testing.T) {
	eachFormat(t, func(t *testing.T, format Format, read decompressor) {
		one := compress(t, format, text)
		if Detect(one[:HeadSize]) != format {
			t.Errorf("it is taken for %v", Detect(one))
		}
		two := slices.Concat(one, one)
		for cut := range len(two) + 1 {
			got, err := read(bytes.NewReader(two[:cut]))
			isWhole := cut == len(one) || cut == len(two)
			if isWhole && (err != nil || !bytes.Equal(got, bytes.Repeat(text, cut/len(one)))) {
				t.Fatalf("whole streams give %q, %v", got, err)
			}
			if !isWhole && !errors.Is(err, ErrCut) {
				t.Errorf("cut at %d of twice %d: %v", cut, len(one), err)
			}
		}
	})
}

func TestFlippedBitChangesNoText(t *testing.T) {
	eachFormat(t, func(t *testing.T, format Format, read decompressor) {
		data := compress(t, format, text)
		for i := range data {
			data[i] ^= 1 << (i % 8)
			got, err := read(bytes.NewReader(data))
			_, isDamage := errors.AsType[Damage](err)
			isHarmless := err == nil && bytes.Equal(got, text)
			if !isDamage && !errors.Is(err, ErrCut) && !isHarmless {
				t.Errorf("byte %d: %q, %v", i, got, err)
			}
			data[i] ^= 1 << (i % 8)
		}
	})
}

func TestWhatFollowsTheEnd(t *testing.T) {
	eachFormat(t, func(t *testing.T, format Format, read decompressor) {
		data := compress(t, format, text)
		for _, junk := range []string{"x", "1 2 3\n4 5 6\n7 8 9\n", "\x00\x00\x00\x00x", "x\x00\x00\x00\x00\x00\x00\x00"} {
			if _, err := read(bytes.NewReader(slices.Concat(data, []byte(junk)))); err == nil {
				t.Errorf("%q after the end went unnoticed", junk)
			}
		}
		paddings := []int{4, 10240, 2 * inputSize}
		if format == Gzip || format == Bzip2 {
			paddings = append(paddings, 1, 2, 3)
		}
		for _, zeros := range paddings {
			got, err := read(bytes.NewReader(slices.Concat(data, make([]byte, zeros))))
			if err != nil || !bytes.Equal(got, text) {
				t.Errorf("with %d zeros after the end: %q, %v", zeros, got, err)
			}
		}
	})
}

func TestAnXZFilterIsUnsupported(t *testing.T) {
	var r Reader
	defer r.Close()
	data := testenv.Run(t, "", "sh", "-c", "echo 1 2 | xz --delta --lzma2")
	r.Reset(bytes.NewReader([]byte(data)), XZ)
	_, err := io.ReadAll(&r)
	if _, is := errors.AsType[Unsupported](err); !is {
		t.Error(err)
	}
}

func TestInputErrorsPassThrough(t *testing.T) {
	eachFormat(t, func(t *testing.T, format Format, read decompressor) {
		data := compress(t, format, text)
		for _, good := range []int{0, 5, len(data) / 2, len(data)} {
			for _, failure := range []error{fs.ErrPermission, io.ErrUnexpectedEOF} {
				if _, err := read(io.MultiReader(bytes.NewReader(data[:good]), iotest.ErrReader(failure))); err != failure {
					t.Errorf("after %d bytes: got %v, want %v", good, err, failure)
				}
			}
		}
	})
}

func TestCutExt(t *testing.T) {
	for name, want := range map[string]Format{"a.dat.gz": Gzip, "a.dat.XZ": XZ, "a.dat.bz2": Bzip2, "a.dat.zst": Zstd, "a.dat": None} {
		if rest, format := CutExt(name); rest != "a.dat" || format != want {
			t.Errorf("%s gives %s, %v", name, rest, format)
		}
	}
}
