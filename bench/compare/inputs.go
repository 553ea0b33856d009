//go:build linux

package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/collecth5/collect-h5/bench/workload"
)

// Rows in the tables of a workload, and in a small file.
const (
	usualRows = 1024
	smallRows = 8
)

// inputs are files in one folder, in the order in which a shell lists them.
type inputs struct {
	dir   string
	names []string
}

// read reads every file, which also brings it into the page cache.
func (in inputs) read() error {
	buffer := make([]byte, 1<<20)
	for _, name := range in.names {
		if err := readThrough(filepath.Join(in.dir, name), buffer); err != nil {
			return err
		}
	}
	return nil
}

// cached returns the files in the named scratch folder that match pattern.
// If the folder is not there, fill makes it first.
func (b *bench) cached(folder, pattern string, fill func(dir string) error) (inputs, error) {
	dir := filepath.Join(b.scratch, folder)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if err := makeFolder(dir, fill); err != nil {
			return inputs{}, err
		}
	}
	names, err := fs.Glob(os.DirFS(dir), pattern)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s has no %s; remove the folder", dir, pattern)
	}
	return inputs{dir, names}, err
}

// makeFolder gives dir its name only once it is full.
func makeFolder(dir string, fill func(dir string) error) error {
	fmt.Fprintln(os.Stderr, "making", dir)
	unfinished := dir + ".tmp"
	if err := emptyFolder(unfinished); err != nil {
		return err
	}
	if err := fill(unfinished); err != nil {
		return err
	}
	return os.Rename(unfinished, dir)
}

func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o777)
}

// linkInto gives each of the inputs a second name in dir, which is quicker than a copy.
func (in inputs) linkInto(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range in.names {
		if err := os.Link(filepath.Join(in.dir, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// share returns the ith of n equal shares of the inputs.
func (in inputs) share(i, n int) inputs {
	count := len(in.names)
	return inputs{in.dir, in.names[i*count/n : (i+1)*count/n]}
}

// asGlob names the tables by one pattern, since very many names fit on no command line.
func (in inputs) asGlob() inputs { return inputs{in.dir, []string{tablePattern}} }

const tablePattern = "output_*.dat"

func (b *bench) tables(style string, files, rows int) (inputs, error) {
	return b.cached(fmt.Sprintf("%s-%dx%d", style, files, rows), tablePattern, func(dir string) error {
		_, err := workload.Write(dir, style, files, 1, rows)
		return err
	})
}

// bundles deals tables out to n bundles, made by tar czf.
func (b *bench) bundles(tables inputs, n int) (inputs, error) {
	return b.cached(fmt.Sprintf("%s-in-%d", filepath.Base(tables.dir), n), "node*.tar.gz", func(dir string) error {
		var group errgroup.Group
		group.SetLimit(len(b.cpus))
		for i := range n {
			members := tables.share(i, n).names
			group.Go(func() error {
				bundle := filepath.Join(dir, fmt.Sprintf("node%04d.tar.gz", i))
				return execute(tables.dir, append([]string{"tar", "czf", bundle}, members...)...)
			})
		}
		return group.Wait()
	})
}

// oneTable is a single table of at least size bytes.
func (b *bench) oneTable(size int) (inputs, error) {
	return b.cached(fmt.Sprint("table-", size), "*.dat", func(dir string) error {
		f, err := os.Create(filepath.Join(dir, "large.dat"))
		if err != nil {
			return err
		}
		for seed := uint64(1); size > 0 && err == nil; seed++ {
			text := workload.Text("fixed", seed, 16*usualRows)
			_, err = f.Write(text)
			size -= len(text)
		}
		return errors.Join(err, f.Close())
	})
}

//go:embed peers
var peers embed.FS

func (b *bench) peer(name string) string { return filepath.Join(b.scratch, "peers", name) }

// buildPeers writes the peers to the scratch folder, and compiles the C++ one
// for this processor if it is needed.
func (b *bench) buildPeers() error {
	if err := os.MkdirAll(b.scratch, 0o700); err != nil {
		return err
	}
	if err := os.RemoveAll(b.peer("")); err != nil {
		return err
	}
	if err := os.CopyFS(b.scratch, peers); err != nil {
		return err
	}
	if !b.wanted["cpp"] && !b.wanted["parse"] {
		return nil
	}
	hdf5, err := output("", "pkg-config", "--cflags", "--libs", "hdf5")
	if err != nil {
		return err
	}
	return execute(b.peer(""), slices.Concat(
		[]string{"g++", "-std=c++17", "-O3", "-march=native", "peer.cpp", "-o", "peer", "-ldeflate"},
		strings.Fields(hdf5), strings.Fields(os.Getenv("CGO_LDFLAGS")))...)
}
