"""A site's decisions as labels for one dump."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN, Labels
from spamviz.workspace.decisions import CURRENT, DecisionStore, case_key

_COVERED = """
    WITH alone AS MATERIALIZED (
        SELECT entry, id, max(export, (SELECT min(export) FROM members WHERE campaign = id)) AS until
        FROM decisions AS made CROSS JOIN steps USING (step)
        WHERE kind = 'campaign' AND action = 'import' AND NOT EXISTS (
            SELECT 1 FROM members CROSS JOIN decisions AS own INDEXED BY decisions_by_case
            WHERE campaign = made.id AND own.kind = 'reviewer' AND own.id = reviewer
                AND own.step = made.step))
    SELECT entry, reviewer FROM alone JOIN members ON campaign = id AND export <= until ORDER BY entry
"""


def decision_labels(dump: Dump, store: DecisionStore, without: Collection[int] = ()) -> Labels | None:
    """The fake and genuine verdicts on this dump's accounts and reviews, but for the entries `without`."""
    standing = in_force(store).filter(
        (pc.field("verdict") != "unsure")
        & ~((pc.field("kind") == "reviewer") & pc.field("entry").isin(pa.array(list(without), pa.int64())))
    )
    labels = Labels(
        _labels(dump.reviewers["reviewer"], standing.filter(pc.field("kind") == "reviewer")),
        _labels(dump.reviews["review_id"], standing.filter(pc.field("kind") == "review")),
    )
    return labels if (labels.reviewers != UNKNOWN).any() or (labels.reviews != UNKNOWN).any() else None


def in_force(store: DecisionStore) -> pa.Table:
    """The current decisions, and a row for each member of a campaign that was imported without them.

    On screen, a verdict on a campaign is recorded for each member who is not excepted. A file may name
    the campaign alone: then it covers those who were members at the time and have no decision of their own.
    """
    current = store.current()
    campaigns = current.filter(pc.field("kind") == "campaign")
    if not campaigns.num_rows:
        return current
    with store.database.reading() as connection:
        rows = connection.execute(_COVERED).fetchall()
    if not rows:
        return current
    by_entry = {campaign["entry"]: campaign for campaign in campaigns.to_pylist()}
    members = {
        reviewer: by_entry[entry]
        | {"key": case_key("reviewer", reviewer), "kind": "reviewer", "id": reviewer}
        for entry, reviewer in rows
        if entry in by_entry
    }
    covered = pa.Table.from_pylist(list(members.values()), CURRENT)
    return pa.concat_tables([current, covered.filter(pc.invert(pc.is_in(covered["key"], current["key"])))])


def _labels(ids: pa.ChunkedArray, decisions: pa.Table) -> np.ndarray:
    if not decisions.num_rows:
        return np.full(len(ids), UNKNOWN, np.int8)
    verdicts = np.where(pc.equal(decisions["verdict"], "fake").to_numpy(), FAKE, GENUINE)
    place = pc.index_in(ids, decisions["id"].cast(ids.type)).fill_null(len(verdicts))
    return np.append(verdicts, UNKNOWN).astype(np.int8)[place.to_numpy()]
