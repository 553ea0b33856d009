package deflate

import "encoding/binary"

// literalWords has each byte's word in the top bits, and its length in the
// lowest four. One value then serves as both operands of "shift down and add".
type literalWords [256]uint64

// literalsPerStore words of maxTableBits fit above those four bits, and beside
// the seven bits that may be pending.
const literalsPerStore = 5

// A bitWriter appends bits to a slice, the lowest first. Here and in the
// decoder, a mask on a shift count only spares the compiler a check.
type bitWriter struct {
	out  []byte
	bits uint64 // pending
	n    uint64 // how many: fewer than 8
}

// maxPut bits fit in a word beside those that are pending.
const maxPut = 56

// put writes the n low bits of v, at most maxPut. The others must be zero.
func (w *bitWriter) put(v, n uint64) {
	all := w.bits | v<<(w.n&7)
	count := w.n + n
	wholeBytes := count / 8
	w.out = binary.LittleEndian.AppendUint64(w.out, all)[:len(w.out)+int(wholeBytes)]
	w.bits = all >> (8 * wholeBytes & 63)
	w.n = count % 8
}

// align fills the current byte with zeros.
func (w *bitWriter) align() { w.put(0, (8-w.n)%8) }

func (w *bitWriter) word(c word) { w.put(uint64(c.bits), uint64(c.len)) }

// withExtra returns the word of a span followed by the bits that make it v.
func withExtra(c word, s span, v int) (bits, n uint64) {
	return uint64(c.bits) | uint64(v-int(s.base))<<(c.len&15), uint64(c.len + s.extra)
}

func (w *bitWriter) match(litLen, dists *code, length, dist int) {
	l, d := lengthSpan(length), distSpan(dist)
	lengthBits, lengthSize := withExtra(litLen.words[firstLength+l], lengthSpans[l], length)
	distBits, distSize := withExtra(dists.words[d], distSpans[d], dist)
	w.put(lengthBits|distBits<<(lengthSize&63), lengthSize+distSize)
}

// literalsGo writes the words of data. There must be room for all of them, and for eight bytes more.
func (w *bitWriter) literalsGo(words *literalWords, data []byte) {
	room, end := w.out[:cap(w.out)], len(w.out)
	pending, n := w.bits, w.n
	for ; len(data) >= literalsPerStore; data = data[literalsPerStore:] {
		// The words gather at the top of a register, and each pushes the earlier ones down.
		a, b, c, d, e := words[data[0]], words[data[1]], words[data[2]], words[data[3]], words[data[4]]
		top := (((a>>(b&63)|b)>>(c&63)|c)>>(d&63)|d)>>(e&63) | e
		size := (a + b + c + d + e) & 63
		pending |= top >> (-size & 63) << (n & 7)
		binary.LittleEndian.PutUint64(room[end:end+8], pending)
		n += size
		end += int(n / 8)
		pending >>= n & 56
		n %= 8
	}
	w.out, w.bits, w.n = room[:end], pending, n
	for _, b := range data {
		w.put(words[b]>>(-words[b]&63), words[b]&63)
	}
}
