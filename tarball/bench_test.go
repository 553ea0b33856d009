package tarball

import (
	"bytes"
	stdgzip "compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// workloadBundle returns the path and content of a bundle made by `tar czf`,
// and its inflated size.
func workloadBundle(b *testing.B, style string) (path string, bundle []byte, size int64) {
	dir := b.TempDir()
	if _, err := workload.Write(dir, style, 200, 1, 1024); err != nil {
		b.Fatal(err)
	}
	path = filepath.Join(b.TempDir(), "node.tar.gz")
	testenv.Run(b, dir, "tar", "czf", path, ".")
	bundle, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	return path, bundle, int64(len(testenv.Run(b, dir, "gzip", "-dc", path)))
}

// BenchmarkRead sets both of the Reader's paths beside other inflaters, which
// do not parse the archive. Programs that are not installed are left out.
func BenchmarkRead(b *testing.B) {
	for _, style := range []string{"savetxt", "general", "integer"} {
		b.Run(style, func(b *testing.B) {
			path, bundle, size := workloadBundle(b, style)
			run := func(name string, read func() error) {
				b.Run(name, func(b *testing.B) {
					b.SetBytes(size)
					for b.Loop() {
						if err := read(); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
			for name, accelerated := range inflaters {
				run(name, func() error { return skim(bundle, accelerated) })
			}
			run("klauspost", func() error { return drain(gzip.NewReader(bytes.NewReader(bundle))) })
			run("standard", func() error { return drain(stdgzip.NewReader(bytes.NewReader(bundle))) })
			for _, program := range []string{"gzip", "igzip", "libdeflate-gzip"} {
				if _, err := exec.LookPath(program); err == nil {
					run(program, func() error { return exec.Command(program, "-t", path).Run() })
				}
			}
		})
	}
}

// skim reads a bundle to its end, and keeps nothing.
func skim(bundle []byte, accelerated bool) error {
	r, err := openWith(bytes.NewReader(bundle), accelerated)
	if err != nil {
		return err
	}
	buf := make([]byte, 1<<20)
	for err == nil {
		_, err = r.Next()
		if err == nil {
			_, _ = io.ReadFull(r, buf) // Next repeats any real error
		}
	}
	if err != io.EOF {
		return err
	}
	return r.Close()
}

func drain(r io.Reader, err error) error {
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	return err
}

func BenchmarkWrite(b *testing.B) {
	text := workload.Text("savetxt", 1, 1024)
	b.SetBytes(int64(len(text)))
	w, err := NewGzipWriter(io.Discard, 6, 1)
	for err == nil && b.Loop() {
		err = w.Add(&Member{Name: "output.dat", Size: int64(len(text))}, bytes.NewReader(text))
	}
	if err != nil || w.Close() != nil {
		b.Fatal("cannot write:", err)
	}
}
