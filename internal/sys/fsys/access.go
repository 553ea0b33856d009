package fsys

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// CopyAccess gives dst the group and mode of src, which like describes, and
// where it may also the owner, access lists and extended attributes. dst loses
// the access list that it inherited from its folder.
func CopyAccess(dst, src File, like Info) error {
	now, err := dst.Stat()
	if err != nil {
		return err
	}
	if now.UID != like.UID {
		_ = unix.Fchown(dst.Fd(), int(like.UID), -1) // only root may
	}
	if now.GID != like.GID {
		if err := unix.Fchown(dst.Fd(), -1, int(like.GID)); err != nil {
			return fmt.Errorf("cannot keep its group (%d): %w", like.GID, err)
		}
	}
	if err := dropAccessList(dst.Fd()); err != nil {
		return fmt.Errorf("cannot take its folder's access list off it: %w", err)
	}

	// The user's attributes come before the mode, which may forbid writing them.
	// Access lists come after it, since on NFSv4 a change of mode can wipe them.
	copyExtendedAttrs(dst.Fd(), src.Fd(), "user.")
	if now.Mode != like.Mode {
		if err := unix.Fchmod(dst.Fd(), like.Mode&0o7777); err != nil {
			return fmt.Errorf("cannot keep its mode: %w", err)
		}
	}
	copyExtendedAttrs(dst.Fd(), src.Fd(), "system.")
	return nil
}
