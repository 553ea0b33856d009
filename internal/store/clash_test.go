package store

import "testing"

func TestWhatHappensToANameThatIsTaken(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name  string
		clash clash
		want  ruling
	}{
		{"the same as a stored one", clash{same: true}, keep},
		{"the same, with replacing allowed", clash{same: true, mayReplace: true}, keep},
		{"different", clash{}, refuseDifferent},
		{"different, with replacing allowed", clash{mayReplace: true}, replace},
		{"from another input of the command", clash{mayReplace: true, holderIsProtected: true}, refuseProtected},
		{"the same bytes, read otherwise", clash{same: true, readsOtherwise: true}, keep},
		{"the same bytes, read otherwise, with replacing allowed", clash{same: true, readsOtherwise: true, mayReplace: true}, replace},
		{"the same bytes, from another input of the command", clash{same: true, readsOtherwise: true, mayReplace: true, holderIsProtected: true}, keep},
		{"the same bytes, of which pieces were removed", clash{holderFallsShort: true}, renew},
		{"longer, and of several tables", clash{mayHaveGrown: true}, grow},
		{"longer, but salvaged", clash{mayHaveGrown: true, newIsSalvaged: true}, refuseSalvaged},
		{"damaged", clash{holderIsDamaged: true}, failDamaged},
		{"damaged, with replacing allowed", clash{holderIsDamaged: true, mayReplace: true}, replace},
		{"the good copy of a salvaged one", clash{holderIsSalvaged: true, newIsCopy: true}, replace},
		{"a stranger against a salvaged one", clash{holderIsSalvaged: true}, refuseDifferent},
		{"salvaged and different", clash{newIsSalvaged: true, mayReplace: true}, refuseSalvaged},
		{"salvaged and the same", clash{newIsSalvaged: true, same: true}, keep},
		{"the same within a job", clash{holderIsOurs: true, same: true}, repeat},
		{"different within a job", clash{holderIsOurs: true, mayReplace: true}, refuseRival},
		{"the good copy within a job", clash{holderIsOurs: true, holderIsSalvaged: true, newIsCopy: true}, displace},
		{"the good copy in a later part", clash{holderIsOurs: true, holderIsPublished: true, holderIsSalvaged: true, same: true}, refuseTooLate},
	} {
		if got := c.clash.rule(); got != c.want {
			t.Errorf("%s: the ruling is %d, want %d", c.name, got, c.want)
		}
	}
}

// Whatever the facts, a good table goes only if the user allows it, and never for a salvaged one or within its job.
func TestNoClashCostsAGoodTableUnasked(t *testing.T) {
	t.Parallel()
	for bits := range 1 << 12 {
		var c clash
		for i, fact := range []*bool{
			&c.same, &c.holderIsOurs, &c.holderIsPublished, &c.holderIsSalvaged, &c.holderIsDamaged,
			&c.holderIsProtected, &c.newIsSalvaged, &c.newIsCopy, &c.readsOtherwise, &c.holderFallsShort, &c.mayHaveGrown, &c.mayReplace,
		} {
			*fact = bits>>i&1 == 1
		}
		r := c.rule()
		goes := r == replace || r == displace
		mayGo := !c.newIsSalvaged && (c.holderIsSalvaged || c.mayReplace && !c.holderIsOurs && !c.holderIsProtected)
		makesWay := r == renew && c.holderFallsShort || r == grow && c.mayHaveGrown
		if (r == renew || r == grow) && (!makesWay || c.newIsSalvaged || c.holderIsOurs) {
			t.Errorf("%+v is ruled %d", c, r)
		}
		if goes && !mayGo || (r == keep || r == repeat) && !c.same {
			t.Errorf("%+v is ruled %d", c, r)
		}
	}
}
