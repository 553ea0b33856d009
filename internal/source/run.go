package source

// Run is the folder of one run, or of a set of runs. Each input is part of the
// innermost one around it. A nil *Run is for an input that is in none, and is never held.
//
// Trouble in a run holds all that is in its folder. It also holds the files that
// are part of the runs around it, such as an input deck that all seeds share, but
// not the other runs in those.
type Run struct {
	Path   string
	Parent *Run

	troubled, troubledBelow bool
}

// Hold records that something that is part of r must stay.
func (r *Run) Hold() {
	if r == nil {
		return
	}
	r.troubled = true
	for above := r.Parent; above != nil; above = above.Parent {
		above.troubledBelow = true
	}
}

// IsTroubled reports whether Hold was called for r, or for a run around it.
func (r *Run) IsTroubled() bool {
	for ; r != nil; r = r.Parent {
		if r.troubled {
			return true
		}
	}
	return false
}

// IsHeld reports whether the inputs that are part of r must stay.
func (r *Run) IsHeld() bool { return r != nil && (r.troubledBelow || r.IsTroubled()) }
