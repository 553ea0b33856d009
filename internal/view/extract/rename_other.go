//go:build !linux

package extract

import "errors"

func renameUnlessTaken(int, string, string) error { return errors.ErrUnsupported }
