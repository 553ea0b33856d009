package fsys

import (
	"fmt"

	"golang.org/x/sys/unix"
)

const (
	accessListAttr = "system.posix_acl_access"
	permissionBits = 0o7777
)

// Rights are the mode and the access lists that a file is to get once it is complete.
// Until then only its owner should be able to open it, since nobody knows yet what it will hold.
type Rights struct {
	mode  uint32
	group uint32            // its groupKey
	lists map[string][]byte // the extended attributes that hold another file's access lists
}

// UsualRights returns those of the new file f at path, had it been created for
// everybody. like describes a file beside it that was, and so shows what the
// umask or the folder's default access list makes of that.
func UsualRights(path string, f File, like Info) (Rights, error) {
	info, err := f.Stat()
	return Rights{mode: like.Mode & 0o666, group: groupKey(info.GID, accessListAt(path))}, err
}

// TakeAfter gives dst the group of src, which like describes, and where it may
// also the owner and the user's extended attributes. dst loses the access list
// that it inherited from its folder. The rights of src are returned for later.
func TakeAfter(dst, src File, like Info) (Rights, error) {
	now, err := dst.Stat()
	if err != nil {
		return Rights{}, err
	}
	if now.UID != like.UID {
		_ = unix.Fchown(dst.Fd(), int(like.UID), -1) // only root may
	}
	if now.GID != like.GID {
		if err := unix.Fchown(dst.Fd(), -1, int(like.GID)); err != nil {
			return Rights{}, fmt.Errorf("cannot keep its group (%d): %w", like.GID, err)
		}
	}
	if err := dropAccessList(dst.Fd()); err != nil {
		return Rights{}, fmt.Errorf("cannot take its folder's access list off it: %w", err)
	}
	setExtendedAttrs(dst.Fd(), extendedAttrs(src.Fd(), "user."))
	return Rights{mode: like.Mode & permissionBits, group: like.GID, lists: extendedAttrs(src.Fd(), "system.")}, nil
}

// Mode returns the bits for chmod.
func (r Rights) Mode() uint32 { return r.mode }

// Within returns the rights less those of all who are not in the audience.
func (r Rights) Within(a Audience) Rights {
	list, hasList := r.lists[accessListAttr]
	mode := a.narrow(r.mode, groupKey(r.group, list))
	if mode == r.mode {
		return r
	}
	// Setting an access list would set the old mode again, so a narrowed file goes
	// without. The bits that were for those on the list must not fall to the group.
	if hasList {
		mode &^= groupBits
	}
	return Rights{mode: mode, group: r.group}
}

// Grant gives f the rights.
func (r Rights) Grant(f File) error {
	now, err := f.Stat()
	if err != nil {
		return err
	}
	if had := now.Mode & permissionBits; had != r.mode {
		err := unix.Fchmod(f.Fd(), r.mode)
		// Some file systems refuse every change of mode. That matters only if it exposes the file.
		if err != nil && privacyOf(had) < privacyOf(r.mode) {
			return fmt.Errorf("cannot keep it private with the mode %03o: %w", r.mode, err)
		}
	}
	// Access lists come after the mode, since on NFSv4 a change of mode can wipe them.
	setExtendedAttrs(f.Fd(), r.lists)
	return nil
}

// setExtendedAttrs sets those that it can.
func setExtendedAttrs(fd int, attrs map[string][]byte) {
	for name, value := range attrs {
		_ = unix.Fsetxattr(fd, name, value, 0)
	}
}

// IsWriteProtected reports whether the file's owner has taken away the right to
// write it. Replacing or removing it needs no such right, so we have to ask.
func (i Info) IsWriteProtected() bool { return i.Mode&unix.S_IWUSR == 0 }
