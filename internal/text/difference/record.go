package difference

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/collecth5/collect-h5/internal/h5/codec"
)

// The texts are compared in windows of a fixed size, so that the result does not
// depend on the pieces in which they arrive. The edits for a window stop short of
// its end, so that no word is cut in two.
const (
	windowSize = 64 << 10
	lookAhead  = 4 << 10
)

// A Recorder reads a source text, is written a printed one, and gives their
// difference. It is ready for use after Reset, and keeps its buffers.
//
// A source may be deleted on the strength of the result, so it checks itself in
// two steps. A [Patcher] applies the edits as they are found, and must give the
// text that was read. The finished difference is decoded, and must give those edits.
type Recorder struct {
	reader     io.Reader
	readerDone bool
	source     []byte // read, but not accounted for yet
	printed    []byte // likewise
	inWord     bool   // the last window ended in a word

	edits   []byte // not compressed yet
	changed bool   // some edit does more than keep

	compressor  *zlib.Writer
	compressing bool
	compressed  bytes.Buffer

	encoder codec.Encoder // for the irregular edits of a short text
	stream  []byte

	check selfCheck
}

// Reset starts the difference from a new source.
func (r *Recorder) Reset(source io.Reader) {
	r.reader = source
	r.readerDone = false
	r.source = r.source[:0]
	r.printed = r.printed[:0]
	r.edits = r.edits[:0]
	r.inWord = false
	r.changed = false
	r.compressing = false
	r.compressed.Reset()
	r.check.reset()
}

// Peek returns the first n bytes of the source, or all if it is shorter. It must
// come before the first Write, and its result is valid until the next call.
func (r *Recorder) Peek(n int) ([]byte, error) {
	err := r.fill(n)
	return r.source[:min(n, len(r.source))], err
}

// fill reads until n bytes of the source are at hand, or it has ended.
func (r *Recorder) fill(n int) error {
	for len(r.source) < n && !r.readerDone {
		r.source = slices.Grow(r.source, n-len(r.source))
		free := r.source[len(r.source):n]
		got, err := r.reader.Read(free)
		r.check.sawSource(free[:got])
		r.source = r.source[:len(r.source)+got]
		if errors.Is(err, io.EOF) {
			r.readerDone = true
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Write takes the next piece of the printed text. It fails with an error of the
// source, or with [ErrTooLarge] as soon as that is certain.
func (r *Recorder) Write(printed []byte) (int, error) {
	r.check.sawPrinted(printed)
	for rest := printed; len(rest) > 0; {
		n := min(len(rest), windowSize-len(r.printed))
		r.printed = append(r.printed, rest[:n]...)
		rest = rest[n:]
		if len(r.printed) < windowSize {
			break
		}
		if err := r.step(); err != nil {
			return 0, err
		}
	}
	return len(printed), nil
}

// Finish reads the rest of the source and returns the difference.
func (r *Recorder) Finish() (string, error) {
	for len(r.printed) > 0 || len(r.source) > 0 || !r.readerDone {
		if err := r.step(); err != nil {
			return "", err
		}
	}
	difference, err := r.encode()
	if err != nil {
		return "", err
	}
	if !r.check.passes(difference) {
		return "", errSelfCheck
	}
	return difference, nil
}

var errSelfCheck = errors.New("the recorded difference does not give the text back, which is a fault of this program")

// step finds the edits for one window.
func (r *Recorder) step() error {
	if err := r.fill(windowSize); err != nil {
		return err
	}
	a := aligner{
		source:       r.source[:min(len(r.source), windowSize)],
		printed:      r.printed,
		startsInWord: r.inWord,
		edits:        r.edits,
	}
	if len(a.printed) > 0 {
		a.align(windowSize - lookAhead)
	} else if len(a.source) > 0 {
		a.addEdit(0, 0, len(a.source))
	}
	r.check.apply(a.edits[len(r.edits):], r.printed[:a.p])
	r.edits = a.edits
	r.inWord = a.inWord()
	r.changed = r.changed || a.changed
	r.source = append(r.source[:0], r.source[a.s:]...)
	r.printed = append(r.printed[:0], r.printed[a.p:]...)
	if len(r.edits) < windowSize {
		return nil
	}
	return r.compress()
}

// compress moves the edits into the zlib stream.
func (r *Recorder) compress() error {
	if r.compressor == nil {
		r.compressor = zlib.NewWriter(nil)
	}
	if !r.compressing {
		r.compressor.Reset(&r.compressed)
		r.compressing = true
	}
	if _, err := r.compressor.Write(r.edits); err != nil {
		return err
	}
	r.edits = r.edits[:0]
	return r.checkSize()
}

func (r *Recorder) checkSize() error {
	if len(Tag)+base64.StdEncoding.EncodedLen(r.compressed.Len()) > MaxSize {
		return ErrTooLarge
	}
	return nil
}

// isIrregular reports whether there are many edits, and a sample shows that
// searching them for repeats would save little. That search is slow just then.
func (r *Recorder) isIrregular() bool {
	const sampleSize = 512
	if len(r.edits) < 4*sampleSize {
		return false
	}
	sample := r.edits[len(r.edits)/2:][:sampleSize]
	r.stream = r.encoder.EncodeLiterals(r.stream[:0], sample)
	asLiterals := len(r.stream)
	r.encoder.Level = codec.DefaultLevel + 1
	r.stream = r.encoder.Encode(r.stream[:0], sample, 1)
	return 4*len(r.stream) > 3*asLiterals
}

func (r *Recorder) encode() (string, error) {
	if !r.changed {
		return "", nil
	}
	if !r.compressing && r.isIrregular() {
		r.stream = r.encoder.EncodeLiterals(r.stream[:0], r.edits)
		return Tag + base64.StdEncoding.EncodeToString(r.stream), nil
	}
	if err := r.compress(); err != nil {
		return "", err
	}
	if err := r.compressor.Close(); err != nil {
		return "", err
	}
	if err := r.checkSize(); err != nil {
		return "", err
	}
	return Tag + base64.StdEncoding.EncodeToString(r.compressed.Bytes()), nil
}
