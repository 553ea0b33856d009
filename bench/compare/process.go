//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A build is a collect-h5 to time.
type build struct{ name, path string }

func (b *bench) ours() build { return build{oneCore, b.binary} }

// builds returns ours, and the released one if it was given.
func (b *bench) builds() []build {
	if b.released == "" {
		return []build{b.ours()}
	}
	return []build{b.ours(), {released, b.released}}
}

// collect returns the command that collects the inputs into path, and keeps them.
func (p build) collect(path string, in inputs, flags ...string) []string {
	return slices.Concat([]string{p.path, "--keep", "-o", path}, flags, in.names)
}

// program returns a contender that runs argv in dir, on so many cores.
func (b *bench) program(name string, cores int, dir string, argv ...string) contender {
	return contender{name: name, run: func() (sample, error) {
		if cores > len(b.cpus) {
			return sample{}, fmt.Errorf("needs %d cores, and has %d", cores, len(b.cpus))
		}
		return b.measure(dir, append(taskset(b.cpus[:cores]), argv...))
	}}
}

// collector returns a contender that runs collect-h5 with --keep.
func (b *bench) collector(name string, cores int, in inputs, flags ...string) contender {
	return b.program(name, cores, in.dir, b.ours().collect(b.out("collect.h5"), in, flags...)...)
}

// collectors returns a collector on one core for each of the builds.
func (b *bench) collectors(in inputs, flags ...string) []contender {
	var all []contender
	for _, p := range b.builds() {
		all = append(all, b.program(p.name, 1, in.dir, p.collect(b.out("collect.h5"), in, flags...)...))
	}
	return all
}

func taskset(cpus []int) []string {
	var list []string
	for _, cpu := range cpus {
		list = append(list, strconv.Itoa(cpu))
	}
	return []string{"taskset", "-c", strings.Join(list, ",")}
}

// measure runs a whole process. Its peak memory comes from GNU time, because
// what Linux reports for a child of this process includes this process's own.
func (b *bench) measure(dir string, argv []string) (sample, error) {
	report := filepath.Join(b.scratch, "peak")
	cmd := command(dir, append([]string{"time", "-f", "%M", "-o", report}, argv...))
	start := time.Now()
	if _, err := outputOf(cmd); err != nil {
		return sample{}, err
	}
	elapsed := time.Since(start)
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()

	text, err := os.ReadFile(report)
	if err != nil {
		return sample{}, err
	}
	peakKiB, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil {
		return sample{}, fmt.Errorf("%s: %w", report, err)
	}
	size, err := sizeOf(b.out())
	return sample{seconds: elapsed.Seconds(), cpu: cpu.Seconds(), peak: 1024 * peakKiB, size: size}, err
}

// sizeOf returns the bytes in a file, or in the files right inside a folder.
func sizeOf(path string) (float64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if !info.IsDir() {
		return float64(info.Size()), nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return 0, err
	}
	var size int64
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return 0, err
		}
		if !info.IsDir() {
			size += info.Size()
		}
	}
	return float64(size), nil
}

// output runs argv in dir and returns what it prints. Exit codes other than 0
// are errors, so a job that refused an input is never timed.
func output(dir string, argv ...string) (string, error) { return outputOf(command(dir, argv)) }

// execute is [output] for a program whose words are of no interest.
func execute(dir string, argv ...string) error {
	_, err := output(dir, argv...)
	return err
}

// onComputeNode lets collect-h5 use all cores where Slurm is installed, which it would take for a login node.
var onComputeNode = []string{"SLURM_JOB_ID=0", "SLURMD_NODENAME=compare"}

func command(dir string, argv []string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), onComputeNode...)
	return cmd
}

func outputOf(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%.200s: %w\n%.2000s", strings.Join(cmd.Args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(text)), nil
}

// function returns a contender that runs in this process, on the first core.
func (b *bench) function(name string, run func() (sample, error)) contender {
	return contender{name: name, run: func() (s sample, err error) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			runtime.LockOSThread() // never unlocked, so the pinned thread ends here
			var set unix.CPUSet
			set.Set(b.cpus[0])
			err = unix.SchedSetaffinity(0, &set)
			if err == nil {
				s, err = run()
			}
		}()
		<-done
		return s, err
	}}
}

func allowedCPUs() (cpus []int, err error) {
	var set unix.CPUSet
	err = unix.SchedGetaffinity(0, &set)
	for cpu := 0; len(cpus) < set.Count(); cpu++ {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, err
}
