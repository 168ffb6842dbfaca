"""The queue: which cases there are, in what order, in what state, and which comes next for a moderator."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cases.gathering import among
from spamviz.results.result import Result
from spamviz.workspace.decisions import VERDICTS, DecisionStore
from spamviz.workspace.holds import CaseName, holds_of
from spamviz.workspace.returning import returned
from spamviz.workspace.verdict_labels import in_force

STATES = ("open", "returned", "snoozed", *VERDICTS)
WAITING = ("open", "returned")
ORDERS = {"harm": "Likely harm", "score": "Score", "teaches": "Teaches most", "newest": "Newest"}
NOBODY = "(nobody)"
RUNNERS_UP = 500  # accounts and reviews just below the flag line
SUGGESTED = 100

# A review's pull is its share of the distance between a product's rating and its rating without flagged
# reviews; with no ratings, its share of the product's reviews. Likely harm is the score times the pull.
_CASES = """
    WITH accounts AS MATERIALIZED (
        SELECT reviewer, score, flagged, campaign, reviews AS written, reasons, {teaches} AS teaches
        FROM reviewers WHERE flagged OR {kept_accounts} OR reviewer IN (
            (SELECT reviewer FROM reviewers WHERE NOT flagged AND score > 0 ORDER BY score DESC LIMIT {runners_up})
            UNION (SELECT reviewer FROM reviewers WHERE {teaches} > 0 ORDER BY {teaches} + 0 DESC LIMIT {suggested}))
    ), pulls AS MATERIALIZED (
        SELECT one.*, coalesce(product_name, product) AS name,
            coalesce(abs(one.rating - coalesce(adjusted_rating, 3)), 1) / products.reviews AS pull,
        FROM (
            SELECT review_id, reviewer, product, score, flagged, campaign, rating, date,
                flagged OR {kept_reviews} OR review_id IN (SELECT review_id FROM reviews
                    WHERE NOT flagged AND score > 0 ORDER BY score DESC LIMIT {runners_up}) AS listed
            FROM reviews WHERE listed OR reviewer IN (SELECT reviewer FROM accounts)
        ) AS one JOIN products USING (product)
    )
    SELECT 'campaign' AS kind, campaign AS id, NULL AS name, campaign, NULL AS reviewer, score, true AS flagged,
        score * coalesce(nullif(harm, 0), pull, 0) AS harm, NULL::DOUBLE AS teaches, reviews::BIGINT AS written,
        first_date::DATE AS first, last_date::DATE AS last, products AS about, reasons AS why
    FROM campaigns LEFT JOIN (SELECT campaign, sum(pull) AS pull FROM pulls GROUP BY ALL) USING (campaign)
    UNION ALL
    SELECT 'reviewer', reviewer, NULL, campaign, reviewer, score, flagged, coalesce(score * pull, 0), teaches,
        written, first::DATE, last::DATE, about, reasons
    FROM accounts LEFT JOIN (
        SELECT reviewer, coalesce(sum(pull) FILTER (flagged), sum(pull)) AS pull, list(DISTINCT product) AS about,
            coalesce(min(date) FILTER (flagged), min(date)) AS first,
            coalesce(max(date) FILTER (flagged), max(date)) AS last
        FROM pulls GROUP BY ALL) USING (reviewer)
    UNION ALL
    SELECT 'review', review_id, name, campaign, reviewer, score, flagged, coalesce(score * pull, 0), NULL, 1,
        date::DATE, date::DATE, [product], concat(round(rating, 1)::VARCHAR || ' stars ', 'for ', name)
    FROM pulls WHERE listed
    UNION ALL
    SELECT 'product', product, product_name, NULL, NULL, flagged_share, flagged_reviews > 0, coalesce(pull, 0),
        NULL, reviews, first::DATE, last::DATE, [product],
        concat(flagged_reviews, ' of ', reviews, ' reviews are flagged.',
            format(' Without them it has {{:.2f}} stars, not {{:.2f}}.', adjusted_rating, rating))
    FROM products LEFT JOIN (
        SELECT product, sum(score * pull) AS pull, min(date) AS first, max(date) AS last
        FROM pulls WHERE flagged GROUP BY ALL) USING (product)
    WHERE flagged_reviews > 0 OR {kept_products}
