package deflate

import (
	"encoding/binary"
	"math/bits"
)

// A match repeats length bytes from dist bytes back.
type match struct {
	literals     uint32 // how many come between the previous match and this one
	length, dist uint16
}

const (
	hashBits  = 14
	hashBytes = 4

	// No other match is looked for once one at the usual distance has this length times the search's depth.
	longEnough = 32
)

// A matcher finds matches greedily. It keeps positions modulo 2^16: one that is
// stale names some other place, which costs a comparison and nothing else.
type matcher struct {
	latest  [1 << hashBits]uint16 // by hash of the bytes there
	earlier [WindowSize]uint16    // by position: the one before with its hash
	matches []match
}

// reset makes what is found next independent of earlier streams. earlier is
// only read where latest leads, which is where it was written, or at 0.
func (m *matcher) reset() {
	clear(m.latest[:])
	m.earlier[0] = 0
}

// insert records pos, and returns the position before it with the same hash.
func (m *matcher) insert(pos int, first uint32) uint16 {
	slot := &m.latest[first*0x9e3779b1>>(32-hashBits)]
	before := *slot
	*slot = uint16(pos)
	m.earlier[uint(pos)%WindowSize] = before
	return before
}

// A search is the state of [matcher.find].
//
// In a table most matches come from one row back. That usual distance gets a
// very short word, so it is found by majority vote, always tried, and preferred.
type search struct {
	data               []byte
	depth, literalBits int // see [Writer.Matches]
	usual, votes       int
}

// An offer is a match that could be taken. One without gain is none.
type offer struct {
	pos, length, dist int
	gain              int // in bits
}

// find returns matches for data[start:]; see [Writer.Matches].
func (m *matcher) find(data []byte, start, depth, literalBits int) []match {
	s := search{data: data, depth: depth, literalBits: literalBits, usual: 1}
	m.matches = m.matches[:0]
	covered := start // where the latest match ends
	pos := max(start, 1)
	for {
		var candidate uint16
		pos, candidate = m.next(data, pos, s.usual, depth == 1)
		if pos+hashBytes >= len(data) {
			return m.matches
		}
		best := s.atUsualDistance(pos)
		if best.length < longEnough*depth {
			m.tryChain(&s, &best, pos, candidate)
		}
		if best.gain == 0 {
			pos++
			continue
		}

		m.matches = append(m.matches, match{uint32(best.pos - covered), uint16(best.length), uint16(best.dist)})
		s.vote(best)
		covered = best.pos + best.length
		// Of a run, only the start is recorded: the longest match is there.
		if best.dist > 1 {
			m.insertAll(data, max(pos+1, covered-16*depth), covered)
		}
		pos = covered
	}
}

// atUsualDistance offers a match at pos, or else one byte later.
func (s *search) atUsualDistance(pos int) offer {
	const cost = 6 // bits, roughly
	if load(s.data, pos-s.usual) != load(s.data, pos) {
		pos++
		if load(s.data, pos-s.usual) != load(s.data, pos) {
			return offer{}
		}
	}
	o := offer{pos: pos, length: matchLength(s.data, pos, s.usual), dist: s.usual}
	if saved := o.length*s.literalBits - cost; saved > 0 {
		o.gain = saved + 2*s.votes*s.literalBits
	}
	return o
}

// tryChain improves on best with the earlier places that have the hash of pos, from candidate on.
func (m *matcher) tryChain(s *search, best *offer, pos int, candidate uint16) {
	const cost = 8 // bits, roughly, beside those of the distance
	data := s.data
	first := load(data, pos)
	nearest := 1 // a chain that turns back has become stale
	for tries := s.depth; tries > 0 && best.length < maxMatch; tries-- {
		dist := int(uint16(pos) - candidate)
		if dist < nearest || dist > min(pos, WindowSize) {
			return
		}
		if dist != s.usual && load(data, pos-dist) == first {
			length := matchLength(data, pos, dist)
			if gain := length*s.literalBits - cost - bits.Len(uint(dist)); gain > best.gain {
				*best = offer{pos: pos, length: length, dist: dist, gain: gain}
			}
		}
		candidate = m.earlier[candidate%WindowSize]
		nearest = dist + 1
	}
}

// vote counts a match for or against the usual distance.
func (s *search) vote(taken offer) {
	const mostVotes = 8
	switch {
	case taken.dist == s.usual:
		s.votes = min(s.votes+1, mostVotes)
	case s.votes > 0 && taken.length < maxMatch:
		s.votes--
	default:
		s.usual = taken.dist
		s.votes = 0
	}
}

// insertAll records the positions from start up to end.
func (m *matcher) insertAll(data []byte, start, end int) {
	for pos := start; pos < min(end, len(data)-hashBytes); pos++ {
		m.insert(pos, load(data, pos))
	}
}

// next records pos and returns it with its candidate. In a hurry it goes on to
// where a match is likely, in steps that grow while there is none.
func (m *matcher) next(data []byte, pos, usual int, hurry bool) (int, uint16) {
	const missesPerStep, longestStep = 64, 7
	for misses := missesPerStep; pos+hashBytes < len(data); misses++ {
		first := load(data, pos)
		candidate := m.insert(pos, first)
		back := 1 + int(uint16(pos-1)-candidate)
		from := max(pos-back, 0)
		if !hurry || load(data, from) == first || load(data, pos-usual) == first {
			return pos, candidate
		}
		pos += min(misses/missesPerStep, longestStep)
	}
	return pos, 0
}

// load returns the hashBytes at pos.
func load(data []byte, pos int) uint32 { return binary.LittleEndian.Uint32(data[pos : pos+4]) }

// matchLength returns how many bytes from pos on equal those dist earlier.
func matchLength(data []byte, pos, dist int) int {
	a := data[pos:min(pos+maxMatch, len(data))]
	b := data[pos-dist:][:len(a)]
	n := 0
	for ; n+8 <= len(a); n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}
