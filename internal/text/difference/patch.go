package difference

import (
	"bufio"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/zlib"
)

// A Patcher is written the printed text, in pieces of any size, and writes the
// source text.
//
// A damaged difference gives [ErrDamaged], though possibly only from Close. It may
// give much text before that, so the writer should stop at the source's size.
type Patcher struct {
	w     io.Writer
	edits editReader // nil if the texts are equal

	// What is left of the current edit.
	keep, drop, add int64

	out []byte // Edits are short, so their results are gathered.
}

type editReader interface {
	io.Reader
	io.ByteReader
}

const patchBufferSize = 32 << 10

// NewPatcher returns a Patcher that applies difference and writes to w.
func NewPatcher(w io.Writer, difference string) (*Patcher, error) {
	if difference == "" {
		return &Patcher{w: w}, nil
	}
	edits, err := decode(difference)
	if err != nil {
		return nil, err
	}
	return &Patcher{w: w, edits: bufio.NewReader(edits)}, nil
}

// decode returns the stream of edits in a difference that is not empty.
func decode(difference string) (io.Reader, error) {
	encoded, tagged := strings.CutPrefix(difference, Tag)
	if !tagged {
		return nil, ErrDamaged
	}
	edits, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil, ErrDamaged
	}
	return edits, nil
}

// Write takes the next piece of the printed text.
func (p *Patcher) Write(printed []byte) (int, error) {
	if p.edits == nil {
		return p.w.Write(printed)
	}
	for rest := printed; len(rest) > 0; {
		var err error
		switch {
		case p.keep > 0:
			n := min(p.keep, int64(len(rest)))
			err = p.emit(rest[:n])
			p.keep -= n
			rest = rest[n:]
		case p.drop > 0:
			n := min(p.drop, int64(len(rest)))
			p.drop -= n
			rest = rest[n:]
		default:
			err = p.advance()
		}
		if errors.Is(err, errNoMoreEdits) {
			return 0, ErrDamaged
		}
		if err != nil {
			return 0, err
		}
	}
	return len(printed), nil
}

// Close writes what follows the printed text, and checks that the edits have
// used it up exactly. It does not close the underlying writer.
func (p *Patcher) Close() error {
	if p.edits == nil {
		return nil
	}
	for p.keep == 0 && p.drop == 0 {
		err := p.advance()
		if errors.Is(err, errNoMoreEdits) {
			return p.flush()
		}
		if err != nil {
			return err
		}
	}
	return ErrDamaged
}

var errNoMoreEdits = errors.New("no more edits")

// advance writes the bytes that the current edit adds, and reads the next edit.
func (p *Patcher) advance() error {
	if err := p.emitAdded(); err != nil {
		return err
	}
	for i, count := range [...]*int64{&p.keep, &p.drop, &p.add} {
		n, err := binary.ReadUvarint(p.edits)
		if i == 0 && errors.Is(err, io.EOF) {
			return errNoMoreEdits
		}
		if err != nil || n > math.MaxInt64 {
			return ErrDamaged
		}
		*count = int64(n)
	}
	if p.keep == 0 && p.drop == 0 && p.add == 0 {
		// No such edit is ever recorded, and a great many could waste a long time.
		return ErrDamaged
	}
	return nil
}

func (p *Patcher) emitAdded() error {
	for p.add > 0 {
		n := int(min(p.add, patchBufferSize))
		start := len(p.out)
		p.out = append(p.out, make([]byte, n)...)
		if _, err := io.ReadFull(p.edits, p.out[start:]); err != nil {
			return ErrDamaged
		}
		p.add -= int64(n)
		if err := p.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Patcher) emit(text []byte) error {
	p.out = append(p.out, text...)
	return p.flushIfFull()
}

func (p *Patcher) flushIfFull() error {
	if len(p.out) < patchBufferSize {
		return nil
	}
	return p.flush()
}

func (p *Patcher) flush() error {
	_, err := p.w.Write(p.out)
	p.out = p.out[:0]
	return err
}
