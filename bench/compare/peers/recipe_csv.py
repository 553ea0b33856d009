"""recipe_csv.py OUTPUT INPUT...: the recipe for CSV with a line of names and a column of text."""

import sys

import h5py
import numpy as np

RECORD = np.dtype([(name, "f8") for name in ("time", "x", "y", "wave", "noise", "energy")] + [("phase", "S6")])


def collect(output: str, inputs: list[str]) -> None:
    with h5py.File(output, "w") as f:
        for name in inputs:
            data = np.loadtxt(name, dtype=RECORD, delimiter=",", skiprows=1)
            dataset = f.create_dataset(name, data=data, compression="gzip", shuffle=True)
            dataset.attrs["filename"] = name


if __name__ == "__main__":
    collect(sys.argv[1], sys.argv[2:])
