"""The queue: which cases there are, in what order, in what state, and which comes next for a moderator."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.results.result import Result
from spamviz.workspace.decisions import VERDICTS, DecisionStore, case_key
from spamviz.workspace.holds import CaseName, holds_of
from spamviz.workspace.identity import News, news
from spamviz.workspace.returning import returned
from spamviz.workspace.verdict_labels import in_force

STATES = ("open", "returned", "snoozed", *VERDICTS)
WAITING = ("open", "returned")
ORDERS = {"harm": "Likely harm", "score": "Score", "teaches": "Teaches most", "newest": "Newest"}
NOBODY = "(nobody)"
RUNNERS_UP = 500  # accounts and reviews just below the flag line
SUGGESTED = 100

_CASES = Path(__file__).with_name("queue.sql").read_text(encoding="utf-8")
_NAMED = "product = $text OR contains(lower(product_name), lower($text))"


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
    new_only: bool = False  # only what the export before did not show


@dataclass(frozen=True, eq=False)
class Queue:
    """The flagged cases of one result, the runners-up, and those that were decided or held by then."""

    result: Result
    cases: pa.Table
    returned: frozenset[int]

    @property
    def found_nothing(self) -> bool:
        """Whether moderators set the only flags, if any. Then the runners-up are the queue."""
        by_detector = (
            self.cases["flagged"] if self.result.run.probability else pc.equal(self.cases["kind"], "campaign")
        )
        return not pc.any(by_detector).as_py()

    def lacks(self, keys: Collection[str]) -> frozenset[str]:
        found = self.cases["key"].filter(pc.is_in(self.cases["key"], pa.array(list(keys), pa.string())))
        return frozenset(keys) - frozenset(found.to_pylist())

    def matching(self, wanted: Filter) -> pa.Table:
        """The cases that pass the parts of a filter that no decision changes, in its order."""
        cases = self.cases.filter(pc.field("kind").isin(pa.array(wanted.kinds, pa.string())))
        if wanted.order == "teaches":
            cases = cases.filter(pc.field("teaches") > 0).sort_by([("teaches", "descending")])[:SUGGESTED]
        if wanted.since:
            cases = cases.filter(pc.field("last") >= wanted.since)
        if wanted.until:
            cases = cases.filter(pc.field("first") <= wanted.until)
        if wanted.product:
            named = self.result.query(
                f"SELECT product FROM products WHERE {_NAMED}", {"text": wanted.product}
            )
            products = pa.array(named["product"])
            about = cases["about"].combine_chunks()
            hits = pc.is_in(about.flatten(), products.cast(about.type.value_type))
            cases = cases.take(pc.unique(pc.list_parent_indices(about).filter(hits)))
        if search := wanted.search:
            found = np.zeros(cases.num_rows, bool)
            for column in ("id", "name", "campaign", "reviewer", "why"):
                found |= _true(pc.match_substring(cases[column], search, ignore_case=True))
            cases = cases.filter(found)
        by = {"score": "score", "newest": "last"}.get(wanted.order)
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
        unflagged = wanted.unflagged or bool(wanted.search) or wanted.order == "teaches" or self.found_nothing
        keep = np.full(cases.num_rows, unflagged)
        for reason in (cases["flagged"], pc.not_equal(cases["state"], "open"), pc.is_valid(assignee)):
            keep |= _true(reason)
        if wanted.new_only:
            keep &= _true(cases["new"]) | _true(pc.equal(cases["state"], "returned"))
        if wanted.assignee:
            keep &= _true(pc.equal(holder.fill_null(NOBODY), wanted.assignee))
        return cases.append_column("holder", holder).filter(keep)


def queue_of(result: Result, store: DecisionStore) -> Queue:
    holds = holds_of(store)
    keys = (*in_force(store)["key"].to_pylist(), *holds.assignees, *holds.snoozes)
    kept = json.dumps([{"kind": kind, "id": id} for kind, _, id in (key.partition(":") for key in keys)])
    frame = result.query(_CASES, {"kept": kept, "runners_up": RUNNERS_UP, "suggested": SUGGESTED})
    cases = pa.Table.from_pandas(frame, _SCHEMA)
    cases = cases.append_column("new", pa.array(_is_new(cases, news(result, store))))
    return Queue(result, cases, frozenset(returned(result, store)))


def _is_new(cases: pa.Table, new: News | None) -> np.ndarray:
    """New and grown campaigns, their newcomers, and whatever was active after the export before."""
    if new is None:
        return np.ones(cases.num_rows, bool)

    def among(column: str, kind: str, ids: Collection[str]) -> np.ndarray:
        return _true(pc.is_in(cases[column], pa.array([case_key(kind, id) for id in ids], pa.string())))

    found = among("campaign_key", "campaign", new.new_campaigns)
    found |= among("key", "campaign", new.grown_campaigns)
    found |= among("key", "reviewer", new.newcomers) | among("author_key", "reviewer", new.newcomers)
    if new.last_date:
        found |= _true(pc.greater(cases["last"], date.fromisoformat(new.last_date[:10])))
    return found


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
            WHERE {_NAMED}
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
