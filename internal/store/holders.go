package store

import (
	"hash/maphash"
	"math/bits"
)

// holders is a hash table from names to the tickets that had them last, with
// linear probing. The names themselves stay in the slots of the index, so it
// takes a sixth of the memory of a map, and the garbage collector passes it by.
type holders struct {
	cells []Ticket // each is one more than a ticket, or 0 if it is free
	used  int
	seed  maphash.Seed
}

func newHolders(expected int) holders {
	return holders{cells: make([]Ticket, 2*expected+16), seed: maphash.MakeSeed()}
}

// cell returns the cell that has name, or the free one where it would go.
func (h *holders) cell(slots []slot, name string) *Ticket {
	i, _ := bits.Mul64(maphash.String(h.seed, name), uint64(len(h.cells)))
	for h.cells[i] != 0 && slots[h.cells[i]-1].name != name {
		i = (i + 1) % uint64(len(h.cells))
	}
	return &h.cells[i]
}

func (h *holders) get(slots []slot, name string) (t Ticket, found bool) {
	cell := *h.cell(slots, name)
	return cell - 1, cell != 0
}

// set makes t the holder of the name in its slot, and returns the one before, or noTicket.
func (h *holders) set(slots []slot, t Ticket) (previous Ticket) {
	cell := h.cell(slots, slots[t].name)
	previous = *cell - 1
	if *cell == 0 {
		h.used++
	}
	*cell = t + 1
	if 3*h.used > 2*len(h.cells) {
		h.grow(slots)
	}
	return previous
}

func (h *holders) grow(slots []slot) {
	old := h.cells
	h.cells = make([]Ticket, 2*len(old))
	for _, cell := range old {
		if cell != 0 {
			*h.cell(slots, slots[cell-1].name) = cell
		}
	}
}
