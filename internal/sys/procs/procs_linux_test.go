package procs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestMain lets a shell script start this binary to ask one question.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "others":
		here, _ := filepath.EvalSymlinks(os.Getenv("FOLDER"))
		var names []string
		for _, p := range Others() {
			if p.Dir == here {
				names = append(names, p.Name)
			}
		}
		slices.Sort(names)
		fmt.Println(names)
	case "tool":
		fmt.Printf("[%s]\n", WorkflowTool())
	default:
		m.Run()
	}
}

// expectOutput runs a script in a folder of its own, with this binary as $ASK.
func expectOutput(t *testing.T, script, want string) {
	t.Helper()
	ask, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	shell := exec.Command("sh", "-c", script)
	shell.Dir = t.TempDir()
	shell.Env = []string{"ASK=" + ask, "FOLDER=" + shell.Dir, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	got, err := shell.CombinedOutput()
	if err != nil || strings.TrimSpace(string(got)) != want {
		t.Errorf("%s\ngives %q (%v), want %s", script, got, err, want)
	}
}

func TestOthers(t *testing.T) {
	// The run is in our process group, and prints into the same pipe.
	const withRun = `sleep 60 & until grep -q sleep /proc/$!/comm; do :; done; %s; kill $!`
	// The members of a pipeline get a moment to take up their pipes.
	const ask = `(sleep 0.1; "$ASK" others; true)`
	expectOutput(t, `"$ASK" others; true`, "[]")
	expectOutput(t, fmt.Sprintf(withRun, `"$ASK" others`), "[sleep]")
	expectOutput(t, `yes | cat | `+ask+` | cat | cat`, "[]")
	expectOutput(t, `{ `+fmt.Sprintf(withRun, ask)+`; } | cat`, "[sleep]")
}

func TestWorkflowTool(t *testing.T) {
	const tools = `ln -s "$(command -v sh)" make; ln -s make snakemake; `
	expectOutput(t, tools+`MAKELEVEL=1 ./make -c '("$ASK" tool; true); true'`, "[make]")
	expectOutput(t, tools+`./make -c '"$ASK" tool; true'`, "[]")
	expectOutput(t, tools+`./snakemake -c '"$ASK" tool; true'`, "[Snakemake]")
}

func TestIsSnakemake(t *testing.T) {
	for command, want := range map[string]bool{
		"/usr/bin/python3 /usr/bin/snakemake -c1":     true,
		"/env/bin/python3.12 -m snakemake --cores 1":  true,
		"python -u -msnakemake":                       true,
		"python3 sweep.py snakemake":                  false,
		"python3 /home/me/snakemake/sweep.py":         false,
		"python3":                                     false,
		"bash /home/me/submit.sh --profile snakemake": false,
		"": false,
	} {
		if got := isSnakemake("", strings.Split(command, " ")); got != want {
			t.Errorf("%s: %v", command, got)
		}
	}
}

func TestStatusOf(t *testing.T) {
	if status, known := StatusOf(os.Getpid()); !known || status.Parent != os.Getppid() || status.IsZombie || status.Started == "" {
		t.Errorf("this process: %+v", status)
	}
	if _, known := StatusOf(-1); known {
		t.Error("a process that does not exist is known")
	}
}
