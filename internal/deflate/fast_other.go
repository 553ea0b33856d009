//go:build !amd64 || purego

package deflate

// Accelerated tells whether this CPU runs the fast loops.
var Accelerated = false

func (*tables) decodeFast(_ []byte, bit int, _ []byte, pos int) (int, int) { return bit, pos }

func (w *bitWriter) literals(words *literalWords, data []byte) { w.literalsGo(words, data) }
