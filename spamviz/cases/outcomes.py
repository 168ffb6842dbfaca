"""What the decisions say about the detector, and about the team that makes them."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cases.gathering import among
from spamviz.results.result import Result
from spamviz.workspace.decisions import STANDING, DecisionStore
from spamviz.workspace.verdict_labels import in_force

Z_95 = 1.96


@dataclass(frozen=True)
class Precision:
    """Of the flags that moderators settled, how many they upheld."""

    upheld: int
    settled: int

    @property
    def share(self) -> float:
        return self.upheld / self.settled

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        weight = Z_95**2 / self.settled
        centre = (self.share + weight / 2) / (1 + weight)
        reach = Z_95 * sqrt((self.share * (1 - self.share) + weight / 4) / self.settled) / (1 + weight)
        return max(centre - reach, 0), min(centre + reach, 1)


def precision_of_flags(store: DecisionStore) -> dict[str, Precision]:
    """By kind, over the cases that were flagged when first decided, by the verdict that stands now."""
    with store.database.reading() as connection:
        # A later flag may be the first verdict's own doing. With min(), SQLite reads that entry's flag.
        rows = connection.execute(
            f"""WITH first AS (
                SELECT kind, id, flagged, min(entry) FROM decisions
                WHERE flagged IS NOT NULL GROUP BY kind, id)
            SELECT kind, sum(verdict = 'fake'), count(*) FROM decisions
            WHERE verdict != 'unsure' AND kind != 'product' AND entry IN (
                SELECT max(entry) FROM first JOIN decisions USING (kind, id)
                WHERE first.flagged AND {STANDING} GROUP BY kind, id)
            GROUP BY kind"""
        )
        return {kind: Precision(upheld, settled) for kind, upheld, settled in rows}


def removed_by_star(result: Result, store: DecisionStore) -> pd.DataFrame:
    """For 1 to 5 stars: the reviews, and how many are fake by their own verdict or else their author's.

    An account or review that the export no longer has counts with the stars in its snapshot.
    """
    standing = in_force(store)

    def ids(kind: str, verdict: str) -> list[str]:
        return standing.filter((pc.field("kind") == kind) & (pc.field("verdict") == verdict))[
            "id"
        ].to_pylist()

    by_author, authors = among("reviewer", ids("reviewer", "fake"), "authors")
    by_itself, fakes = among("review_id", ids("review", "fake"), "fakes")
    spared, cleared = among("review_id", ids("review", "genuine"), "cleared")
    stars = result.query(
        "SELECT round(rating)::INTEGER AS stars, count(*) AS reviews, count(*) FILTER (gone) AS removed FROM "
        f"(SELECT rating, {by_itself} OR ({by_author} AND NOT {spared}) AS gone FROM reviews) GROUP BY ALL",
        authors | fakes | cleared,
    )
    stars = stars.dropna().set_index("stars").reindex(range(1, 6), fill_value=0)
    present = result.query(
        f"SELECT 'reviewer:' || reviewer AS key FROM reviewers WHERE {by_author} "
        f"UNION ALL SELECT 'review:' || review_id FROM reviews WHERE {by_itself}",
        authors | fakes,
    )
    fake = (pc.field("verdict") == "fake") & pc.field("kind").isin(["reviewer", "review"])
    absent = standing.filter(fake & ~pc.field("key").isin(pa.array(present["key"].tolist(), pa.string())))
    gone_authors = set(absent.filter(pc.field("kind") == "reviewer")["id"].to_pylist())
    authors_of = store.snapshots(absent["entry"].to_pylist(), "$.author")
    counted = [entry for entry, author in authors_of.items() if author not in gone_authors]
    gone = np.array([counts for counts in store.snapshots(counted, "$.stars").values() if counts], int)
    stars = stars.add(gone.reshape(-1, 5).sum(axis=0), axis="index")
    return stars.assign(share=stars["removed"] / stars["reviews"]).reset_index()
