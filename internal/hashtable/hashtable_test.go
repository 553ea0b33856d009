package hashtable

import (
	"math/rand/v2"
	"testing"
)

func TestATableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var keys []uint64
	hash := func(key uint64) uint32 { return uint32(key/4) * 0x9e3779b9 } // Four keys share each hash.
	table := New(0)
	want := map[uint64]uint32{}
	for range 20_000 {
		key := random.Uint64N(1000)
		matches := func(number uint32) bool { return keys[number] == key }
		wanted, isThere := want[key]
		if got, found := table.Find(hash(key), matches); found != isThere || found && got != wanted {
			t.Fatalf("the key %d has %d (%v), want %d (%v)", key, got, found, wanted, isThere)
		}
		if isThere && random.IntN(2) == 0 {
			table.Delete(hash(key), wanted)
			delete(want, key)
			continue
		}
		want[key] = uint32(len(keys))
		keys = append(keys, key)
		if previous, found := table.Put(hash(key), want[key], matches); found != isThere || found && previous != wanted {
			t.Fatalf("the key %d had %d (%v), want %d (%v)", key, previous, found, wanted, isThere)
		}
	}
}
