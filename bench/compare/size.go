//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// sizes holds our files against tar.gz. A tenth of the files is enough for that.
func (b *bench) sizes() error {
	n := b.scaled(200)
	rows := [][]string{{"size per file", "text", "tar.gz", "default", "against tar.gz", "--precision text", "against tar.gz"}}
	for _, style := range b.styles {
		s, err := b.sizesOf(style, n)
		if err != nil {
			return err
		}
		each := func(size float64) string { return kilobytes.format(size / float64(n)) }
		rows = append(rows, []string{
			style, each(s.text), each(s.tarGzip),
			each(s.exact), percent.format(s.exact / s.tarGzip),
			each(s.rounded), percent.format(s.rounded / s.tarGzip),
		})
		if slices.Contains([]string{"fortran", "general", "fixed"}, style) {
			b.atMost("size with --precision text against tar.gz, "+style, s.rounded/s.tarGzip, 1, percent)
		}
	}
	printTable(rows)
	return nil
}

// workloadSizes are the bytes that one workload takes in each form.
type workloadSizes struct{ text, tarGzip, exact, rounded float64 }

func (b *bench) sizesOf(style string, files int) (workloadSizes, error) {
	tables, err := b.tables(style, files, usualRows)
	if err != nil {
		return workloadSizes{}, err
	}
	bundle, err := b.bundles(tables, 1)
	if err != nil {
		return workloadSizes{}, err
	}
	text, textErr := sizeOf(tables.dir)
	tarGzip, tarErr := sizeOf(bundle.dir)
	exact, exactErr := b.freshSize(tables)
	rounded, roundedErr := b.freshSize(tables, "--precision", "text")
	return workloadSizes{text, tarGzip, exact, rounded}, errors.Join(textErr, tarErr, exactErr, roundedErr)
}

// freshSize returns the size of a collection that one job makes of the inputs.
func (b *bench) freshSize(in inputs, flags ...string) (float64, error) {
	s, err := b.runAfresh(in, b.collector(oneCore, 1, in, flags...))
	return s.size, err
}

// judgeWaste compares what several jobs have left in the output folder with what one job makes of the same inputs.
func (b *bench) judgeWaste(measure string, bound float64, in inputs, flags ...string) error {
	grown, err := sizeOf(b.out())
	if err != nil {
		return err
	}
	fresh, err := b.freshSize(in, flags...)
	if err != nil {
		return err
	}
	printTable([][]string{{measure, "size"}, {"after all jobs", kilobytes.format(grown)}, {"fresh", kilobytes.format(fresh)}})
	b.atMost(measure+", size against a fresh file", grown/fresh, bound, times)
	return nil
}

// cutBundle adds sound bundles one by one, while a cut one fails at every try.
func (b *bench) cutBundle() error {
	const (
		tries       = 3
		someRefused = 3 // the exit code
	)
	tables, err := b.tables("general", max(b.scaled(200), 2*tries), usualRows)
	if err != nil {
		return err
	}
	sound, err := b.bundles(tables, tries)
	if err != nil {
		return err
	}
	cut, err := b.cutCopy(tables)
	if err != nil {
		return err
	}

	if err := emptyFolder(b.out()); err != nil {
		return err
	}
	for _, name := range sound.names {
		both := inputs{sound.dir, []string{cut, name}}
		err := execute(both.dir, b.ours().collect(b.out("collect.h5"), both, "--from-tars")...)
		if exit, failed := errors.AsType[*exec.ExitError](err); !failed || exit.ExitCode() != someRefused {
			return errors.Join(fmt.Errorf("a cut bundle must give exit code %d", someRefused), err)
		}
	}
	return b.judgeWaste("three tries with a cut bundle", 1.1, sound, "--from-tars")
}

// cutCopy returns the path of a bundle of the tables that lacks its last bytes.
func (b *bench) cutCopy(tables inputs) (string, error) {
	whole, err := b.bundles(tables, 1)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(filepath.Join(whole.dir, whole.names[0]))
	if err != nil {
		return "", err
	}
	if err := emptyFolder(b.kept()); err != nil {
		return "", err
	}
	path := b.kept("cut.tar.gz")
	return path, os.WriteFile(path, content[:len(content)-1000], 0o666)
}

// cubeAdds grows a cube by many small jobs, as a collector does that runs beside its sweep.
func (b *bench) cubeAdds() error {
	const tablesPerJob = 10
	jobs := b.scaled(150)
	tables, err := b.tables("fixed", jobs*tablesPerJob, smallRows)
	if err != nil {
		return err
	}
	if err := emptyFolder(b.out()); err != nil {
		return err
	}
	for i := range jobs {
		if err := execute(tables.dir, b.ours().collect(b.out("collect.h5"), tables.share(i, jobs), asCube...)...); err != nil {
			return err
		}
	}
	return b.judgeWaste(fmt.Sprintf("a cube that was added to %d times", jobs), 2, tables, asCube...)
}
