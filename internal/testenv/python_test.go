package testenv

import (
	"os"
	"testing"
)

func TestAScriptEndsAsInAPythonOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	Python(t, dir, `
def cycle(): return f
f = h5py.File("left open.h5", "w")
f[sys.argv[1]] = np.arange(3)
h5py.mark = 1`, "ü")
	if got := Python(t, dir, `print(h5py.File("left open.h5")["ü"][2], hasattr(h5py, "mark"), sys.argv[1:])`); got != "2 False []\n" {
		t.Errorf("the next script prints %q", got)
	}
	for _, script := range []string{"assert False", "sys.exit(3)", "import os; os.kill(os.getpid(), 9)", "not Python at all"} {
		if (request{Dir: dir, Script: script, Stdout: os.DevNull, Stderr: os.DevNull}).run() == nil {
			t.Errorf("%q succeeds", script)
		}
	}
}
