"""binder.py FILE NAME: the Binder cumulant of the second column, averaged by the parameter NAME, with h5py and numpy."""

import sys
from collections import defaultdict

import h5py
import numpy as np


def print_cumulants(path: str, parameter: str) -> None:
    groups = defaultdict(list)
    with h5py.File(path, "r") as f:
        for dataset in f.values():
            squares = dataset[...][:, 1] ** 2
            groups[dataset.attrs[parameter]].append(1 - np.mean(squares**2) / (3 * np.mean(squares) ** 2))
    for value, cumulants in sorted(groups.items()):
        error = np.std(cumulants, ddof=1) / np.sqrt(len(cumulants))
        print(value, np.mean(cumulants), error, len(cumulants), sep=",")


if __name__ == "__main__":
    print_cumulants(sys.argv[1], sys.argv[2])
