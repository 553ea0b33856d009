// Package recent spares work whose repetition would change nothing.
package recent

const (
	// KeyBits is the size of a key. The bits above it tell an entry's age.
	KeyBits = 52

	slotBits = 11
)

// A Set remembers most of the keys that it was shown lately. It is ready for use after Reset.
type Set struct {
	entries [1 << slotBits]uint64
	epoch   uint64 // what the entries since the last Reset have above their keys
}

// Reset forgets all keys.
func (s *Set) Reset() {
	s.epoch += 1 << KeyBits
	if s.epoch == 0 {
		clear(s.entries[:])
		s.epoch = 1 << KeyBits
	}
}

// Repeats reports whether key is known to have been shown before.
func (s *Set) Repeats(key uint64) bool {
	const scatter = 0x9e3779b97f4a7c15
	entry := &s.entries[key*scatter>>(64-slotBits)]
	if *entry == s.epoch|key {
		return true
	}
	*entry = s.epoch | key
	return false
}
