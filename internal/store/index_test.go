package store

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestTheIndexAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	x := newIndex(0)
	want := map[string]Ticket{}
	for range 20_000 {
		name := fmt.Sprint(random.IntN(3000))
		holder, ticket := x.holder(name)
		if wanted, taken := want[name]; taken != (holder != nil) || taken && ticket != wanted {
			t.Fatalf("%s has the holder %v with ticket %d, want %d", name, holder, ticket, wanted)
		}
		switch {
		case holder == nil:
			want[name] = x.enter(slot{name: name, state: []state{stored, adding}[random.IntN(2)]}, traits{})
		case holder.state == stored:
			want[name] = x.enter(slot{name: name, state: keeping}, traits{})
		case holder.state == adding:
			delete(want, name)
			x.withdraw(ticket, withdrawn)
		default:
			want[name] = holder.previous
			x.withdraw(ticket, withdrawn)
		}
	}
}
