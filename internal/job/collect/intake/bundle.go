package intake

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/tarball"
)

// bundle reads the members of one input.
type bundle struct {
	*reader
	file     fsys.File
	size     int64
	name     string // of the input
	folder   string // that its members go under
	salvaged bool

	// A hard link has no content of its own, so its target is read again.
	latest map[string]int            // the position of the file that each name stands for
	links  map[int][]*tarball.Member // by that position

	// linked has the positions of the files with hard links, once a pass has shown them.
	linked map[int][]*tarball.Member
	inode  uint64 // of the member that is being stored

	// copies is nil until a name has come twice, and renamed has the members that a later copy has outdated.
	copies  copies
	renamed map[*tarball.Member]bool
}

// zeroBlock ends a tar archive, so a file of zeros would pass for a sound one.
var zeroBlock = strings.Repeat("\x00", 512)

// readBundle returns the checksum of a bundle that is sound or has been
// salvaged. Until then its tables are provisional.
func (r *reader) readBundle(in source.Input, f source.File) (sum uint64, err error) {
	r.hire()
	b := &bundle{reader: r, file: f.File, size: f.Info.Size, name: in.Name}
	b.folder, _ = source.CutBundleExt(in.Name)
	if (&content{file: f.File}).startsWith(zeroBlock) {
		return 0, refusal("it starts with zeros: it is an empty archive, or what a crash or an unfinished copy left")
	}
	var cut error
	if r.Salvage && !r.surveying { // Each table must be marked when it is written, so this is found out first.
		_, cut = b.pass(func(int, *tarball.Member, io.Reader) error { return nil })
		b.salvaged = errors.Is(cut, tarball.ErrTruncated)
	}

	whole, err := b.readMembers()
	if errors.Is(err, errRepeatedName) {
		whole, err = b.startOver()
	}
	switch {
	case b.salvaged && b.isGoodEnd(err):
		r.lane.refuse(origin{}, refusal("%v; its complete members are stored and marked as unchecked, until a good copy replaces them", cut))
		return whole.sum, nil
	case errors.Is(err, tarball.ErrTruncated):
		return 0, refusal("%v; nothing is taken from it without %v", err, flagname.Salvage)
	case errors.Is(err, tarball.ErrCorrupt):
		return 0, refusal("%v; nothing is taken from it", err)
	case err == nil && whole.size != f.Stamp.Size:
		return 0, errGrowing
	}
	return whole.sum, err
}

// isGoodEnd reports whether a pass that ended with err has given all that there is to take.
func (b *bundle) isGoodEnd(err error) bool {
	return err == nil || b.salvaged && errors.Is(err, tarball.ErrTruncated)
}

// readMembers makes one pass for the files, and another if there are hard links.
func (b *bundle) readMembers() (tally, error) {
	b.latest = map[string]int{}
	b.links = map[int][]*tarball.Member{}
	first, err := b.pass(b.member)
	if len(b.links) == 0 || !b.isGoodEnd(err) {
		return first, err
	}
	if b.Query.All && b.linked == nil && !b.surveying { // To come back as one, the file must be marked like its links.
		b.linked = b.links
		b.lane.retract(WholeInput)
		return b.readMembers()
	}
	second, err := b.pass(b.linksTo)
	if err == nil && second != first {
		return first, errGrowing
	}
	return first, err
}

// visitor is shown a member, its place in the bundle and its bytes.
type visitor func(position int, m *tarball.Member, content io.Reader) error

// pass shows each member to visit, and returns the tally of the whole file.
func (b *bundle) pass(visit visitor) (tally, error) {
	raw := &tallier{ctx: b.ctx, from: fsys.Reader(b.file)}
	members, err := b.open(raw)
	if err != nil {
		return tally{}, err
	}
	if err := errors.Join(visitAll(members, visit), members.Close()); err != nil {
		return tally{}, err
	}
	return raw.drain()
}

// open starts reading the members from raw. Those of a zip archive are read
// apart from that, and what raw gives afterwards is only for the tally.
func (b *bundle) open(raw io.Reader) (*tarball.Reader, error) {
	buffered := bufio.NewReader(raw)
	head, _ := buffered.Peek(len(zeroBlock)) // The tallier repeats its error.
	if tarball.IsZip(head) {
		return tarball.NewReaderAt(b.file, b.size)
	}
	return tarball.NewReader(buffered)
}

