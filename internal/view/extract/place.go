package extract

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// ToFolder writes files below dir, which it creates, on up to jobs CPUs. It
// replaces nothing, and no name or symbolic link leads it out of dir.
func (x *Extractor) ToFolder(ctx context.Context, dir string, jobs int) error {
	// The folder is made only when there is a file to put in it.
	var root *os.Root
	openRoot := sync.OnceValue(func() (err error) {
		root, err = createRoot(dir)
		return err
	})
	idle := make(chan *placer, jobs)
	for range jobs {
		idle <- &placer{content: contentWriter{format: x.Format}}
	}
	batch := view.Batch[*origin.File, Result]{
		Jobs: jobs,
		Work: func(f *origin.File) (Result, error) {
			if err := openRoot(); err != nil {
				return Result{}, err
			}
			p := <-idle
			defer func() { idle <- p }()
			p.root = root
			return p.place(ctx, f)
		},
		Done: func(r Result) error {
			x.Report(r)
			return nil
		},
	}
	err := x.eachFile(ctx, func(f *origin.File) error { return batch.Add(f, f.Footprint()) })
	if err == nil {
		err = batch.Flush()
	}
	for range jobs {
		(<-idle).folder.close()
	}
	if root != nil {
		err = cmp.Or(err, root.Close())
	}
	return err
}

func createRoot(dir string) (root *os.Root, err error) {
	err = os.MkdirAll(dir, 0o777)
	if err == nil {
		root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", dir, fsys.Cause(err))
	}
	return root, nil
}

// A placer puts one file after another below a root.
type placer struct {
	root     *os.Root
	folder   folder // that of the last file
	content  contentWriter
	buffered bufio.Writer
}

// place fails only for what would fail the other files too.
func (p *placer) place(ctx context.Context, f *origin.File) (Result, error) {
	path := pathOf(f, p.content.format)
	result, err := p.create(ctx, f, path)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case origin.IsReadError(err):
		return Result{Path: path, Outcome: Failed, Cause: err}, nil
	case affectsAllFiles(err):
		return Result{}, fmt.Errorf("cannot write %s: %w", filepath.Join(p.root.Name(), path), fsys.Cause(err))
	}
	return Result{Path: cmp.Or(path, f.Name), Outcome: Refused, Cause: fsys.Cause(err)}, nil
}

func affectsAllFiles(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno == syscall.ENOSPC || errno == syscall.EDQUOT || errno == syscall.EROFS || errno == syscall.EIO
}

func (p *placer) create(ctx context.Context, f *origin.File, filePath string) (Result, error) {
	if filePath == "" {
		return Result{}, ErrNoName
	}
	target, err := safeLinkTarget(ctx, f)
	if err != nil {
		return Result{}, err
	}
	if err := p.folder.enter(p.root, path.Dir(filePath)); err != nil {
		return Result{}, err
	}
	err = p.folder.lookUp(path.Base(filePath))
	switch {
	case err == nil:
		return resultOf(f, filePath, Present), p.compare(ctx, f, filePath, target)
	case !errors.Is(err, fs.ErrNotExist):
		return Result{}, err
	case target != "":
		return resultOf(f, filePath, Exact), p.root.Symlink(target, filePath)
	}
	return p.write(ctx, f, filePath)
}

// write gives the file its name only when it is complete.
func (p *placer) write(ctx context.Context, f *origin.File, filePath string) (Result, error) {
	temp, err := p.folder.createTemp()
	if err != nil {
		return Result{}, err
	}
	defer temp.discard()
	p.buffered.Reset(temp)
	outcome, err := p.content.write(ctx, &p.buffered, f)
	if err := cmp.Or(err, p.buffered.Flush(), temp.close()); err != nil {
		return Result{}, err
	}

	result := resultOf(f, filePath, outcome)
	source := f.Source()
	if source.Link {
		result.Note = "it was a link that may lead out of the folder, and is now a file that holds the link's target"
	}
	if source.Modified != 0 && outcome != Exported {
		if err := temp.setModified(source.Modified); err != nil {
			result.Note = "cannot restore its modification time: " + err.Error()
		}
	}
	return result, temp.publish(path.Base(filePath))
}

// safeLinkTarget returns the target of a symbolic link that is safe to make, or "".
// Through another link, even a single ".." could climb out.
func safeLinkTarget(ctx context.Context, f *origin.File) (string, error) {
	if !f.Source().Link {
		return "", nil
	}
	var stored strings.Builder
	if err := f.WriteStored(ctx, &stored); err != nil {
		return "", err
	}
	target := stored.String()
	if path.IsAbs(target) || slices.Contains(strings.Split(target, "/"), "..") {
		return "", nil
	}
	return target, nil
}
