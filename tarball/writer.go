package tarball

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"
)

// A Writer writes a bundle that any tar program reads. The bytes that it
// writes do not depend on the number of CPUs.
type Writer struct {
	archive *tar.Writer
	finish  func() error // flushes the layer below archive
	buf     []byte
}

// NewWriter returns a Writer of a plain tar archive.
func NewWriter(w io.Writer) *Writer {
	buffered := bufio.NewWriterSize(w, bufferSize)
	return &Writer{archive: tar.NewWriter(buffered), finish: buffered.Flush}
}

// NewGzipWriter returns a Writer of a gzipped archive, which compresses on up
// to cpus CPUs, with an effort from 0 (store) to 9.
func NewGzipWriter(w io.Writer, level, cpus int) (*Writer, error) {
	const gzipBlockSize = 1 << 20
	if err := checkLevel(level); err != nil {
		return nil, err
	}
	out := &output{w: w}
	z, err := pgzip.NewWriterLevel(out, level)
	if err != nil {
		return nil, err
	}
	if err := z.SetConcurrency(gzipBlockSize, max(cpus, 1)); err != nil {
		return nil, err
	}
	z.ModTime = time.Unix(0, 0) // gzip's way to say "none"
	finish := func() error { return cmp.Or(z.Close(), out.failure()) }
	return &Writer{archive: tar.NewWriter(untilFailure{z, out}), finish: finish}, nil
}

// NewZstdWriter returns a Writer of an archive that is compressed with zstd, on
// up to cpus CPUs and with an effort from 0 to 9.
func NewZstdWriter(w io.Writer, level, cpus int) (*Writer, error) {
	if err := checkLevel(level); err != nil {
		return nil, err
	}
	z, err := zstd.NewWriter(w,
		zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(level)),
		zstd.WithEncoderConcurrency(max(cpus, 1)),
		zstd.WithEncoderCRC(true))
	if err != nil {
		return nil, err
	}
	return &Writer{archive: tar.NewWriter(z), finish: z.Close}, nil
}

// NewWriterFor returns the Writer that a bundle's name asks for, which must be
// one that [CanWrite] accepts. A plain archive has no use for level and cpus.
func NewWriterFor(name string, w io.Writer, level, cpus int) (*Writer, error) {
	switch {
	case hasExt(name, ".tar"):
		return NewWriter(w), nil
	case hasExt(name, ".tar.gz", ".tgz"):
		return NewGzipWriter(w, level, cpus)
	case hasExt(name, ".tar.zst", ".tzst"):
		return NewZstdWriter(w, level, cpus)
	}
	return nil, fmt.Errorf("%s is not named like a bundle that can be written", name)
}

// CanWrite reports whether name ends in .tar, .tar.gz, .tgz, .tar.zst or .tzst, in any letter case.
func CanWrite(name string) bool { return hasExt(name, ".tar", ".tar.gz", ".tgz", ".tar.zst", ".tzst") }

func hasExt(name string, exts ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(exts, func(ext string) bool {
		stem, found := strings.CutSuffix(name, ext)
		return found && stem != "" && !strings.HasSuffix(stem, "/")
	})
}

func checkLevel(level int) error {
	if level < 0 || level > 9 {
		return fmt.Errorf("the compression level must be from 0 to 9, not %d", level)
	}
	return nil
}

// output keeps a write's error from pgzip, which would never end its goroutine
// after one. That goroutine is the only one to call Write.
type output struct {
	w   io.Writer
	err atomic.Pointer[error]
}

func (o *output) Write(p []byte) (int, error) {
	if o.failure() != nil {
		return len(p), nil
	}
	if _, err := o.w.Write(p); err != nil {
		o.err.Store(&err)
	}
	return len(p), nil
}

func (o *output) failure() error {
	if err := o.err.Load(); err != nil {
		return *err
	}
	return nil
}

// untilFailure feeds the compressor until its output has failed.
type untilFailure struct {
	z   *pgzip.Writer
	out *output
}

func (u untilFailure) Write(p []byte) (int, error) {
	if err := u.out.failure(); err != nil {
		return 0, err
	}
	return u.z.Write(p)
}

// Add writes a member, with its time cut to whole seconds. For a [File],
// content must hold exactly m.Size bytes; for other kinds it is not used.
// Members of kind [Other] cannot be written.
func (w *Writer) Add(m *Member, content io.Reader) error {
	h := &tar.Header{
		Name: m.Name, ModTime: m.ModTime.Truncate(time.Second),
		Mode: int64(m.Mode.Perm()), Uid: m.UID, Gid: m.GID,
	}
	switch m.Kind {
	case File:
		h.Typeflag = tar.TypeReg
		h.Size = m.Size
	case Dir:
		h.Typeflag = tar.TypeDir
	case HardLink:
		h.Typeflag = tar.TypeLink
		h.Linkname = m.Link
	case Symlink:
		h.Typeflag = tar.TypeSymlink
		h.Linkname = m.Link
	default:
		return fmt.Errorf("member %q: a %s cannot be written", m.Name, m.Kind)
	}
	if err := w.archive.WriteHeader(h); err != nil || m.Kind != File {
		return err
	}
	if w.buf == nil {
		w.buf = make([]byte, bufferSize)
	}
	n, err := io.CopyBuffer(w.archive, content, w.buf)
	if errors.Is(err, tar.ErrWriteTooLong) || err == nil && n != m.Size {
		return fmt.Errorf("member %q: its content is not the %d bytes announced", m.Name, m.Size)
	}
	return err
}

// Close writes the end marker and the checksum. It must be called even after
// an error, to end the compressors. It does not close the underlying writer.
func (w *Writer) Close() error {
	return cmp.Or(w.archive.Close(), w.finish())
}
