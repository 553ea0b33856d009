package test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	. "github.com/collecth5/collect-h5/test/harness"
)

// A quirkyFS is a FUSE file system that shows a folder as a cluster's file systems might.
type quirkyFS struct {
	symbolicLinks bool          // as BeeGFS with sysCreateHardlinksAsSymlinks
	onTape        bool          // as DMF and HPSS: a read with O_NONBLOCK gives EAGAIN
	delay         time.Duration // of each open

	backing, mountPoint string

	mu      sync.Mutex
	layouts map[uint64]string // as Lustre's, by inode: the first open gives the default to a file that has none
}

// mount shows a new folder with the texts in it, until the test ends.
func (q *quirkyFS) mount(t *testing.T, texts map[string]string) {
	q.backing = WriteFiles(t, t.TempDir(), texts)
	q.mountPoint = t.TempDir()
	q.layouts = map[uint64]string{}
	var top syscall.Stat_t // With its device, the inode numbers are those of the folder.
	Check(t, syscall.Stat(q.backing, &top))
	root := &quirkyNode{&fs.LoopbackNode{RootData: &fs.LoopbackRoot{Path: q.backing, Dev: top.Dev}}, q}
	options := &fuse.MountOptions{DirectMount: true, DisabledCapabilities: fuse.CAP_PASSTHROUGH}
	server, err := fuse.NewServer(tapeReads{fs.NewNodeFS(root, &fs.Options{}), q}, q.mountPoint, options)
	if err != nil {
		t.Skip("cannot mount a FUSE file system:", err)
	}
	go server.Serve()
	Check(t, server.WaitMount())
	t.Cleanup(func() { Check(t, server.Unmount()) })
}

// run runs a script in the file system, with collect-h5 as $0. The shell changes
// the folder, because this process cannot serve a child that it is still starting.
func (q *quirkyFS) run(t *testing.T, script string) Result {
	return NewProcess("", "/bin/sh", "-c", `cd "$1" && `+script, Binary(t), q.mountPoint).With(WithoutSlurm(t)).Finish(t)
}

func (q *quirkyFS) setLayout(inode uint64, layout string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.layouts[inode] = layout
}

// giveLayout gives a file a layout unless it has one, and returns the one that it has then.
func (q *quirkyFS) giveLayout(inode uint64, layout string) string {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.layouts[inode] == "" {
		q.layouts[inode] = layout
	}
	return q.layouts[inode]
}

type quirkyNode struct {
	*fs.LoopbackNode
	quirks *quirkyFS
}

func (n *quirkyNode) WrapChild(_ context.Context, child fs.InodeEmbedder) fs.InodeEmbedder {
	return &quirkyNode{child.(*fs.LoopbackNode), n.quirks}
}

func (n *quirkyNode) Link(ctx context.Context, target fs.InodeEmbedder, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	if !n.quirks.symbolicLinks {
		return n.LoopbackNode.Link(ctx, target, name, out)
	}
	from := target.EmbeddedInode().Path(nil)
	if err := os.Symlink(filepath.Base(from), filepath.Join(n.quirks.backing, n.Path(nil), name)); err != nil {
		return nil, fs.ToErrno(err)
	}
	// The kernel wants to hear of a regular file, and sees the link at its next look.
	var stat syscall.Stat_t
	err := syscall.Stat(filepath.Join(n.quirks.backing, from), &stat)
	out.FromStat(&stat)
	return n.NewInode(ctx, &fs.LoopbackNode{RootData: n.RootData}, fs.StableAttr{Mode: stat.Mode}), fs.ToErrno(err)
}

func (n *quirkyNode) Open(ctx context.Context, flags uint32) (fs.FileHandle, uint32, syscall.Errno) {
	time.Sleep(n.quirks.delay)
	n.quirks.giveLayout(n.StableAttr().Ino, "default")
	handle, _, errno := n.LoopbackNode.Open(ctx, flags)
	return handle, fuse.FOPEN_DIRECT_IO, errno
}

func (n *quirkyNode) Create(ctx context.Context, name string, flags, mode uint32, out *fuse.EntryOut) (*fs.Inode, fs.FileHandle, uint32, syscall.Errno) {
	child, handle, openFlags, errno := n.LoopbackNode.Create(ctx, name, flags, mode, out)
	n.quirks.setLayout(out.Ino, "default")
	return child, handle, openFlags, errno
}

// Mknod forgets the layout of an earlier file that had the same inode.
func (n *quirkyNode) Mknod(ctx context.Context, name string, mode, device uint32, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	child, errno := n.LoopbackNode.Mknod(ctx, name, mode, device, out)
	n.quirks.setLayout(out.Ino, "")
	return child, errno
}

const layoutAttr = "lustre.lov"

