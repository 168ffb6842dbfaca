"""Copies of a row, dropped, and an id for every review. Both need only all the rows of one reviewer."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.cells import TEXT, mask
from spamviz.dumps.dump import MS_PER_DAY
from spamviz.dumps.hashing import as_hex, hash_column, hash_text, mixed, repeated, starts_of_runs


def without_copies(rows: pa.Table) -> pa.Table:
    kept = originals(rows)
    return rows if kept.all() else rows.filter(kept)


def originals(rows: pa.Table) -> np.ndarray:
    """False on exact copies of another row, and on older versions of a review with its own id."""
    key = rows["row_key"].to_numpy()
    named = rows["reviewer_key"].to_numpy() != 0
    if "review_id" in rows.column_names:
        # Row numbers also pass for ids, and start again in each file, so the author must agree too.
        ids = hash_text(rows["review_id"])
        key = np.where(ids != 0, mixed(ids, rows["product_key"].to_numpy(), authors(rows)), key)
    kept = np.ones(len(rows), bool)
    if not len(twins := repeated(key)):
        return kept
    moments = pc.fill_null(rows["date"].take(twins).cast(pa.int64()), 0).to_numpy()
    # Two anonymous five stars on one day, with no words and no id, are two people.
    telling = named[twins] | (moments % MS_PER_DAY != 0)
    for name in {"text", "review_id"} & set(rows.column_names):
        telling |= mask(rows[name].is_valid())[twins]
    twins, moments = twins[telling], moments[telling]
    label = (
        pc.fill_null(rows["label"].take(twins), -1).to_numpy() if "label" in rows.column_names else moments
    )
    twins = twins[np.lexsort((-label, rows["row_key"].to_numpy()[twins], -moments, key[twins]))]
    kept[twins[~starts_of_runs(key[twins])]] = False
    return kept


def authors(rows: pa.Table) -> np.ndarray:
    """A key that all copies and versions of a review share. An anonymous one is known by its time."""
    author = rows["reviewer_key"].to_numpy()
    author = np.where(author != 0, author, hash_column(rows["date"]))
    return np.where(author != 0, author, rows["opinion_key"].to_numpy())


def with_review_ids(rows: pa.Table) -> pa.Table:
    """A review keeps its own id, or gets one from its content. Repeats of an id get "~2" and so on."""
    ids, hashes = bare_ids(rows)
    return with_ids(rows, ids, *turns(rows, hashes))


def bare_ids(rows: pa.Table) -> tuple[pa.ChunkedArray, np.ndarray]:
    """The ids, which may repeat, and a hash of each."""
    own = rows["review_id"] if "review_id" in rows.column_names else None
    if own is not None and not own.null_count:
        return own, hash_text(own)
    content = mixed(rows["opinion_key"].to_numpy(), rows["product_key"].to_numpy())
    made = pa.chunked_array([as_hex(content)])
    return (made, content) if own is None else (ids := pc.coalesce(own, made), hash_text(ids))


def turns(rows: pa.Table, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose id repeats, and how many with that id come before each. It needs all rows of an id."""
    if not len(twins := repeated(hashes)):
        return twins, twins
    twins = twins[np.lexsort((rows["row_key"].to_numpy()[twins], mask(rows["echo"])[twins], hashes[twins]))]
    places = np.arange(len(twins))
    return twins, places - np.maximum.accumulate(np.where(starts_of_runs(hashes[twins]), places, 0))


def with_ids(rows: pa.Table, ids: pa.ChunkedArray, twins: np.ndarray, earlier: np.ndarray) -> pa.Table:
    if len(twins):
        turn = np.zeros(len(rows), np.int64)
        turn[twins] = earlier
        suffixes = pa.array(["", *(f"~{count + 2}" for count in range(turn.max()))], TEXT)
        ids = pc.binary_join_element_wise(ids, suffixes.take(turn), pa.scalar("", TEXT))
    if "review_id" not in rows.column_names:
        return rows.append_column("review_id", ids)
    return rows.set_column(rows.column_names.index("review_id"), "review_id", ids)
