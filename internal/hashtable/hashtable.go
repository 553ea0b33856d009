// Package hashtable finds numbered things by their keys, which it leaves where
// they are. So it takes a third of the memory of a map, and the garbage collector
// passes it by. That matters for the million names that a collection may have.
package hashtable

// Table is a hash table of numbers, with linear probing.
type Table struct {
	cells []cell
	used  int
}

// A cell has enough of the hash that a key is seldom looked at in vain.
type cell struct {
	hash   uint32
	number uint32 // plus one, or 0 if the cell is free
}

// New returns a table with room for so many numbers.
func New(expected int) *Table { return &Table{cells: make([]cell, expected*4/3+16)} }

func (t *Table) next(place int) int {
	if place+1 == len(t.cells) {
		return 0
	}
	return place + 1
}

// place returns the cell of the number that matches, or the free one where that would go.
func (t *Table) place(hash uint32, matches func(number uint32) bool) int {
	place := int(uint64(hash) * uint64(len(t.cells)) >> 32)
	for c := t.cells[place]; c.number != 0 && (c.hash != hash || !matches(c.number-1)); c = t.cells[place] {
		place = t.next(place)
	}
	return place
}

// Find returns the number that matches, among those whose keys have this hash.
func (t *Table) Find(hash uint32, matches func(number uint32) bool) (number uint32, found bool) {
	c := t.cells[t.place(hash, matches)]
	return c.number - 1, c.number != 0
}

// Put adds a number, in the place of the one that matches, if any. It returns that one.
func (t *Table) Put(hash, number uint32, matches func(number uint32) bool) (previous uint32, found bool) {
	place := t.place(hash, matches)
	old := t.cells[place]
	t.cells[place] = cell{hash, number + 1}
	if old.number == 0 {
		t.used++
	}
	if 4*t.used > 3*len(t.cells) {
		t.grow()
	}
	return old.number - 1, old.number != 0
}

func (t *Table) grow() {
	old := t.cells
	t.cells = make([]cell, len(old)*3/2)
	for _, c := range old {
		if c.number != 0 {
			t.add(c)
		}
	}
}

func (t *Table) add(c cell) { t.cells[t.place(c.hash, func(uint32) bool { return false })] = c }

// Delete removes a number that is in the table.
func (t *Table) Delete(hash, number uint32) {
	place := t.place(hash, func(other uint32) bool { return other == number })
	t.cells[place] = cell{}
	t.used--
	// The numbers right after it may have had to pass its cell.
	for place = t.next(place); t.cells[place].number != 0; place = t.next(place) {
		c := t.cells[place]
		t.cells[place] = cell{}
		t.add(c)
	}
}
