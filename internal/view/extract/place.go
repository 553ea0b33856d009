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
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// ToFolder writes files below dir, which it creates, on up to jobs CPUs. It
// replaces nothing, and no name or symbolic link leads it out of dir.
func (x *Extractor) ToFolder(ctx context.Context, dir string, jobs int) error {
	crew := placers{dir: dir, format: x.Format, count: jobs, audience: x.Collection.Audience()}
	paths := pathBook{}
	seen := originals{}
	var links hardLinks
	batch := view.Batch[placement, Result]{
		Jobs: jobs,
		Work: func(at placement) (Result, error) { return crew.place(ctx, at) },
		Done: func(r Result) error {
			links.note(r)
			x.Report(r)
			return nil
		},
	}
	err := x.eachOfWholeRuns(ctx, func(f *origin.File) error {
		// The folder is made only when there is a file to put in it.
		if err := crew.start(); err != nil {
			return fmt.Errorf("cannot write to %s: %w", dir, fsys.Cause(err))
		}
		if f.Source().Folder {
			crew.made.expect(f)
			return nil
		}
		if f = seen.choose(f, x.Format); f == nil {
			return nil
		}
		at := paths.assign(f, pathOf(f, x.Format))
		if x.Format == Text && links.postpones(at) {
			return nil
		}
		return batch.Add(at, f.Footprint())
	})
	if err == nil {
		err = batch.Flush()
	}
	if err == nil {
		err = links.finish(ctx, &crew, x.Report)
	}
	if err == nil {
		crew.made.finish(crew.root, x.Report)
	}
	return cmp.Or(err, crew.close())
}

// placers lends a placer to each of several goroutines.
type placers struct {
	dir, format string
	count       int
	audience    fsys.Audience // of the collection

	root *os.Root // nil before start
	made madeFolders
	idle chan *placer
}

// start makes the folder and the placers, unless that is done.
func (ps *placers) start() (err error) {
	if ps.root != nil {
		return nil
	}
	if err := os.MkdirAll(ps.dir, 0o777); err != nil {
		return err
	}
	if ps.root, err = os.OpenRoot(ps.dir); err != nil {
		return err
	}
	ps.made.mask = ps.audience.MaskIn(ps.dir)
	ps.idle = make(chan *placer, ps.count)
	for range ps.count {
		ps.idle <- &placer{root: ps.root, made: &ps.made, content: contentWriter{format: ps.format}}
	}
	return nil
}

func (ps *placers) place(ctx context.Context, at placement) (Result, error) {
	p := <-ps.idle
	defer func() { ps.idle <- p }()
	return p.place(ctx, at)
}

func (ps *placers) close() error {
	if ps.root == nil {
		return nil
	}
	for range ps.count {
		p := <-ps.idle
		p.folder.close()
	}
	return ps.root.Close()
}

// A placer puts one file after another below a root.
type placer struct {
	root     *os.Root
	made     *madeFolders
	folder   folder // that of the last file
	content  contentWriter
	buffered bufio.Writer
}

// place fails only for what would fail the other files too.
func (p *placer) place(ctx context.Context, at placement) (Result, error) {
	f, path := at.file, at.path
	result, err := p.create(ctx, f, path)
	if at.wanted != "" {
		renamed := fmt.Sprintf("it is %q, and another file of the collection is in the way of %q", f.Name, at.wanted)
		result.Note = strings.TrimSuffix(renamed+"; "+result.Note, "; ")
	}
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
	if err := p.folder.enter(p.root, p.made, path.Dir(filePath)); err != nil {
		return Result{}, err
	}
	err = p.folder.lookUp(path.Base(filePath))
	switch {
	case err == nil:
		return resultOf(f, filePath, Present), p.compare(ctx, f, filePath, target)
	case !errors.Is(err, fs.ErrNotExist):
		return Result{}, err
	case target != "":
		return p.link(f, filePath, target)
	}
	return p.write(ctx, f, filePath)
}

func (p *placer) link(f *origin.File, filePath, target string) (Result, error) {
	if err := p.root.Symlink(target, filePath); err != nil {
		return Result{}, err
	}
	result := resultOf(f, filePath, Exact)
	if err := p.folder.setModified(path.Base(filePath), f.Source().Modified); err != nil {
		result.Note = "cannot restore its modification time: " + err.Error()
	}
	return result, nil
}

// write gives the file its name only when it is complete.
func (p *placer) write(ctx context.Context, f *origin.File, filePath string) (Result, error) {
	source := f.Source()
	permissions, isKnown := permissionsOf(source)
	temp, err := p.folder.createTemp(permissions & p.made.mask)
	if err != nil {
		return Result{}, err
	}
	defer temp.discard()
	sparse := &sparseWriter{file: temp}
	p.buffered.Reset(sparse)
	outcome, err := p.content.writeFile(ctx, &p.buffered, f)
	result := resultOf(f, filePath, outcome)
	if isKnown && outcome != Exported {
		if err := temp.setPermissions(permissions); err != nil { // The umask may have taken some away.
			result.Note = "cannot restore its mode: " + err.Error()
		}
	}
	if err := cmp.Or(err, p.buffered.Flush(), sparse.finish(), temp.close()); err != nil {
		return Result{}, err
	}

	if source.Link {
		result.Note = "it was a link that may lead out of the folder, and is now a file that holds the link's target"
	}
	if source.HasFile() && outcome != Exported {
		if err := p.folder.setModified(temp.name, source.Modified); err != nil {
			result.Note = "cannot restore its modification time: " + err.Error()
		}
	}
	return result, temp.publish(path.Base(filePath))
}

// safeLinkTarget returns the target of a symbolic link that is to be made, or "".
// Nothing is ever written through a link that leads out. Still, such a link is made
// only if the user has asked for an exact copy of the tree, which its mode shows.
func safeLinkTarget(ctx context.Context, f *origin.File) (string, error) {
	if !f.Source().Link {
		return "", nil
	}
	var stored strings.Builder
	if err := f.WriteStored(ctx, &stored); err != nil {
		return "", err
	}
	target := stored.String()
	// Through another link, even a single ".." could climb out.
	mayLeadOut := path.IsAbs(target) || slices.Contains(strings.Split(target, "/"), "..")
	if mayLeadOut && f.Source().Mode == 0 {
		return "", nil
	}
	return target, nil
}