func (n *quirkyNode) Getxattr(_ context.Context, name string, dest []byte) (uint32, syscall.Errno) {
	layout := n.quirks.giveLayout(n.StableAttr().Ino, "")
	if name != layoutAttr || layout == "" {
		return 0, syscall.ENODATA
	}
	return uint32(copy(dest, layout)), 0
}

func (n *quirkyNode) Setxattr(_ context.Context, name string, value []byte, _ uint32) syscall.Errno {
	if name != layoutAttr || n.quirks.giveLayout(n.StableAttr().Ino, string(value)) != string(value) {
		return syscall.EEXIST
	}
	return 0
}

// tapeReads stands below the nodes, since only there does a read show the flags that its file has by now.
type tapeReads struct {
	fuse.RawFileSystem
	quirks *quirkyFS
}

func (r tapeReads) Read(cancel <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	if r.quirks.onTape && in.Flags&syscall.O_NONBLOCK != 0 {
		return nil, fuse.EAGAIN
	}
	return r.RawFileSystem.Read(cancel, in, buf)
}

// expectEachJobToWork collects, adds, merges, edits and packs.
func (q *quirkyFS) expectEachJobToWork(t *testing.T) {
	q.mount(t, TableSet(0, 4))
	q.run(t, `"$0" output_0.dat && "$0" output_1.dat && "$0" -o other.h5 output_2.dat && "$0" merge -o collect.h5 other.h5 &&
		"$0" edit collect.h5 --set T=1 && "$0" pack -o rest.tar output_3.dat && "$0" --from-tars --flat -o last.h5 rest.tar`).Expect(t, 0)
	ExpectFiles(t, q.backing, "collect.h5", "last.h5")
	ExpectTables(t, "libhdf5", StoredIn(t, q.backing, "*.h5"), TableSet(0, 4))
}

func TestWhereEveryLinkIsSymbolic(t *testing.T) {
	t.Parallel()
	(&quirkyFS{symbolicLinks: true}).expectEachJobToWork(t)
}

func TestFilesOnTape(t *testing.T) {
	t.Parallel()
	(&quirkyFS{onTape: true}).expectEachJobToWork(t)
}

func TestTheLayoutOfAnEmptyOutputIsKept(t *testing.T) {
	t.Parallel()
	var q quirkyFS
	q.mount(t, Union(TableSet(0, 3), map[string]string{"collect.h5": "", "rest.tar": ""}))
	layoutOf := func(name, unlessItHasOne string) string {
		var stat syscall.Stat_t
		Check(t, syscall.Stat(filepath.Join(q.backing, name), &stat))
		return q.giveLayout(stat.Ino, unlessItHasOne)
	}
	layoutOf("collect.h5", "8 stripes")
	layoutOf("rest.tar", "4 stripes")

	q.run(t, `"$0" output_0.dat && "$0" output_1.dat && "$0" pack -o rest.tar --exclude '*.h5' '*'`).Expect(t, 0)
	ExpectFiles(t, q.backing, "collect.h5", "rest.tar")
	ExpectStored(t, q.backing, TableSet(0, 2))
	ExpectSame(t, layoutOf("collect.h5", "none"), "8 stripes")
	ExpectSame(t, layoutOf("rest.tar", "none"), "4 stripes")
}

// A program that buffers its output has mostly stopped in the middle of a row.
func TestAWriterAtTheEndOfARowIsNoMajority(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"o_1.dat": TableText(1, 12), "o_2.dat": TableText(2, 13) + "13.5", "o_3.dat": ""}
	var q quirkyFS
	q.mount(t, texts)
	q.run(t, `"$0" 'o_*.dat'`).Expect(t, 3, "o_1.dat: passed over")
	ExpectFiles(t, q.backing, NamesOf(texts)...)
}

func TestWhereWritersAreHiddenAMissingMarkKeepsTheRun(t *testing.T) {
	t.Parallel()
	var q quirkyFS
	q.mount(t, map[string]string{
		"energy_1.dat": TableText(1, 9) + "# done\n", "force_1.dat": TableText(2, 9),
		"energy_2.dat": TableText(3, 4), "force_2.dat": TableText(4, 4),
	})
	q.run(t, `"$0" --finished done '*.dat'`).Expect(t, 3)
	ExpectFiles(t, q.backing, "collect.h5", "energy_2.dat", "force_2.dat")
}

// Each call that waits for the file system takes a thread, and each thread takes addresses.
func TestALimitOnAddressesWithASlowFileSystem(t *testing.T) {
	t.Parallel()
	q := quirkyFS{delay: 5 * time.Millisecond}
	q.mount(t, TableSet(0, 200))
	q.run(t, `ulimit -v 1500000 && exec "$0" '*.dat'`).Expect(t, 0, "200 tables")
	ExpectFiles(t, q.backing, "collect.h5")
}
