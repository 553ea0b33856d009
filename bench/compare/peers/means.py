"""means.py FILE NAME: `collect-h5 table FILE --per-run --by NAME` with h5py and numpy."""

import sys
from collections import defaultdict

import h5py
import numpy as np


def print_means(path: str, parameter: str) -> None:
    groups = defaultdict(list)
    with h5py.File(path, "r") as f:
        for dataset in f.values():
            groups[dataset.attrs[parameter]].append(dataset[...].mean(axis=0))
    for value, means in sorted(groups.items()):
        errors = np.std(means, axis=0, ddof=1) / np.sqrt(len(means))
        print(value, *np.column_stack([np.mean(means, axis=0), errors]).flat, len(means), sep=",")


if __name__ == "__main__":
    print_means(sys.argv[1], sys.argv[2])
