package source

// Unmatched has the patterns and folders that had no file to offer.
type Unmatched []*Miss

// A Miss is one of those.
type Miss struct {
	Path, Reason string
	// IsDone means that it would have taken a file which is stored. Otherwise it may be mistyped.
	IsDone bool

	scope *Scope
}

// addUnmatched returns the scope of the new miss, which the caller fills in.
func (f *finder) addUnmatched(path, reason string) *Scope {
	miss := &Miss{Path: path, Reason: reason, scope: newScope(f.query, f.home)}
	f.unmatched = append(f.unmatched, miss)
	return miss.scope
}

// NoteStored notes that the file which an earlier job knew by a path is stored.
func (u Unmatched) NoteStored(typed string) {
	for _, miss := range u {
		miss.IsDone = miss.IsDone || miss.scope.Covers(typed)
	}
}

// NoteStoredName is NoteStored for a file of which only the name is known.
func (u Unmatched) NoteStoredName(name string) {
	for _, miss := range u {
		miss.IsDone = miss.IsDone || miss.scope.CoversName(name)
	}
}
