"""A dump on the workers: from files that they can reach, or from one that is loaded here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spamviz import progress
from spamviz.cluster.cleaning import AUTHOR, cleaned, identified
from spamviz.cluster.keying import Numbered, bound_keys, numbered
from spamviz.cluster.sides import planned
from spamviz.cluster.survey import surveyed
from spamviz.dumps.assembly import Account
from spamviz.dumps.choices import Choices
from spamviz.dumps.dump import Dump
from spamviz.dumps.keyed import Keyed, keyed
from spamviz.dumps.planning import sorted_out
from spamviz.dumps.remarks import remarks_on_unread
from spamviz.dumps.remembering import recalled
from spamviz.dumps.report import Report
from spamviz.engine.partitioned import PartitionedEngine


def load_partitions(
    engine: PartitionedEngine,
    paths: Sequence[Path],
    choices: Choices,
    remembered: Mapping[str, Any] | None = None,
) -> tuple[Numbered, Report]:
    progress.report("Reading the files")
    survey = surveyed(engine, paths)
    choices = choices.over(recalled(remembered or {}, survey.samples))
    progress.report("Recognising the columns")
    batches, others = sorted_out(survey.samples.tables, choices)
    read = sum(survey.rows[raw.name] for batch in batches for raw in batch.files)
    engine.count = engine.pool.partitions_for(read, survey.sizes.total())
    hashes = np.array([2**64 * part // engine.count for part in range(1, engine.count)], np.uint64)
    engine.bounds = {AUTHOR: hashes, "product_key": hashes}

    progress.report("Cleaning the reviews")
    account = Account()
    rows, schema, set_aside = cleaned(engine, survey, batches, choices, account)
    progress.report("Indexing the reviews")
    rows, listings = identified(engine, rows, own_ids="review_id" in schema.names)
    sides = list(planned(engine, survey, others, rows, choices, account))
    dump = numbered(engine, rows, schema.names, listings, sides, account)

    in_files = sum(table.rows for table in account.tables if table.holds == "reviews")
    merged = max(0, in_files - set_aside.total() - dump.reviews)
    notes = [*account.notes, *remarks_on_unread(survey.samples)]
    return dump, Report(account.tables, dump.reviews, merged, dict(set_aside), notes, choices.keywords())


def scattered(engine: PartitionedEngine, dump: Dump) -> Keyed:
    whole = keyed(dump)
    engine.count = engine.pool.partitions_for(len(dump), whole.reviews.nbytes)
    cuts = np.arange(1, engine.count) * len(dump) // engine.count
    bound_keys(engine, np.sort(whole.reviews["reviewer"].to_numpy())[cuts], dump.product[cuts])
    reviews, reviewers, products = (
        engine.arranged(engine.scatter(table), key)
        for table, key in (
            (whole.reviews, "reviewer"),
            (whole.reviewers, "reviewer"),
            (whole.products, "product"),
        )
    )
    return replace(whole, reviews=reviews, reviewers=reviewers, products=products, engine=engine)
