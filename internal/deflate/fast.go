package deflate

import "encoding/binary"

// inputMargin is how far the fast loops read ahead: the first fill of their bit
// buffer and two more, of up to 7, 7 and 8 bytes.
const inputMargin = 24

// decodeFastGo is the twin of the loops in assembly. It leaves long matches to its caller too.
func (t *tables) decodeFastGo(in []byte, bit int, out []byte, pos int) (newBit, newPos int) {
	if t.matchless {
		return t.runLiteralsGo(in, bit, out, pos)
	}
	for bit/8+inputMargin <= len(in) && pos < len(out)-Slack {
		bits := binary.LittleEndian.Uint64(in[bit>>3:]) >> (bit & 7)
		e := t.steps[bits&t.mask%(1<<maxTableBits)]
		used, written := uint8(e/usedBit), uint8(e/writtenOne)
		matchAt := pos + int(uint8(e/literalOne))
		extra := bits & (1<<(used&63) - 1) >> (uint8(e/wordBit) & 63)
		from := matchAt - int(e/baseOne+extra)
		if written == 0 || from < 0 {
			break
		}
		binary.LittleEndian.PutUint16(out[pos:], uint16(e>>literalsAt))
		*(*[stepMatch]byte)(out[matchAt:]) = [stepMatch]byte(out[from:])
		bit += int(used)
		pos += int(written)
	}
	return bit, pos
}

func (t *tables) runLiteralsGo(in []byte, bit int, out []byte, pos int) (newBit, newPos int) {
	const stepsPerLoad = 57 / maxTableBits
	mask := t.mask % (1 << maxTableBits)
	for bit/8+inputMargin <= len(in) && pos < len(out)-Slack {
		bits := binary.LittleEndian.Uint64(in[bit>>3:]) >> (bit & 7)
		for range stepsPerLoad {
			e := t.steps[bits&mask]
			written := uint8(e / writtenOne)
			if written == 0 {
				return bit, pos
			}
			binary.LittleEndian.PutUint64(out[pos:pos+8], e>>literalsAt)
			bits >>= e & 63
			bit += int(e & 63)
			pos += int(written)
		}
	}
	return bit, pos
}
