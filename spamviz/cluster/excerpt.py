"""The accounts and reviews that labels or decisions name, as a small Dump to match them against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cluster.keying import Numbered
from spamviz.dumps.cells import mask
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.dump import ANONYMOUS, Dump
from spamviz.dumps.hashing import hash_text
from spamviz.dumps.keyed import Keyed, Known
from spamviz.dumps.labelling import as_labels_file, column_for, is_the_dump
from spamviz.dumps.report import Report
from spamviz.dumps.sides import ids_in
from spamviz.engine.columns import positions, with_columns

_NAMING = ["row", "reviewer", "named", "reviewer_id", "review_id"]


@dataclass(frozen=True)
class _Keys:
    """Turns an excerpt's codes into the whole dump's keys."""

    reviewers: np.ndarray
    rows: np.ndarray

    def __call__(self, known: Known) -> Known:
        return Known(
            with_columns(known.accounts, reviewer=self.reviewers[known.accounts["reviewer"].to_numpy()]),
            with_columns(known.reviews, row=self.rows[known.reviews["row"].to_numpy()]),
        )


def excerpt(
    whole: Numbered, report: Report, tables: Sequence[RawTable], decided: Sequence[pa.ChunkedArray]
) -> tuple[Dump, Keyed]:
    """The excerpt for some `tables` of labels and `decided` ids, and the keyed dump that goes with it."""
    keyed, engine, nothing = whole.keyed, whole.keyed.engine, pa.table({})
    dump = Dump(
        nothing, nothing, nothing, keyed.roles, whole.fingerprint, whole.names_only, whole.generated, report
    )
    wanted = {role: [np.empty(0, np.uint64), *map(hash_text, decided)] for role in ("reviewer", "review_id")}
    for raw in tables:
        if is_the_dump(raw, dump):
            raw = as_labels_file(raw, dump, report.fake_label)
        keys = {role: column_for(raw, role, dump) for role in wanted}
        for role, name in keys.items():
            if name := name or keys["review_id"]:  # a bare "id" may be either
                wanted[role].append(hash_text(ids_in(raw, name)))
    hashes = {role: pa.array(np.concatenate(some)) for role, some in wanted.items()}

    reviews = engine.gather(engine.run(_reviews, keyed.reviews, wanted=hashes["review_id"]))
    people = engine.gather(engine.run(_reviewers, keyed.reviewers, wanted=hashes["reviewer"]))
    authors = reviews.filter(reviews["named"]).select(["reviewer", "reviewer_id"])
    people = pa.concat_tables([people, authors])
    people = people.take(np.unique(people["reviewer"].to_numpy(), return_index=True)[1])
    author = reviews["reviewer"].to_numpy()
    codes = positions(author, people["reviewer"].to_numpy()).astype(np.int32)
    dump = replace(
        dump,
        reviews=with_columns(reviews, reviewer=codes),
        reviewers=with_columns(people, reviewer=people["reviewer_id"]),
    )
    rekey = _Keys(
        np.append(people["reviewer"].to_numpy(), author[codes == ANONYMOUS]), reviews["row"].to_numpy()
    )
    return dump, replace(keyed, rekey=rekey)


def _named(ids: pa.ChunkedArray, wanted: pa.Array) -> np.ndarray:
    """The first is always taken, so that labels which match nothing can be shown an id of the dump."""
    first = np.arange(len(ids)) == 0
    return first | mask(pc.is_in(pa.array(hash_text(ids)), wanted)) if len(wanted) else first


def _reviews(reviews: pa.Table, wanted: pa.Array) -> pa.Table:
    return reviews.select(_NAMING).filter(_named(reviews["review_id"], wanted))


def _reviewers(reviewers: pa.Table, wanted: pa.Array) -> pa.Table:
    return reviewers.select(["reviewer", "reviewer_id"]).filter(_named(reviewers["reviewer_id"], wanted))
