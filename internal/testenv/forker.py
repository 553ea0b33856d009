"""Runs each script that testenv.Python sends in a fork of this process.

Importing h5py takes ten times as long as most scripts, and is done only once.
A request is a line of JSON on standard input. The answer is the exit code.
"""

import gc
import json
import os
import sys

import h5py
import numpy as np


def become(request: dict) -> None:
    os.chdir(request["Dir"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(request["Stdout"], os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(os.open(request["Stderr"], os.O_WRONLY | os.O_CREAT), 2)
    sys.argv[1:] = request["Args"] or []
    names = {"__name__": "__main__", "sys": sys, "h5py": h5py, "np": np}
    exec(request["Script"], names)  # noqa: S102 - The script is a test's own.
    sys.exit()  # Unlike os._exit, this closes the files that the script has left open.


gc.freeze()  # A fork then ends without visiting, and so copying, all that was imported.
for line in sys.stdin:
    child = os.fork()
    if child == 0:
        become(json.loads(line))
    _, status = os.waitpid(child, 0)
    print(os.waitstatus_to_exitcode(status), flush=True)
