package difference

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// An aligner walks along the start of both texts, and finds the edits between them.
//
// It sees a text as words with gaps between them, and takes the n-th word of a line
// in one text for the n-th in the other. That needs no search. Where the guess is
// wrong the edits are longer, but still right, and the next line starts afresh.
type aligner struct {
	source, printed []byte
	s, p            int  // how much of each the edits account for
	startsInWord    bool // the text before source ended in a word
	edits           []byte
	changed         bool // some edit does more than keep
	plainOnly       bool // for comparing alignSpaces with the rest
}

// align appends edits until at least so many bytes of either text are used up, or
// all of the printed one. What lies beyond only serves to look ahead.
func (a *aligner) align(enough int) {
	for a.p < min(enough, len(a.printed)) && a.s < enough {
		if !a.plainOnly {
			a.alignSpaces(enough)
		}
		keep := commonPrefix(a.source[a.s:], a.printed[a.p:])
		keep = min(keep, enough-a.s, enough-a.p)
		a.s += keep
		a.p += keep
		if a.s == enough || a.p == enough || a.p == len(a.printed) {
			a.addEdit(keep, 0, 0)
			return
		}
		drop, add := a.mismatch()
		a.addEdit(keep, drop, add)
	}
}

// reach is how many bytes a step of alignSpaces may read.
const reach = 64

// alignSpaces is a shortcut for align, as long as the texts differ often, and only
// in having a few spaces more or less.
func (a *aligner) alignSpaces(enough int) {
	const (
		mostKept   = 48
		mostSpaces = 5 // They make a word with the three counts.
		spaces     = 0x2020202020202020
	)
	s, p, edits := a.s, a.p, a.edits
	for s+reach < min(enough, len(a.source)) && p+reach < min(enough, len(a.printed)) {
		source, printed := (*[reach]byte)(a.source[s:]), (*[reach]byte)(a.printed[p:])
		keep := commonPrefixOf48(source, printed)
		if keep == 0 || keep >= mostKept || source[keep-1] != ' ' {
			break
		}
		add := bits.TrailingZeros64(binary.LittleEndian.Uint64(source[keep:])^spaces) / 8
		drop := bits.TrailingZeros64(binary.LittleEndian.Uint64(printed[keep:])^spaces) / 8
		next := source[keep+add]
		if add > mostSpaces || next != printed[keep+drop] || isGap[next] || next == 0 {
			break
		}
		edits = binary.LittleEndian.AppendUint64(edits, uint64(keep|drop<<8|add<<16)|spaces>>24<<24)[:len(edits)+3+add]
		s += keep + add
		p += keep + drop
	}
	a.changed = a.changed || len(edits) > len(a.edits)
	a.s, a.p, a.edits = s, p, edits
}

// commonPrefixOf48 is commonPrefix for the first 48 bytes. It has no branch, which could not be predicted.
func commonPrefixOf48(a, b *[reach]byte) int {
	equal := func(i int) int {
		return bits.TrailingZeros64(binary.LittleEndian.Uint64(a[i:])^binary.LittleEndian.Uint64(b[i:])) >> 3
	}
	// The second count matters only if the first is full, which is 8 or 16 or 32.
	join := func(first, second, shift int) int { return first + second&-(first>>shift) }
	return join(join(join(equal(0), equal(8), 3), join(equal(16), equal(24), 3), 4), join(equal(32), equal(40), 3), 5)
}

// addEdit notes an edit whose kept bytes lie just before the current positions.
func (a *aligner) addEdit(keep, drop, add int) {
	a.edits = binary.AppendUvarint(a.edits, uint64(keep))
	a.edits = binary.AppendUvarint(a.edits, uint64(drop))
	a.edits = binary.AppendUvarint(a.edits, uint64(add))
	a.edits = append(a.edits, a.source[a.s:a.s+add]...)
	a.s += add
	a.p += drop
	if drop > 0 || add > 0 {
		a.changed = true
	}
}

// mismatch returns how many printed bytes to drop and how many of the source to
// add, where the texts start to differ. They are never both zero.
func (a *aligner) mismatch() (drop, add int) {
	source, printed := a.source[a.s:], a.printed[a.p:]
	if len(source) == 0 {
		return len(printed), 0
	}
	inWord := a.inWord()
	sourceGap, printedGap := isGap[source[0]], isGap[printed[0]]
	if sourceGap && printedGap || !inWord && (sourceGap || printedGap) {
		return skipGaps(printed, source)
	}
	drop, add = wordLength(printed), wordLength(source)
	// The two words may end alike, as numbers with one exponent do.
	for drop > 0 && add > 0 && printed[drop-1] == source[add-1] {
		drop--
		add--
	}
	return drop, add
}

// inWord reports whether the last byte of the source that was used up belongs to a word.
func (a *aligner) inWord() bool {
	used := bytes.TrimSuffix(a.source[:a.s], []byte{0})
	if len(used) == 0 {
		return a.startsInWord
	}
	return !isGap[used[len(used)-1]]
}

// skipGaps returns the lengths of the gaps that the texts start with. If a line
// ends in only one gap, the other text has more words in its line, and these are
// skipped too, unless the next words show that a row was merely wrapped.
func skipGaps(a, b []byte) (inA, inB int) {
	inA, inB = gapLength(a), gapLength(b)
	endsA, endsB := hasLineEnd(a[:inA]), hasLineEnd(b[:inB])
	if endsA == endsB || sameWord(a[inA:], b[inB:]) {
		return inA, inB
	}
	if endsA {
		return inA, lineLength(b)
	}
	return lineLength(a), inB
}

// isGap tells the bytes that stand between words. NUL belongs to whatever is
// before it, word or gap, so that texts in UTF-16 fall apart as others do.
var isGap = [256]bool{'\t': true, '\n': true, '\r': true, ' ': true, ',': true, ';': true, '|': true, '"': true}

func gapLength(text []byte) int {
	for i, c := range text {
		if !isGap[c] && c != 0 {
			return i
		}
	}
	return len(text)
}

func wordLength(text []byte) int {
	for i, c := range text {
		if isGap[c] {
			return i
		}
	}
	return len(text)
}

// lineLength returns where the first word after the next line end starts.
func lineLength(text []byte) int {
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 {
		return len(text)
	}
	return end + gapLength(text[end:])
}

func hasLineEnd(gap []byte) bool {
	for _, c := range gap {
		if c == '\n' || c == '\r' {
			return true
		}
	}
	return false
}

// sameWord reports whether both texts start with the same word. It looks at a few
// bytes only, to keep the time linear.
func sameWord(a, b []byte) bool {
	const enough = 64
	a = a[:min(len(a), enough)]
	b = b[:min(len(b), enough)]
	return bytes.Equal(a[:wordLength(a)], b[:wordLength(b)])
}

func commonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	i := 0
	for ; i+8 <= n; i += 8 {
		if x := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); x != 0 {
			return i + bits.TrailingZeros64(x)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

// Distance measures how far printed is from the start of source. It is zero if
// and only if source starts with it, and grows with the size of their difference.
func Distance(source, printed []byte) int {
	if bytes.HasPrefix(source, printed) {
		return 0
	}
	a := aligner{source: source, printed: printed}
	a.align(len(source) + len(printed) + 1)
	return len(a.edits)
}
