"""Side files, sent by their key to the partitions that hold their products, reviewers or reviews."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cluster.cleaning import AUTHOR, ID_KEY, ROW
from spamviz.cluster.pieces import Piece, tables_in
from spamviz.cluster.survey import Survey, conformed
from spamviz.dumps.assembly import TABLES, Account, plan_side, side_content, side_keys, with_side
from spamviz.dumps.cells import as_ids, is_guarded, mask
from spamviz.dumps.choices import Choices
from spamviz.dumps.hashing import hash_text
from spamviz.dumps.indexing import Indexed
from spamviz.dumps.layout import Layout
from spamviz.dumps.planning import Batch
from spamviz.dumps.sides import Ids, Key, ids_in, one_row_each, side_columns
from spamviz.engine.columns import with_columns
from spamviz.engine.partitioned import Each, PartitionedEngine, Parts

_SAMPLED_IDS = 100_000
_KEYS = {"reviewer": AUTHOR, "product": "product_key", "review_id": ID_KEY}


@dataclass(frozen=True)
class Side:
    pieces: list[Piece]
    names: frozenset[str]
    schema: pa.Schema
    role: str
    column: str
    guarded: bool
    layout: Layout


def planned(
    engine: PartitionedEngine,
    survey: Survey,
    batches: Sequence[Batch],
    rows: Parts,
    choices: Choices,
    account: Account,
) -> Iterator[Side]:
    """Each side file's sample is tried against the dump's ids that it holds, and a sample of the others."""
    if not batches:
        return
    cells = [hash_text(ids_in(one.raw, name)) for one in batches for name in _possible_keys(one.raw.table)]
    wanted = np.unique(np.concatenate([np.zeros(1, np.uint64), *cells]))
    share = _SAMPLED_IDS / max(sum(table.rows for table in account.tables), 1)
    roles = side_keys(batches, account)
    found = engine.collect(engine.run(_some_ids, rows, roles=roles, wanted=wanted, share=share))
    known = {role: Ids(pa.chunked_array([ids[role] for ids in found]).unique()) for role in roles}
    for batch in batches:
        if plan := plan_side(batch, known, choices, account):
            (role, column, _), layout = plan
            if layout.columns or layout.kept:
                raw, names = batch.raw, frozenset(file.name for file in batch.files)
                guarded = raw.spreadsheet and is_guarded(raw.table[column])
                yield Side(
                    survey.pieces_of([batch]).handles, names, raw.table.schema, role, column, guarded, layout
                )


def _possible_keys(table: pa.Table) -> list[str]:
    return [name for name in table.column_names if not pa.types.is_temporal(table[name].type)]


def _some_ids(rows: pa.Table, roles: Sequence[str], wanted: np.ndarray, share: float) -> dict[str, pa.Array]:
    found = {}
    for role in roles:
        hashes = hash_text(rows[role]) if role == "review_id" else rows[f"{role}_key"].to_numpy()
        chosen = mask(pc.is_in(pa.array(hashes), pa.array(wanted))) | (hashes < share * 2.0**64)
        found[role] = rows[role].filter(chosen & (hashes != 0)).unique()
    return found


def joined_side(
    engine: PartitionedEngine, side: Side, reviews: Parts, owners: Parts, starts: Sequence[int]
) -> tuple[Parts, Parts, Parts]:
    """The reviews and their products or reviewers with the side's columns, and its part of the fingerprint.

    Both are in the partitions of the side's key, and `starts` has each one's first code in the whole dump.
    """
    return engine.run(
        _join, reviews, owners, _rows(engine, side), by=_KEYS[side.role], side=side, start=Each(starts)
    )


def joined_review_side(engine: PartitionedEngine, side: Side, reviews: Parts) -> tuple[Parts, Parts]:
    """Only the ids travel to the side's rows, and its values come back."""
    asks = engine.run(_ask, reviews)
    answers, content = engine.run(_answer, asks, _rows(engine, side), by=ID_KEY, side=side)
    return engine.run(_join_answers, reviews, answers, by=AUTHOR, layout=side.layout), content


def _rows(engine: PartitionedEngine, side: Side) -> Parts:
    return engine.run(_read, Parts(side.pieces), side=side)


def _read(piece: Piece, side: Side) -> pa.Table:
    own = [conformed(raw.table, side.schema) for raw in tables_in(piece) if raw.name in side.names]
    table = pa.concat_tables(own)
    keys = hash_text(as_ids(table[side.column], side.guarded))
    return table.append_column(_KEYS[side.role], [keys]).filter(keys != 0)


def _values(ids: pa.ChunkedArray, rows: pa.Table, side: Side) -> pa.Table:
    rows = rows.remove_column(rows.num_columns - 1)
    places = Ids(ids).places_of(as_ids(rows[side.column], side.guarded))
    return side_columns(rows, Key(side.role, side.column, one_row_each(rows, places, len(ids))), side.layout)


def _join(
    reviews: pa.Table, owners: pa.Table, rows: pa.Table, side: Side, start: int
) -> tuple[pa.Table, pa.Table, int]:
    values = _values(owners[side.role], rows, side)
    tables = with_side(Indexed(reviews, owners, owners), values, side.role, side.layout)
    return (
        tables.reviews,
        getattr(tables, TABLES[side.role]),
        side_content(values, start + np.arange(len(values))),
    )


def _ask(reviews: pa.Table) -> pa.Table:
    return with_columns(
        reviews.select([AUTHOR, ROW, "review_id"]), **{ID_KEY: hash_text(reviews["review_id"])}
    )


def _answer(asks: pa.Table, rows: pa.Table, side: Side) -> tuple[pa.Table, int]:
    values = _values(asks["review_id"], rows, side)
    return with_columns(values, **{name: asks[name] for name in (AUTHOR, ROW)}), side_content(
        values, asks[ROW].to_numpy()
    )


def _join_answers(reviews: pa.Table, answers: pa.Table, layout: Layout) -> pa.Table:
    values = answers.sort_by(ROW).drop_columns([AUTHOR, ROW])
    return with_side(Indexed(reviews, reviews, reviews), values, "review_id", layout).reviews
