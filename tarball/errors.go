package tarball

import (
	"errors"
	"fmt"
	"io"

	"github.com/collecth5/collect-h5/internal/compression"
)

// The layers below a Reader give io.EOF and io.ErrUnexpectedEOF meanings of
// their own. So a failure travels through them as an inputError, as
// compression.ErrCut, a compression.Damage or a compression.Unsupported.

// explain turns an error from any layer into one of the three that callers see.
// lastMember is the name of the latest member, if there was one.
func explain(err error, lastMember string) error {
	where := "before its first member"
	if lastMember != "" {
		where = fmt.Sprintf("in or after member %q", lastMember)
	}
	if failure, ok := errors.AsType[inputError](err); ok {
		return failure.err
	}
	if damage, ok := errors.AsType[compression.Damage](err); ok {
		return fmt.Errorf("%w: %s", ErrCorrupt, damage)
	}
	if need, ok := errors.AsType[compression.Unsupported](err); ok {
		return unsupported(need)
	}
	if errors.Is(err, compression.ErrCut) {
		return fmt.Errorf("%w %s", ErrTruncated, where)
	}
	if errors.Is(err, ErrCorrupt) || errors.Is(err, ErrTruncated) {
		return err
	}
	return fmt.Errorf("%w: a tar header is invalid %s", ErrCorrupt, where)
}

// notBundle is an ErrCorrupt for a file that never was a bundle.
type notBundle string

func (n notBundle) Error() string      { return "not a bundle: " + string(n) }
func (notBundle) Is(target error) bool { return target == ErrCorrupt }

// unsupported is an ErrCorrupt for a bundle that may be sound, but needs what this package cannot read.
type unsupported string

func (u unsupported) Error() string { return "the bundle's format is unsupported: " + string(u) }
func (unsupported) Is(target error) bool {
	return target == ErrCorrupt || target == errors.ErrUnsupported
}

// inputError is a failure to read, which says nothing about the bundle.
type inputError struct{ err error }

func (e inputError) Error() string { return e.err.Error() }

func markInputError(err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	return inputError{err}
}

// input marks the errors of r, and repeats them: bufio reports each only once.
type input struct {
	r   io.Reader
	err error
}

func (in *input) Read(p []byte) (int, error) {
	if in.err != nil {
		return 0, in.err
	}
	n, err := in.r.Read(p)
	in.err = markInputError(err)
	return n, in.err
}

// inputAt marks the errors of r.
type inputAt struct{ r io.ReaderAt }

func (in inputAt) ReadAt(p []byte, off int64) (int, error) {
	n, err := in.r.ReadAt(p, off)
	return n, markInputError(err)
}
