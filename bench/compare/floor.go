//go:build linux

package main

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// moveBytes does what no collector that verifies can avoid: it reads the inputs,
// writes and syncs size bytes, and reads them back from the disk.
func moveBytes(in inputs, path string, size int) (sample, error) {
	noise := make([]byte, 1<<20) // so that no file system can compress it
	if _, err := rand.NewChaCha8([32]byte{}).Read(noise); err != nil {
		return sample{}, err
	}
	start := time.Now()
	if err := in.read(); err != nil {
		return sample{}, err
	}
	f, err := os.Create(path)
	if err != nil {
		return sample{}, err
	}
	for left := size; left > 0 && err == nil; left -= len(noise) {
		_, err = f.Write(noise[:min(left, len(noise))])
	}
	err = errors.Join(err, closeAndForget(f))
	if err == nil {
		err = readThrough(path, noise)
	}
	return sample{seconds: time.Since(start).Seconds(), size: float64(size)}, err
}

// closeAndForget syncs f and takes it out of the page cache.
func closeAndForget(f *os.File) error {
	err := f.Sync()
	if err == nil {
		err = unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED)
	}
	return errors.Join(err, f.Close())
}

func readThrough(path string, buffer []byte) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	for err == nil {
		_, err = f.Read(buffer)
	}
	if err == io.EOF {
		err = nil
	}
	return errors.Join(err, f.Close())
}
