package rewrite

import (
	"strings"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// A Choice says which tables of a file another collection gets.
type Choice struct {
	// Takes is asked about each table, and may change its parameters.
	Takes func(*schema.Entry) bool
	// IsTaken reports whether the collection has a table of that name.
	IsTaken func(name string) bool
}

// Sources calls visit with the chosen entries of each source, in order. They are
// for [Copier.Table]. Pieces of the source may be missing.
func (c *Copier) Sources(choice Choice, visit func([]*schema.Entry) error) (*Copied, error) {
	pieces := pieceJoiner{options: c.packer.Options, waiting: map[sourceID]*joining{}}
	err := c.from.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
		if err != nil || !c.isTable(e) {
			return err
		}
		// A collection links the names of a source's file by itself, so this is about a user's links.
		if names := c.namesOf(e); len(names) > 0 && !c.copied.intoCube && !isHardLinkedFile(e) {
			if names[0].Name != e.Name && !choice.IsTaken(e.Name) {
				return nil // It becomes a link again.
			}
			c.copied.tables[e.Dataset.Address] = names[0].Name
		}
		c.copied.done[e.Name] = true
		if !choice.Takes(e) {
			return nil
		}
		if whole := pieces.add(e); whole != nil {
			return visit(whole)
		}
		return nil
	})
	for _, source := range pieces.begun {
		if err == nil && source.pieces != nil {
			schema.SortPieces(source.pieces)
			err = visit(source.pieces)
		}
	}
	return c.copied, err
}

// isTable reports whether an entry is to be copied as a table. That is every
// table, with one exception that no listing shows: what a user has added to a
// tree of ours reaches another tree just as it is.
func (c *Copier) isTable(e *schema.Entry) bool {
	if e.HasSource() || e.InCube() {
		return true
	}
	hasNumbers := e.Kind == schema.Numbers && e.Rows*e.Cols > 0
	if c.from.Layers != nil { // Beside the layers of a cube, only FilesGroup counts.
		return hasNumbers && strings.HasPrefix(e.Name, schema.FilesGroup+"/") && c.copied.intoCube
	}
	return hasNumbers && (c.from.Options == nil || c.copied.intoCube)
}

// pieceJoiner gathers the pieces of each source, which may lie in several groups and in any order.
type pieceJoiner struct {
	options schema.Options
	waiting map[sourceID]*joining
	begun   []*joining
}

type sourceID struct {
	key string
	sum uint64
}

type joining struct {
	pieces []*schema.Entry // nil once they have been passed on
	total  int             // 0 until the last one is met
}

// add returns all entries of the source of e, if it has them now.
func (j *pieceJoiner) add(e *schema.Entry) []*schema.Entry {
	if !e.IsPiece() || e.PieceNumber() < 0 {
		return []*schema.Entry{e}
	}
	id := sourceID{j.options.SourceKey(e), e.Source.Sum}
	source := j.waiting[id]
	if source == nil {
		source = &joining{}
		j.waiting[id] = source
		j.begun = append(j.begun, source)
	}
	source.pieces = append(source.pieces, e)
	if e.IsLastPiece() {
		source.total = e.PieceNumber() + 1
	}
	if len(source.pieces) != source.total {
		return nil
	}
	whole := source.pieces
	source.pieces = nil
	delete(j.waiting, id)
	schema.SortPieces(whole)
	return whole
}

func isHardLinkedFile(e *schema.Entry) bool {
	return e.Kind == schema.Bytes && e.Source != nil && e.Source.Inode != 0
}
