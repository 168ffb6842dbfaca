"""Loading, cleaning and indexing a dump, beside DuckDB only reading it."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb

import spamviz
from benchmarks.harness import Row, generated, in_turns, timed, within

OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def read_with_duckdb(path: Path) -> None:
    with duckdb.connect(config={**OFFLINE}) as database:
        database.read_csv(str(path)).create("reviews")


def rows() -> Iterator[Row]:
    path = generated() / "reviews.csv"
    ours, peer = in_turns(lambda: len(spamviz.load(path)), lambda: read_with_duckdb(path), repeats=7)
    yield within("Load, clean and index 1.2 million reviews with text", ours, "DuckDB's read alone", peer, 2)

    sides = [generated() / name for name in ("products.csv", "reviewers.csv")]
    joined, peer = in_turns(
        lambda: len(spamviz.load(path, *sides)), lambda: [read_with_duckdb(one) for one in (path, *sides)]
    )
    yield within("The same with both side files, joined", joined, "DuckDB's read of the three", peer, 2)

    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={**OFFLINE}) as database:
        copy = Path(folder, "reviews.parquet")
        database.read_csv(str(path)).write_parquet(str(copy))
        parquet, _ = timed(lambda: len(spamviz.load(copy)))
    yield Row("The same reviews from Parquet", f"{parquet:.3g} s")
