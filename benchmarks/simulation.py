"""The generator: how near it comes to the proportions of Xu's dump, and how long it takes."""

import tempfile
from collections.abc import Iterator

import duckdb

import spamviz
from benchmarks.harness import PAPER_SIZE, SEED, Row, timed
from spamviz.simulation.campaign import Campaign
from spamviz.simulation.demo import demo_site
from spamviz.simulation.site import plant, simulate


def rows() -> Iterator[Row]:
    seconds, site = timed(lambda: simulate(PAPER_SIZE, SEED), repeats=1)
    with tempfile.TemporaryDirectory() as folder:
        site.write(folder)
        reading, _ = timed(lambda: duckdb.read_csv(f"{folder}/reviews.csv").to_arrow_table())
    yield Row(
        "Generate 1.2 million reviews with text",
        f"{seconds:.3g} s",
        f"DuckDB reading them: {reading:.3g} s",
        f"{seconds / reading:.1f} times its time",
    )
    for what, ours, papers in (
        ("reviewers", len(site.reviewers), 645_000),
        ("products", len(site.products), 137_000),
    ):
        off = ours / papers - 1
        yield Row(f"Its {what}", f"{ours:,}", f"Xu: {papers:,}", f"{off:+.1%}", "within 5%", abs(off) <= 0.05)
    yield Row("Its groups", f"{len(spamviz.find_groups(site.load())):,}")

    seconds, demo = timed(demo_site.__wrapped__)
    yield Row("Generate the demo", f"{seconds:.3g} s")
    yield Row("Plant a ring in the demo", f"{timed(lambda: plant(demo, Campaign()))[0]:.3g} s")
