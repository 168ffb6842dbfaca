"""`spamviz score` as a whole process: beside its peers, at ten times the size, and on lopsided dumps."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.collusion import SELF_JOIN
from benchmarks.harness import PAPER_SIZE, SEED, Row, Skipped, faster, generated, timed, within

# DuckDB is spared the placeholder names, as spamviz spares itself.
DUCKDB = f"""
import duckdb, sys
duckdb.read_csv(sys.argv[1]).create("raw")
duckdb.sql('''CREATE VIEW reviews AS
    SELECT (hash(reviewer) >> 1)::BIGINT AS reviewer, product, rating, date::DATE - DATE '1970-01-01' AS day
    FROM raw SEMI JOIN (SELECT reviewer FROM raw GROUP BY 1 HAVING count(*) < 1000) USING (reviewer)''')
duckdb.sql('''{SELF_JOIN}''').to_arrow_table()
"""


def process(*command: object) -> tuple[float, float]:
    """Wall seconds and peak gigabytes of a Python process."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"{command} failed"
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def score(reviews: Path, repeats: int = 3) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as out:
        command = (
            Path(sys.executable).with_name("spamviz"),
            "score",
            reviews,
            "--out",
            out,
            "--format",
            "parquet",
        )
        return min(process(*command) for _ in range(repeats))


def toolkit_time(reviews: Path) -> float:
    """A review is given as a reply to its product. Converting the file is not counted."""
    try:
        from coordination_network_toolkit import compute_networks, preprocess
    except ImportError as error:
        raise Skipped("coordination-network-toolkit is not installed") from error
    with tempfile.TemporaryDirectory() as folder:
        messages, database = f"{folder}/messages.csv", f"{folder}/messages.db"
        duckdb.read_csv(str(reviews)).filter("reviewer IS NOT NULL").project(
            "row_number() OVER () AS message_id, reviewer AS user_id, reviewer AS username, "
            "NULL AS repost_id, product AS reply_id, text AS message, epoch(date) AS timestamp, NULL AS urls"
        ).write_csv(messages)
        script = (
            f"from {preprocess.__name__} import preprocess_csv_files as load\n"
            f"from {compute_networks.__name__} import compute_co_reply_network as build\n"
            f"load({database!r}, [{messages!r}]); build({database!r}, 50 * 86400, n_threads={os.cpu_count()})"
        )
        return process("-c", script)[0]


def at_most(step: str, gigabytes: float, most: float) -> Row:
    return Row(step, f"{gigabytes:.2f} GB", target=f"at most {most:g} GB", met=gigabytes <= most)


def rows() -> Iterator[Row]:
    reviews = generated() / "reviews.csv"
    ours, peak = score(reviews)
    step = "`spamviz score`, 1.2 million reviews with text"
    yield faster(step, ours, "coordination-network-toolkit", toolkit_time(reviews), 5)
    yield within(
        step, ours, "DuckDB, read and graph alone", timed(lambda: process("-c", DUCKDB, reviews))[0], 3
    )
    yield at_most("Peak memory of that run", peak, 2)

    bare = generated(text=False) / "reviews.csv"
    small, _ = score(bare)
    yield from _lopsided(bare, small)
    large, peak = score(generated(10 * PAPER_SIZE, text=False) / "reviews.csv", repeats=1)
    yield within("`spamviz score`, 12 million reviews, no text", large, "1.2 million", small, 12)
    yield at_most("Peak memory of that run", peak, 12)


def _lopsided(reviews: Path, without: float) -> Iterator[Row]:
    """The extra reviews are the site's own, given again under one product or one account."""
    table, rng = pa.csv.read_csv(reviews), np.random.default_rng(SEED)
    for name, column, count in (("product", "product", 200_000), ("account", "reviewer", 30_000)):
        extra = table.take(rng.choice(table.num_rows, count, replace=False))
        for changed, values in (
            (column, ["giant"] * count),
            ("review_id", [f"extra{n}" for n in range(count)]),
        ):
            extra = extra.set_column(extra.column_names.index(changed), changed, pa.array(values))
        extra = extra.set_column(
            extra.column_names.index("date"), "date", extra["date"].take(rng.permutation(count))
        )
        with tempfile.TemporaryDirectory() as folder:
            pa.csv.write_csv(pa.concat_tables([table, extra]), path := Path(folder) / "reviews.csv")
            yield within(
                f"`spamviz score`, one {name} with {count:,} reviews", score(path)[0], "without", without, 2
            )
