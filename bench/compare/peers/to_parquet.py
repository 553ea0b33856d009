"""to_parquet.py polars|duckdb OUTPUT INPUT...: all tables into one Parquet file.

Both are told the types, and write with their fastest compression.
"""

import sys

COLUMNS = ("time", "x", "y", "wave", "noise", "energy")


def with_polars(output: str, inputs: list[str]) -> None:
    import polars as pl

    schema = dict.fromkeys(COLUMNS, pl.Float64)
    rows = pl.scan_csv(inputs, has_header=False, separator=" ", schema=schema)
    rows.sink_parquet(output, compression="lz4")


def with_duckdb(output: str, inputs: list[str]) -> None:
    import duckdb

    connection = duckdb.connect(config={"threads": 1})
    columns = dict.fromkeys(COLUMNS, "DOUBLE")
    rows = f"SELECT * FROM read_csv($inputs, auto_detect=false, header=false, delim=' ', columns={columns})"
    connection.execute(f"COPY ({rows}) TO $output (FORMAT parquet, COMPRESSION lz4)", {"inputs": inputs, "output": output})


if __name__ == "__main__":
    {"polars": with_polars, "duckdb": with_duckdb}[sys.argv[1]](sys.argv[2], sys.argv[3:])
