package source

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
)

// readList returns the entries of q.FilesFrom. It does not wait for a stalled
// pipe once ctx has ended.
func (q *Query) readList(ctx context.Context) ([]string, error) {
	type result struct {
		paths []string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		paths, err := q.scanList()
		done <- result{paths, err}
	}()
	select {
	case r := <-done:
		return r.paths, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// scanList uses package os, because the list is often a pipe.
func (q *Query) scanList() ([]string, error) {
	list := q.Stdin
	if q.FilesFrom != "-" {
		f, err := os.Open(q.FilesFrom)
		if err != nil {
			return nil, err
		}
		defer f.Close() //nolint:errcheck // only read
		list = f
	}

	entries := bufio.NewScanner(list)
	if q.Null {
		entries.Split(splitAtNUL)
	} else {
		entries.Split(splitLines)
	}
	var paths []string
	for entries.Scan() {
		if path := strings.TrimPrefix(entries.Text(), "\ufeff"); path != "" {
			paths = append(paths, path)
		}
	}
	return paths, entries.Err()
}

func splitLines(data []byte, atEOF bool) (advance int, entry []byte, err error) {
	advance, entry, err = bufio.ScanLines(data, atEOF)
	inspected := entry
	if advance == 0 {
		inspected = data // a list with NULs may never come to a line end
	}
	if bytes.IndexByte(inspected, 0) >= 0 {
		return 0, nil, fmt.Errorf("it holds NUL bytes; pass %v", flagname.Null)
	}
	return advance, entry, err
}

func splitAtNUL(data []byte, atEOF bool) (advance int, entry []byte, err error) {
	if end := bytes.IndexByte(data, 0); end >= 0 {
		return end + 1, data[:end], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
