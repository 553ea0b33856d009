package tarball

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
)

func TestFormatsOfGNUTar(t *testing.T) {
	long := "./" + strings.Repeat("folder/", 15) + "output.dat"
	common := append(tables(7, 1024),
		item{Name: "./", Kind: Dir},
		item{Name: "./empty.dat"},
		item{Name: "._output_0.dat", Content: "\x00\x05\x16\x07"},
		item{Name: long, Content: "1 2\n"},
		item{Name: "größe \xff.dat", Content: strings.Repeat("x", blockSize)},
		item{Name: "hard.dat", Kind: HardLink, Link: "output_0.dat"},
		item{Name: "soft.dat", Kind: Symlink, Link: "/etc/x"},
		item{Name: "pipe", Kind: Other},
	)
	for _, format := range []string{"gnu", "oldgnu", "pax", "ustar"} {
		items := common
		if format != "ustar" {
			items = append(slices.Clip(items), item{Name: strings.Repeat("n", 200)}, item{Name: "far", Kind: HardLink, Link: long})
		}
		for _, flags := range [][]string{{"-H", format}, {"-H", format, "-z"}} {
			t.Run(strings.Join(flags[1:], ""), func(t *testing.T) {
				bundle := gnuTar(t, items, flags...)
				wantItems(t, bundle, items...)
				if !Sniff(bundle[:4096]) {
					t.Error("Sniff does not know it")
				}
			})
		}
	}
}

func TestHeadersThatAreNoMembers(t *testing.T) {
	items := tables(2, 3)
	for _, flags := range [][]string{{"-Hpax", "--pax-option=comment=global"}, {"-Hgnu", "--label=night"}, {"-Hv7"}} {
		bundle := gnuTar(t, items, flags...)
		wantItems(t, bundle, items...)
		if !Sniff(bundle) {
			t.Errorf("Sniff does not know %v", flags)
		}
	}
}

func TestSparseFiles(t *testing.T) {
	dir := t.TempDir()
	f, err := os.Create(filepath.Join(dir, "holes"))
	check(t, err)
	_, err = f.WriteAt([]byte("middle"), 1<<20)
	check(t, errors.Join(err, f.Truncate(2<<20), f.Close()))
	zeros := string(make([]byte, 1<<20))
	for _, flag := range []string{"-Hgnu", "--sparse-version=0.0", "--sparse-version=0.1", "--sparse-version=1.0"} {
		bundle := testenv.Run(t, dir, "tar", "-cSf", "-", "-Hpax", flag, "holes")
		got, err := read(t, []byte(bundle))
		if err != nil || !slices.Equal(got, []item{{Name: "holes", Content: zeros + "middle" + zeros[6:]}}) {
			t.Errorf("%s: wrong members (%v)", flag, err)
		}
	}
}

func TestNamesAreOnlyNames(t *testing.T) {
	t.Setenv("GODEBUG", "tarinsecurepath=0")
	for _, name := range []string{"../../x", "/etc/x"} {
		bundle := gnuTar(t, []item{{Name: "x", Content: "1\n"}}, "-P", "--transform=s,x,"+name+",")
		wantItems(t, bundle, item{Name: name, Content: "1\n"})
	}
}

func TestConcatenation(t *testing.T) {
	items := tables(4, 20)
	a, b := gnuTar(t, items[:2]), gnuTar(t, items[2:], "-Hpax")
	none := make([]byte, 10240) // an empty archive
	both := slices.Concat(a, b)
	for name, bundle := range map[string][]byte{
		"plain":              both,
		"in one member":      gzipped(t, both),
		"member by member":   slices.Concat(gzipped(t, a), gzipped(t, nil), gzipped(t, b)),
		"split anywhere":     slices.Concat(gzipped(t, both[:100]), gzipped(t, both[100:777]), gzipped(t, both[777:])),
		"empty archives":     slices.Concat(none, a, none, b, none[:100]),
		"padded for a drive": slices.Concat(gzipped(t, both), make([]byte, 3*bufferSize)),
	} {
		t.Run(name, func(t *testing.T) { wantItems(t, bundle, items...) })
	}
	wantItems(t, gzipped(t, none))
}

func TestMemoryAndGoroutines(t *testing.T) {
	member := gnuTar(t, tables(10, 1024), "-z")
	for name, accelerated := range inflaters {
		var before, after runtime.MemStats
		bundle := bytes.Repeat(member, 20)
		runtime.ReadMemStats(&before)
		check(t, skim(bundle, accelerated))
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > 4<<20 {
			t.Errorf("%s allocated %d bytes", name, after.TotalAlloc-before.TotalAlloc)
		}
		synctest.Test(t, func(t *testing.T) { // which fails if a goroutine stays
			r, err := openWith(bytes.NewReader(bundle), accelerated)
			check(t, err)
			_, err = r.Next()
			check(t, errors.Join(err, r.Close(), r.Close()))
			if _, err := r.Next(); !errors.Is(err, fs.ErrClosed) {
				t.Errorf("Next after Close: %v", err)
			}
		})
	}
}

func TestSniffDeclines(t *testing.T) {
	text := workload.Text("integer", 1, 1024)
	for i, head := range [][]byte{nil, {0x1f, 0x8b}, text, gzipped(t, text), make([]byte, 4096)} {
		if Sniff(head) {
			t.Errorf("case %d is taken for a bundle", i)
		}
	}
}

func TestOtherCompressions(t *testing.T) {
	items := tables(3, 100)
	for _, flag := range []string{"--bzip2", "--xz", "--zstd"} {
		t.Run(flag, func(t *testing.T) {
			bundle := gnuTar(t, items, flag)
			wantItems(t, slices.Concat(bundle, bundle), slices.Concat(items, items)...)
			if !Sniff(bundle) {
				t.Error("Sniff does not know it")
			}
			if _, err := read(t, bundle[:len(bundle)-1]); !errors.Is(err, ErrTruncated) {
				t.Errorf("without its last byte: %v", err)
			}
			bundle[len(bundle)-2] ^= 0xff
			if _, err := read(t, bundle); !errors.Is(err, ErrCorrupt) {
				t.Errorf("with a wrong end: %v", err)
			}
		})
	}
}

func TestNameThatSpellsAMagic(t *testing.T) {
	for _, name := range []string{"BZh9.dat", zipHeaderMagic, lz4Magic} {
		only := item{Name: name, Content: "1\n"}
		got, err := readFile(gnuTar(t, []item{only}))
		if err != nil || !slices.Equal(got, []item{only}) {
			t.Errorf("%q: %v, %v", name, got, err)
		}
	}
}
