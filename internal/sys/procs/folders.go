package procs

import (
	"fmt"
	"slices"
	"strings"
)

// A Process is another process on this host.
type Process struct {
	PID  int
	Name string
	Dir  string // its working folder: absolute, and without symbolic links
}

// String names the process for a message.
func (p Process) String() string { return fmt.Sprintf("process %d (%s)", p.PID, p.Name) }

// Others returns the processes whose working folders this user may see. It leaves
// out this process, its ancestors and its pipeline. It never touches those folders,
// so a file server that is down does not make it wait.
func Others() (others []Process) {
	pids := all()
	ours := family(self(), pids)
	for _, pid := range pids {
		dir := readLink(pid, "cwd")
		if dir == "" || ours[pid] {
			continue
		}
		if status, known := StatusOf(pid); known {
			others = append(others, Process{PID: pid, Name: status.Name, Dir: dir})
		}
	}
	return others
}

// WorkingDirs returns the working folders of all processes, which is quicker to find out than [Others].
func WorkingDirs() (dirs []string) {
	for _, pid := range all() {
		dirs = append(dirs, readLink(pid, "cwd"))
	}
	return dirs
}

// family returns a process with its ancestors, all that read what those print,
// and all that feed its standard input.
//
// A pipeline is known by its pipes. The process group will not do, because a
// script's background runs are in it too. They may also print into the same
// pipe as we do, so each pipe is followed in one direction only.
func family(us int, pids []int) map[int]bool {
	readers, writers := map[string][]int{}, map[string][]int{}
	inputs, outputs := map[int][]string{}, map[int][]string{}
	for _, pid := range pids {
		for _, pipe := range pipes(pid, "fd/0") {
			inputs[pid] = append(inputs[pid], pipe)
			readers[pipe] = append(readers[pipe], pid)
		}
		for _, pipe := range pipes(pid, "fd/1", "fd/2") {
			outputs[pid] = append(outputs[pid], pipe)
			writers[pipe] = append(writers[pipe], pid)
		}
	}
	ours := follow(append(ancestors(us), us), outputs, readers)
	for pid := range follow([]int{us}, inputs, writers) {
		ours[pid] = true
	}
	return ours
}

// pipes returns the names of the pipes among some descriptors of a process.
func pipes(pid int, descriptors ...string) (names []string) {
	for _, fd := range descriptors {
		if name := readLink(pid, fd); strings.HasPrefix(name, "pipe:") {
			names = append(names, name)
		}
	}
	return names
}

// follow returns some processes, and all that are reached from them through pipes.
func follow(start []int, pipesOf map[int][]string, atOtherEnd map[string][]int) map[int]bool {
	reached := map[int]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		if reached[pid] {
			continue
		}
		reached[pid] = true
		for _, pipe := range pipesOf[pid] {
			queue = append(queue, atOtherEnd[pipe]...)
		}
	}
	return reached
}
