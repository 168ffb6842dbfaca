"""The review files as clean partitions: no copies, variants known, and an id for every review.

Rows move once, to the partition of their `author`, and their text stays there to the end.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cluster.pieces import Piece, tables_in
from spamviz.cluster.survey import Survey, conformed, tally_rejected
from spamviz.dumps import copies, variants
from spamviz.dumps.assembly import Account, check_mostly_read, file_products, layouts_of
from spamviz.dumps.choices import Choices
from spamviz.dumps.cleaning import clean
from spamviz.dumps.hashing import mixed, repeated
from spamviz.dumps.layout import Layout
from spamviz.dumps.planning import Batch
from spamviz.dumps.remarks import remarks_on_rows, unread_values
from spamviz.engine.columns import with_columns
from spamviz.engine.partitioned import PartitionedEngine, Parts

# The loader's own columns have a space in front, which no column of a file has.
AUTHOR, ID_KEY, ROW = " author", " id", " row"


@dataclass(frozen=True)
class _Reading:
    schema: pa.Schema
    layout: Layout
    product: str


class _Tally(NamedTuple):
    name: str
    rows: int
    set_aside: Counter[str]
    examples: pa.Table
    unread: dict[str, Counter[str]]


def cleaned(
    engine: PartitionedEngine, survey: Survey, batches: Sequence[Batch], choices: Choices, account: Account
) -> tuple[Parts, pa.Schema, Counter[str]]:
    """The clean rows by author, their columns, and the counts of the rows set aside."""
    laid_out = [pair for batch in batches for pair in layouts_of(batch, choices)]
    products = file_products(
        [pair for pair in laid_out if "product" not in pair[1].columns], choices, account
    )
    readings = {
        raw.name: _Reading(batch.raw.table.schema, layout, products.get(raw.name, ""))
        for batch, layout in laid_out
        for raw in batch.files
    }
    schema = pa.unify_schemas([clean(batch.raw.table[:1], layout).rows.schema for batch, layout in laid_out])
    rows, counted = engine.run(_clean, survey.pieces_of(batches), readings=readings, schema=schema)
    rows = engine.arranged(rows, AUTHOR)
    tallies = [tally for some in engine.collect(counted) for tally in some]

    for batch, layout in laid_out:
        names = {raw.name for raw in batch.files}
        unread: dict[str, Counter[str]] = defaultdict(Counter)
        for tally in tallies:
            for role, values in tally.unread.items() if tally.name in names else ():
                unread[role] += values
        account.add(batch, layout, "reviews")
        read = sum(survey.rows[name] + survey.set_aside[name].total() for name in names)
        account.tables[-1] = replace(account.tables[-1], rows=read)
        account.notes += remarks_on_rows(batch, layout, unread)
    unsplit = [raw for raw in survey.samples.tables if raw.name in readings or not raw.table.num_rows]
    counts = [*(survey.set_aside[raw.name] for raw in unsplit), *(tally.set_aside for tally in tallies)]
    examples = pa.concat_tables([*(raw.rejected for raw in unsplit), *(tally.examples for tally in tallies)])
    set_aside: Counter[str] = sum(counts, Counter())
    check_mostly_read(batches[0].raw.name, sum(tally.rows for tally in tallies), set_aside, examples)
    return rows, schema, set_aside


def _clean(
    piece: Piece, readings: Mapping[str, _Reading], schema: pa.Schema
) -> tuple[pa.Table, list[_Tally]]:
    parts, tallies = [schema.empty_table()], []
    for raw in tables_in(piece):
        if (reading := readings.get(raw.name)) and raw.table.num_rows:
            table = conformed(raw.table, reading.schema)
            done = clean(table, reading.layout, reading.product or raw.name)
            unread = unread_values(table, reading.layout, done)
            tallies.append(_Tally(raw.name, len(done.rows), *tally_rejected(done.rejected), unread))
            parts.append(done.rows)
    rows = pa.concat_tables(parts, promote_options="default")
    # A named author's key is the reviewer's hash, which orders the codes. A date's hash needs spreading.
    named, author = rows["reviewer_key"].to_numpy() != 0, copies.authors(rows)
    return with_columns(rows, **{AUTHOR: np.where(named, author, mixed(author, author))}), tallies


def identified(engine: PartitionedEngine, rows: Parts, own_ids: bool) -> tuple[Parts, pa.Table]:
    """The rows without copies and with `echo` and `review_id`, and the listings of variants."""
    rows, suspects = engine.run(_originals, rows)
    wanted = pc.unique(engine.gather(suspects)["product_key"])
    sizes = engine.gather(engine.run(_summed, engine.run(_sizes, rows, wanted=wanted), by="product_key"))
    shared = engine.run(variants.shared_reviews, rows, sizes=sizes)
    listings = variants.listings_of(
        engine.gather(engine.run(variants.look_alikes, shared, by="smaller", sizes=sizes)), sizes
    )
    rows = engine.run(variants.with_echoes, rows, listings=listings)
    if not own_ids:  # one made from the content repeats only under one author
        return engine.run(copies.with_review_ids, rows), listings
    turns = engine.run(_turns, engine.run(_claims, rows), by=ID_KEY)
    return engine.run(_with_ids, rows, turns, by=AUTHOR), listings


def _originals(rows: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Stage, by author: the rows without copies, and the products that show a review which occurs twice."""
    rows = copies.without_copies(rows)
    products = rows["product_key"].to_numpy()[repeated(rows["opinion_key"].to_numpy())]
    return rows, pa.table({"product_key": np.unique(products)})


def _sizes(rows: pa.Table, wanted: pa.Array) -> pa.Table:
    return variants.product_sizes(rows.select(["product_key"]).filter(pc.is_in(rows["product_key"], wanted)))


def _summed(sizes: pa.Table) -> pa.Table:
    summed = sizes.group_by("product_key", use_threads=False).aggregate([("reviews", "sum")])
    return pa.table({"product_key": summed["product_key"], "reviews": summed["reviews_sum"]})


def _claims(rows: pa.Table) -> pa.Table:
    own = {ID_KEY: copies.bare_ids(rows)[1], "place": np.arange(len(rows), dtype=np.int32)}
    return with_columns(rows.select([AUTHOR, "row_key", "echo"]), **own)


def _turns(claims: pa.Table) -> pa.Table:
    twins, earlier = copies.turns(claims, claims[ID_KEY].to_numpy())
    return with_columns(claims.select([AUTHOR, "place"]).take(twins), earlier=earlier)


def _with_ids(rows: pa.Table, turns: pa.Table) -> pa.Table:
    return copies.with_ids(
        rows, copies.bare_ids(rows)[0], turns["place"].to_numpy(), turns["earlier"].to_numpy()
    )
