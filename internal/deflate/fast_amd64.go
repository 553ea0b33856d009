//go:build !purego

package deflate

import "golang.org/x/sys/cpu"

//go:generate go run -C _asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg deflate

// Accelerated tells whether this CPU runs the loops in assembly.
var Accelerated = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// decodeFast decodes from bit of in to out[pos:] for as long as that is easy, and
// returns where it got to in both.
func (t *tables) decodeFast(in []byte, bit int, out []byte, pos int) (newBit, newPos int) {
	if !Accelerated {
		return t.decodeFastGo(in, bit, out, pos)
	}
	if bit/8+inputMargin > len(in) || pos >= len(out)-Slack {
		return bit, pos
	}
	if t.matchless {
		return runLiterals(&t.steps[0], t.mask, in, bit, out[:len(out)-Slack], pos)
	}
	return runSteps(&t.steps[0], &t.dists[0], t.mask, in, bit, out[:len(out)-Slack], pos)
}

// literals writes the words of data. There must be room for all of them, and
// for eight bytes more.
func (w *bitWriter) literals(words *literalWords, data []byte) {
	inGroups := len(data) / literalsPerStore * literalsPerStore
	if Accelerated && inGroups > 0 {
		room := w.out[len(w.out):cap(w.out)]
		var written int
		written, w.bits, w.n = packLiterals(room, &words[0], data[:inGroups], w.bits, w.n)
		w.out = w.out[:len(w.out)+written]
		data = data[inGroups:]
	}
	w.literalsGo(words, data)
}