"""


@dataclass(frozen=True)
class Filter:
    states: tuple[str, ...] = WAITING
    kinds: tuple[str, ...] = ("campaign", "reviewer", "review")
    search: str = ""
    product: str = ""
    since: date | None = None
    until: date | None = None
    assignee: str | None = None
    unflagged: bool = False  # also the cases just below the flag line
    order: str = "harm"


@dataclass(frozen=True, eq=False)
class Queue:
    """The flagged cases of one result, the runners-up, and those that were decided or held by then."""

    result: Result
    cases: pa.Table
    returned: frozenset[int]

    def lacks(self, keys: Collection[str]) -> frozenset[str]:
        found = self.cases["key"].filter(pc.is_in(self.cases["key"], pa.array(list(keys), pa.string())))
        return frozenset(keys) - frozenset(found.to_pylist())

    def matching(self, wanted: Filter) -> pa.Table:
        """The cases that pass the parts of a filter that no decision changes, in its order."""
        cases = self.cases.filter(pc.field("kind").isin(pa.array(wanted.kinds, pa.string())))
        if wanted.order == "teaches":
            cases = cases.filter(pc.field("teaches") > 0)
        if wanted.since:
            cases = cases.filter(pc.field("last") >= wanted.since)
        if wanted.until:
            cases = cases.filter(pc.field("first") <= wanted.until)
        if wanted.product.strip():
            sql = "SELECT product FROM products WHERE product = $text OR contains(lower(product_name), lower($text))"
            products = pa.array(self.result.query(sql, {"text": wanted.product.strip()})["product"])
            about = cases["about"].combine_chunks()
            hits = pc.is_in(about.flatten(), products.cast(about.type.value_type))
            cases = cases.take(pc.unique(pc.list_parent_indices(about).filter(hits)))
        if search := wanted.search.strip():
            found = np.zeros(cases.num_rows, bool)
            for column in ("id", "name", "campaign", "reviewer", "why"):
                found |= _true(pc.match_substring(cases[column], search, ignore_case=True))
            cases = cases.filter(found)
        by = {"score": "score", "teaches": "teaches", "newest": "last"}.get(wanted.order)
        return cases.sort_by([(by, "descending")]) if by else cases

    def in_state(self, cases: pa.Table, store: DecisionStore, wanted: Filter) -> pa.Table:
        """Those of `cases` that pass the rest of the filter now, with their state, assignee and holder."""
        decisions, holds = in_force(store), holds_of(store)
        # A verdict on an account settles its reviews. Both are looked up at once, to hash the record once.
        keys = pa.chunked_array([*cases["key"].chunks, *cases["author_key"].chunks], pa.string())
        places = pc.index_in(keys, decisions["key"])
        place = pc.coalesce(places[: cases.num_rows], places[cases.num_rows :])
        back = pc.is_in(decisions["entry"], pa.array(self.returned, pa.int64()))
        state = pc.if_else(back, "returned", decisions["verdict"]).take(place).fill_null("open")
        if holds.snoozes:
            snoozed = pc.is_valid(_inherited(cases, holds.snoozes))
            state = pc.if_else(pc.and_(snoozed, pc.is_in(state, pa.array(WAITING))), "snoozed", state)
        cases = cases.append_column("state", state).filter(pc.is_in(state, pa.array(wanted.states)))
        assignee = _inherited(cases, holds.assignees)
        holder = pc.coalesce(assignee, _inherited(cases, holds.claims))
        keep = np.full(cases.num_rows, wanted.unflagged or bool(wanted.search) or wanted.order == "teaches")
        for reason in (cases["flagged"], pc.not_equal(cases["state"], "open"), pc.is_valid(assignee)):
            keep |= _true(reason)
        if wanted.assignee:
            keep &= _true(pc.equal(holder.fill_null(NOBODY), wanted.assignee))
        return cases.append_column("holder", holder).filter(keep)


def queue_of(result: Result, store: DecisionStore) -> Queue:
    holds = holds_of(store)
    kept: dict[str, list[str]] = {"reviewer": [], "review": [], "product": [], "campaign": []}
    for key in (*in_force(store)["key"].to_pylist(), *holds.assignees, *holds.snoozes):
        kind, _, id = key.partition(":")
        kept[kind].append(id)
    conditions, values = {}, {}
    for name, kind, column in (
        ("kept_accounts", "reviewer", "reviewer"),
        ("kept_reviews", "review", "review_id"),
        ("kept_products", "product", "product"),
    ):
        conditions[name], value = among(column, kept[kind], name)
        values |= value
    teaches = "teaches" if "teaches" in result.query("SELECT * FROM reviewers LIMIT 0") else "NULL::DOUBLE"
    cases = _CASES.format(**conditions, teaches=teaches, runners_up=RUNNERS_UP, suggested=SUGGESTED)
    frame = result.query(
        "SELECT *, kind || ':' || id AS key, 'campaign:' || campaign AS campaign_key, "
        f"if(kind = 'review', 'reviewer:' || reviewer, NULL) AS author_key FROM ({cases}) "
        "ORDER BY flagged DESC, round(harm, 6) DESC, list_position(['campaign', 'reviewer', 'review'], kind), id",
        values,
    )
    return Queue(result, pa.Table.from_pandas(frame, _SCHEMA), frozenset(returned(result, store)))


def next_cases(
    cases: pa.Table, moderator: str | None, passed: Collection[str] = (), done: Collection[str] = ()
) -> Iterator[CaseName]:
    """The cases that nobody else holds, in order. Passing over a campaign passes over its members."""
    free = _true(pc.is_null(cases["holder"])) | _true(pc.equal(cases["holder"], moderator or ""))
    free &= ~_true(pc.is_in(cases["key"], pa.array(list(done), pa.string())))
    for column in _LINEAGE:
        free &= ~_true(pc.is_in(cases[column], pa.array(list(passed), pa.string())))
    kinds, ids = cases["kind"], cases["id"]
    return ((kinds[place].as_py(), ids[place].as_py()) for place in np.flatnonzero(free))


def elsewhere(result: Result, search: str, most: int = 8) -> list[tuple[str, str, str]]:
    """The kind, id and name of accounts, products and reviews that match a search, in or out of the queue."""
    found = result.query(
        f"""SELECT * FROM (
            SELECT 'reviewer' AS kind, reviewer AS id, reviewer AS name FROM reviewers
            WHERE contains(lower(reviewer), lower($text))
            UNION ALL SELECT 'product', product, coalesce(product_name, product) FROM products
            WHERE product = $text OR contains(lower(product_name), lower($text))
            UNION ALL SELECT 'review', review_id, review_id FROM reviews WHERE review_id = $text
        ) ORDER BY id != $text, length(name), name LIMIT {most}""",
        {"text": search.strip()},
    )
    return list(found.itertuples(index=False, name=None))


_LINEAGE = ("key", "author_key", "campaign_key")
_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("kind", "id", "name", "campaign", "reviewer", "why", *_LINEAGE)]
    + [(name, pa.float64()) for name in ("score", "harm", "teaches")]
    + [("flagged", pa.bool_()), ("written", pa.int64()), ("first", pa.date32()), ("last", pa.date32())]
    + [("about", pa.list_(pa.string()))]
)


def _inherited(cases: pa.Table, held: Mapping[str, str]) -> pa.ChunkedArray:
    """What holds for each case, or else for its author, or else for its campaign."""
    keys = pa.array(list(held), pa.string())
    place = pc.coalesce(*(pc.index_in(cases[column], keys) for column in _LINEAGE))
    return pc.take(pa.array(list(held.values()), pa.string()), place)


def _true(mask: pa.ChunkedArray) -> np.ndarray:
    return np.array(mask.fill_null(False), bool)
