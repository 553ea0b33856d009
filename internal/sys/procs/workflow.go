package procs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WorkflowTool returns "Snakemake" or "make" if this process runs as part of a
// rule of that tool, and otherwise "". A batch job that a rule has submitted
// inherits the rule's environment, but does not descend from the tool.
func WorkflowTool() string {
	inRecipe := os.Getenv("MAKELEVEL") != ""
	for _, pid := range ancestors(self()) {
		status, _ := StatusOf(pid)
		switch {
		case isSnakemake(status.Name, strings.Split(read(pid, "cmdline"), "\x00")):
			return "Snakemake"
		case inRecipe && slices.Contains(namesOfMake, status.Name):
			return "make"
		}
	}
	return ""
}

var namesOfMake = []string{"make", "gmake", "gnumake", "bmake", "remake"}

// isSnakemake knows the command, and Python with it as a script or a module.
// The last is how Snakemake starts itself on the nodes of a cluster.
func isSnakemake(name string, args []string) bool {
	if name == "snakemake" {
		return true
	}
	if !strings.HasPrefix(filepath.Base(args[0]), "python") {
		return false
	}
	for _, arg := range args[1:] {
		if program := strings.TrimPrefix(arg, "-m"); program != "" && program[0] != '-' {
			return filepath.Base(program) == "snakemake"
		}
	}
	return false
}