func visitAll(members *tarball.Reader, visit visitor) error {
	for position := 0; ; position++ {
		m, err := members.Next()
		if err == io.EOF { //nolint:errorlint // Only the bare value means a sound end.
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(position, m, members); err != nil {
			return err
		}
	}
}

// member decides what to do with a member, by its header.
func (b *bundle) member(position int, m *tarball.Member, content io.Reader) error {
	b.noteInode(position)
	name := source.Clean(m.Name)
	if _, isRepeated := b.latest[name]; isRepeated && b.copies == nil && !b.surveying {
		return errRepeatedName
	}
	target, isLinked := b.resolve(position, m)
	isTable := b.Query.MayBeTable(name)
	if number, isOutdated := b.copies.outdated(name, position); isOutdated {
		if !b.renameOutdated(m, number) {
			return nil
		}
		isTable = false
	}
	switch {
	case m.Kind == tarball.Dir && (!b.Query.All || name == "" || b.Query.Filter.Excludes(name)):
	case b.surveying && (m.Kind != tarball.File || !isTable):
	case b.Query.All && b.Query.Filter.Excludes(name):
		b.lane.refuse(b.origin(m), refusal("%v leaves this member out, so the bundle stays", flagname.Exclude))
	case m.Kind == tarball.Dir:
		return b.storeFolder(b.origin(m))
	case m.Kind == tarball.Other || name == "":
		b.lane.refuse(b.origin(m), refusal("this member is a device, a pipe or has no name, and cannot be stored, so the bundle stays"))
	case m.Kind != tarball.File && !isLinked && !b.StoreOther:
		b.leave(m, "is a "+m.Kind.String())
	case !isTable && !b.StoreOther && !hasAppleName(m): // With such a name, its content decides.
		b.leave(m, noTable)
	case isLinked:
		b.links[target] = append(b.links[target], m)
	case m.Kind != tarball.File:
		return b.storeLink(b.origin(m), m.Link)
	default:
		return b.load(m.Size, content, m)
	}
	return nil
}

// resolve notes which file a member's name stands for from here on. For a hard
// link to a file of the bundle, it returns that file's position.
func (b *bundle) resolve(position int, m *tarball.Member) (target int, isLinked bool) {
	name := source.Clean(m.Name)
	if m.Kind == tarball.HardLink {
		target, isLinked = b.latest[source.Clean(m.Link)]
	}
	switch {
	case m.Kind == tarball.File:
		b.latest[name] = position
	case isLinked:
		b.latest[name] = target
	default:
		delete(b.latest, name)
	}
	return target, isLinked
}

var noTable = fmt.Sprintf("is not among the tables (%v, %v)", flagname.Include, flagname.Exclude)

func (b *bundle) leave(m *tarball.Member, why string) {
	b.lane.refuse(b.origin(m), refusal("this member %s, so the bundle stays; %v keeps it as bytes", why, flagname.StoreOther))
}

func (b *bundle) linksTo(position int, m *tarball.Member, content io.Reader) error {
	if links := b.links[position]; len(links) > 0 {
		b.noteInode(position)
		return b.load(m.Size, content, links...)
	}
	return nil
}

func (b *bundle) noteInode(position int) {
	b.inode = 0
	if len(b.linked[position]) > 0 {
		b.inode = xxh3.HashStringSeed(b.name, uint64(position))
	}
}

func (b *bundle) origin(m *tarball.Member) origin {
	o := origin{
		path: source.Clean(b.folder + "/" + source.Clean(m.Name)), filename: m.Name, bundle: b.name,
		modified: m.ModTime.UnixNano(), salvaged: b.salvaged, inode: b.inode,
	}
	if b.Query.All {
		o.mode = modeOf(m)
	}
	return o
}

// modeOf returns a member's mode as in stat(2).
func modeOf(m *tarball.Member) uint32 {
	permissions := uint32(m.Mode.Perm())
	switch m.Kind {
	case tarball.Dir:
		return syscall.S_IFDIR | permissions
	case tarball.Symlink:
		return syscall.S_IFLNK | permissions
	default:
		return syscall.S_IFREG | permissions
	}
}
