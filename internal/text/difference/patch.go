package difference

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"
)

// A Patcher is written the printed text, in pieces of any size, and writes the
// source text.
//
// A damaged difference gives [ErrDamaged], though possibly only from Close. It may
// give much text before that, so the writer should stop at the source's size.
type Patcher struct {
	w       io.Writer
	differs bool // or else the texts are equal

	edits  []byte    // that are at hand
	more   io.Reader // of the edits after those; nil at their end
	buffer []byte    // holds edits, if they come from more

	// What is left of the current edit.
	keep, drop, add int64

	out []byte // Edits are short, so their results are gathered.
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
	return &Patcher{w: w, differs: true, more: edits}, nil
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
	if !p.differs {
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
		case p.add > 0:
			err = p.emitAdded()
		default:
			rest = p.applyShortEdits(rest)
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

// applyShortEdits is a shortcut for the edits that come by the thousand. It
// returns what they leave of printed, which is never nothing.
func (p *Patcher) applyShortEdits(printed []byte) []byte {
	const counts, mostKept, mostAdded = 3, 64, 8
	edits := p.edits
	out := slices.Grow(p.out, max(patchBufferSize-len(p.out), 0)+mostKept+mostAdded)
	for len(edits) >= counts+mostAdded && len(printed) > 2*mostKept && len(out) < patchBufferSize {
		keep, drop, add := int(edits[0]), int(edits[1]), int(edits[2])
		if keep == 0 || keep > mostKept || drop > mostKept || add > mostAdded {
			break
		}
		room := (*[mostKept + mostAdded]byte)(out[len(out):cap(out)])
		for i := 0; i < mostKept; i += 16 {
			*(*[16]byte)(room[i:]) = [16]byte(printed[i:])
		}
		*(*[mostAdded]byte)(room[keep:]) = [mostAdded]byte(edits[counts:])
		out = out[:len(out)+keep+add]
		printed = printed[keep+drop:]
		edits = edits[counts+add:]
	}
	p.edits, p.out = edits, out
	return printed
}

// Close writes what follows the printed text, and checks that the edits have
// used it up exactly. It does not close the underlying writer.
func (p *Patcher) Close() error {
	if !p.differs {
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
	if err := p.fill(3 * binary.MaxVarintLen64); err != nil {
		return err
	}
	if len(p.edits) == 0 {
		return errNoMoreEdits
	}
	for _, count := range [...]*int64{&p.keep, &p.drop, &p.add} {
		n, size := binary.Uvarint(p.edits)
		if size <= 0 || n > math.MaxInt64 {
			return ErrDamaged
		}
		*count = int64(n)
		p.edits = p.edits[size:]
	}
	if p.keep == 0 && p.drop == 0 && p.add == 0 {
		// No such edit is ever recorded, and a great many could waste a long time.
		return ErrDamaged
	}
	return nil
}

// fill reads until so many bytes of edits are at hand, or all that are left.
func (p *Patcher) fill(size int) error {
	for len(p.edits) < size && p.more != nil {
		p.buffer = slices.Grow(append(p.buffer[:0], p.edits...), patchBufferSize/8)
		n, err := p.more.Read(p.buffer[len(p.buffer):cap(p.buffer)])
		p.edits = p.buffer[:len(p.buffer)+n]
		if errors.Is(err, io.EOF) {
			p.more = nil
		} else if err != nil {
			return ErrDamaged
		}
	}
	return nil
}

func (p *Patcher) emitAdded() error {
	for p.add > 0 {
		if err := p.fill(1); err != nil || len(p.edits) == 0 {
			return ErrDamaged
		}
		added := p.edits[:min(p.add, int64(len(p.edits)))]
		p.edits = p.edits[len(added):]
		p.add -= int64(len(added))
		if err := p.emit(added); err != nil {
			return err
		}
	}
	return nil
}

func (p *Patcher) emit(text []byte) error {
	p.out = append(p.out, text...)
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
