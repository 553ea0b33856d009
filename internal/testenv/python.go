package testenv

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// Python runs a script in dir, with sys, h5py and numpy (as np) imported, and
// returns what it prints. $COLLECT_H5_PYTHON names the interpreter. The script
// does not see the variables that a test has set in its own environment.
func Python(t testing.TB, dir, script string, args ...string) string {
	t.Helper()
	if python() == "" {
		missing(t, "a Python with h5py")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		t.Fatal(err)
	}
	logs := t.TempDir()
	r := request{Dir: dir, Script: script, Args: args, Stdout: logs + "/out", Stderr: logs + "/err"}
	err = r.run()
	// Neither file is there if the script was never started.
	stdout, _ := os.ReadFile(r.Stdout)
	stderr, _ := os.ReadFile(r.Stderr)
	if err != nil {
		t.Fatalf("python: %v\n%s%s", err, stdout, stderr)
	}
	return string(stdout)
}

// The system's packages belong to the system's Python, which need not be first on PATH.
var python = sync.OnceValue(func() string {
	for _, name := range []string{os.Getenv("COLLECT_H5_PYTHON"), "python3", "/usr/bin/python3"} {
		if name != "" && exec.Command(name, "-c", "import h5py").Run() == nil {
			return name
		}
	}
	return ""
})

// A request is one script, and the files that take its output.
type request struct {
	Dir, Script    string
	Args           []string
	Stdout, Stderr string
}

func (r request) run() error {
	f, err := takeForker()
	if err != nil {
		return err
	}
	if err := f.requests.Encode(r); err != nil {
		return err
	}
	var code int
	if _, err := fmt.Fscanln(f.exitCodes, &code); err != nil {
		return err
	}
	idleForkers <- f
	if code != 0 {
		return fmt.Errorf("exit code %d", code)
	}
	return nil
}

// A forker is a Python that runs forker.py. It ends with the tests, when its input does.
type forker struct {
	requests  *json.Encoder
	exitCodes *bufio.Reader
}

var (
	//go:embed forker.py
	forkerSource string
	// The threads of OpenBLAS would only spin, and do not survive a fork.
	forkerEnv = append(os.Environ(), "OPENBLAS_NUM_THREADS=1")
	// idleForkers has room for more tests than ever run at once.
	idleForkers = make(chan forker, 1024)
)

func takeForker() (forker, error) {
	select {
	case f := <-idleForkers:
		return f, nil
	default:
		return startForker()
	}
}

func startForker() (forker, error) {
	cmd := exec.Command(python(), "-c", forkerSource)
	cmd.Dir = "/"
	cmd.Env = forkerEnv
	in, err := cmd.StdinPipe()
	if err != nil {
		return forker{}, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return forker{}, err
	}
	return forker{json.NewEncoder(in), bufio.NewReader(out)}, cmd.Start()
}
