"""Groups beside PyFIM and the colluder graph beside DuckDB, with the same results.

Our calls are timed on copies of a dump, which have none of its cached arrays, so each run pays for all.
"""

from collections.abc import Iterator
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd

import spamviz
from benchmarks.harness import SEED, Row, Skipped, faster, generated, real_data, timed, within
from spamviz.dumps.dump import Dump

SELF_JOIN = """
WITH opinions AS (
    SELECT reviewer, product, avg(rating) AS rating, min(day) AS day
    FROM reviews WHERE reviewer >= 0 GROUP BY ALL
), sizes AS (
    SELECT reviewer, count(*) AS products FROM opinions GROUP BY ALL
), pairs AS (
    SELECT a.reviewer AS source, b.reviewer AS target, count(*) AS common,
        1 / (1 + sqrt(avg((a.rating - b.rating) * (a.rating - b.rating)))) AS cd
    FROM opinions a JOIN opinions b
        ON a.product = b.product AND a.reviewer < b.reviewer AND abs(a.day - b.day) <= 50
    GROUP BY ALL
)
SELECT source, target, common, common / (s.products + t.products - common) AS cr, cd, cr * cd AS weight
FROM pairs JOIN sizes s ON s.reviewer = source JOIN sizes t ON t.reviewer = target
"""


def rows() -> Iterator[Row]:
    dump = spamviz.load(generated() / "reviews.csv")
    yield graph_row(dump)
    yield from lopsided_rows(dump)
    yield groups_row("1.2 million reviews", dump)
    yield groups_row("gowalla-nyc", spamviz.load(real_data("gowalla-nyc") / "checkins.csv.gz"))


def groups_row(name: str, dump: Dump) -> Row:
    try:
        import fim
    except ImportError as error:
        raise Skipped("PyFIM is not installed") from error

    # PyFIM gets its baskets ready-made, of integers.
    reviewer, by_product = dump.evidence.reviewer, dump.evidence.by_product
    baskets = [basket[basket >= 0].tolist() for basket in np.split(reviewer, by_product.starts[1:-1])]
    ours, found = timed(lambda: spamviz.find_groups(replace(dump)), repeats=5)
    peer, expected = timed(lambda: fim.fpgrowth(baskets, target="m", supp=-3, zmin=2), repeats=1)
    ids = dump.reviewer_ids.to_pylist()
    expected = sorted(sorted(ids[code] for code in members) for members, _ in expected)
    assert sorted(map(sorted, found.members)) == expected, "the groups differ from PyFIM's"
    return faster(f"`find_groups`, {name} ({len(found):,} groups)", ours, "PyFIM", peer, 10)


def graph_row(dump: Dump) -> Row:
    columns = {name: getattr(dump.evidence, name) for name in ("reviewer", "product", "rating", "day")}
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.from_df(pd.DataFrame(columns)).create("reviews")
    ours, found = timed(lambda: spamviz.colluder_graph(replace(dump), everyone=True), repeats=5)
    peer, expected = timed(lambda: database.sql(SELF_JOIN).to_arrow_table(), repeats=2)
    our_keys, our_order = _in_order(found.source.array.codes, found.target.array.codes)
    keys, order = _in_order(expected["source"].to_numpy(), expected["target"].to_numpy())
    assert np.array_equal(our_keys, keys), "the links differ from DuckDB's"
    for name in ("common", "cr", "cd", "weight"):
        assert np.allclose(found[name].to_numpy()[our_order], expected[name].to_numpy()[order]), name
    return faster(f"`colluder_graph(everyone=True)` ({len(found):,} links)", ours, "DuckDB", peer, 4)


def lopsided_rows(dump: Dump) -> Iterator[Row]:
    """The extra reviews come from the site's own accounts and go to its own products."""
    rng = np.random.default_rng(SEED)
    plain = pd.DataFrame(
        {"reviewer": dump.evidence.reviewer, "product": dump.evidence.product, "rating": 5}
    ).query("reviewer >= 0")
    fans = rng.choice(dump.reviewer_count, 200_000, replace=False)
    rounds = rng.choice(dump.product_count, 30_000, replace=False)
    popularity = np.bincount(dump.evidence.product) / len(dump.evidence)
    favourites = rng.choice(len(popularity), 30_000, replace=False, p=popularity)
    extras = {
        "one product of 200,000 reviews": {"reviewer": fans, "product": dump.product_count},
        "one account of 30,000 reviews": {"reviewer": dump.reviewer_count, "product": rounds},
        "one account of 30,000, on popular products": {
            "reviewer": dump.reviewer_count,
            "product": favourites,
        },
    }
    without = spamviz.load(plain)
    for name, extra in extras.items():
        lopsided = spamviz.load(pd.concat([plain, pd.DataFrame(extra | {"rating": 5})], ignore_index=True))
        yield within(
            f"`find_groups` with {name}", _groups_time(lopsided), "without", _groups_time(without), 2
        )


def _groups_time(dump: Dump) -> float:
    return timed(lambda: spamviz.find_groups(replace(dump)), repeats=7)[0]


def _in_order(source: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys = np.minimum(source, target).astype(np.int64) << 32 | np.maximum(source, target)
    order = np.argsort(keys)
    return keys[order], order
