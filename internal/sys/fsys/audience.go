package fsys

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"golang.org/x/sys/unix"
)

// An Audience is who may read a file besides its owner. The zero Audience is everybody.
type Audience struct {
	privacy privacy
	// isMixed means that it is what several groups have in common, which no mode can express.
	isMixed bool
	// group stands for the file's group and those whom its access list names.
	group uint32
}

type privacy uint8

const (
	everybody privacy = iota
	groupOnly
	ownerOnly
)

const groupBits, otherBits = 0o070, 0o007

// privacyOf takes a mode as in stat(2). To read a folder is to list it and to enter it.
func privacyOf(mode uint32) privacy {
	need := uint32(unix.S_IROTH)
	if mode&unix.S_IFMT == unix.S_IFDIR {
		need |= unix.S_IXOTH
	}
	switch {
	case (mode>>3)&need != need:
		return ownerOnly
	case mode&need != need:
		return groupOnly
	}
	return everybody
}

// AudienceOf returns who may read the file or folder at path, which info describes.
// It makes a call only for one that its group may read and others may not.
func AudienceOf(path string, info Info) Audience {
	a := Audience{privacy: privacyOf(info.Mode)}
	if a.privacy == groupOnly {
		a.group = groupKey(info.GID, accessListAt(path))
	}
	return a
}

// AudienceOfAll returns who may read all of the regular files and folders among the paths.
func AudienceOfAll(fsys FS, paths ...string) (a Audience) {
	for _, path := range paths {
		if info, err := fsys.Stat(path); err == nil && (info.IsRegular() || info.IsDir()) {
			a = a.And(AudienceOf(path, info))
		}
	}
	return a
}

// groupKey is equal for files whose bits for the group let the same people read.
// Under a POSIX access list those bits apply to all whom it names, and perhaps not to the group.
func groupKey(gid uint32, accessList []byte) uint32 {
	const (
		headerSize, entrySize              = 4, 8
		namedUser, owningGroup, namedGroup = 0x02, 0x04, 0x08
	)
	key := gid
	for entry := range slices.Chunk(accessList[min(headerSize, len(accessList)):], entrySize) {
		if len(entry) < entrySize {
			break
		}
		tag, rights, id := entry[0], binary.LittleEndian.Uint16(entry[2:]), entry[4:]
		if tag == namedUser || tag == owningGroup || tag == namedGroup {
			key = crc32.Update(key, crc32.IEEETable, append([]byte{tag, byte(rights & unix.S_IROTH)}, id...))
		}
	}
	return key
}

// And returns those who are in both audiences.
func (a Audience) And(b Audience) Audience {
	switch {
	case a.privacy > b.privacy:
		return a
	case a.privacy < b.privacy:
		return b
	}
	a.isMixed = a.isMixed || b.isMixed || a.group != b.group
	return a
}

// umask is read while the program starts, since reading it means changing it for a moment.
var umask = func() uint32 {
	mask := unix.Umask(0o077)
	unix.Umask(mask)
	return uint32(mask)
}()

// IsDeliberate reports whether the files are more private than new ones come out: by the
// umask, and in the folder of usual, whose default access list may take the umask's place.
func (a Audience) IsDeliberate(usual Info) bool {
	return a.privacy > max(privacyOf(0o666&^umask), privacyOf(usual.Mode))
}

// MaskIn returns the permission bits that a file or folder may have that is created in dir.
func (a Audience) MaskIn(dir string) uint32 {
	group := uint32(unix.Getegid())
	if info, err := (OS{}).Stat(dir); err == nil && info.Mode&unix.S_ISGID != 0 {
		group = info.GID
	}
	return a.narrow(0o777, group)
}

// narrow takes from a mode the bits of all who are not in the audience. group is the file's [groupKey].
func (a Audience) narrow(mode, group uint32) uint32 {
	switch {
	case a.privacy == everybody:
		return mode
	case a.privacy == groupOnly && !a.isMixed && a.group == group:
		return mode &^ otherBits
	}
	return mode &^ (groupBits | otherBits)
}
