//go:build !amd64 || purego

package deflate

// Accelerated tells whether this CPU runs the loops in assembly.
var Accelerated = false

func (t *tables) decodeFast(in []byte, bit int, out []byte, pos int) (newBit, newPos int) {
	return t.decodeFastGo(in, bit, out, pos)
}

func (w *bitWriter) literals(words *literalWords, data []byte) { w.literalsGo(words, data) }
