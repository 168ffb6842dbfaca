"""A moderator's way through the queue. The next case is read while this one is on screen."""

import time
import weakref
from collections.abc import Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

import pyarrow as pa
import streamlit as st

from spamviz.cases.case import Case
from spamviz.cases.queue import WAITING, Filter, Queue, next_cases, queue_of
from spamviz.cases.surroundings import OpenCase, open_case
from spamviz.results.result import Result
from spamviz.ui import links
from spamviz.ui.cache import SHARED
from spamviz.ui.view import View
from spamviz.workspace.decisions import DecisionStore, case_key
from spamviz.workspace.holds import CLAIM, CaseName, claim, holds_of
from spamviz.workspace.returning import returned

AHEAD = 2
REPAINT = 0.25  # seconds left to the repaint before reading ahead takes the processor

_reader = ThreadPoolExecutor(2, "read-ahead")


def queue_for(result: Result, store: DecisionStore) -> Queue:
    queue = SHARED.recall(("queue", weakref.ref(result), store), lambda: queue_of(result, store))
    holds = holds_of(store)
    if strays := queue.lacks({*holds.assignees, *holds.snoozes}):
        return SHARED.recall(("queue", weakref.ref(result), store, strays), lambda: queue_of(result, store))
    return queue


def cases_in(queue: Queue, store: DecisionStore, wanted: Filter) -> pa.Table:
    matching = SHARED.recall(("matching", weakref.ref(queue), wanted), lambda: queue.matching(wanted))
    return queue.in_state(matching, store, wanted)


def overtaken(result: Result, store: DecisionStore) -> set[int]:
    return SHARED.recall(("returned", weakref.ref(result), store), lambda: returned(result, store))


def opened(result: Result, kind: str, id: str) -> OpenCase | None:
    return SHARED.recall(("case", weakref.ref(result), kind, id), lambda: open_case(result, kind, id))


@dataclass
class Shift:
    identity: Hashable
    wanted: Filter = field(default_factory=Filter)
    passed: set[str] = field(default_factory=set)
    left: set[str] = field(default_factory=set)  # a filter on decided cases would hand them out again
    waiting: int | None = None
    queue: Queue | None = None
    newer: Future[Queue] | None = None
    read_for: Hashable = None
    shown: tuple[CaseName, Result] | None = None
    handed: CaseName | None = None  # the last case that came from the queue, and not by a link
    revised: CaseName | None = None  # decided again and still on screen, so it follows the new ranking
    claimed: tuple[Hashable, float] = (None, 0.0)

    def begin(self, queue: Queue, wanted: Filter) -> None:
        """Follow what the queue page shows."""
        self.queue, self.wanted, self.passed, self.left = queue, wanted, set(), set()
        self.newer = self.shown = self.read_for = self.waiting = None

    def result_for(self, view: View, name: CaseName) -> Result:
        """Evidence does not change under a moderator's eyes when learning ends in the background."""
        newest = view.result
        kept = self.shown if self.revised != name else None
        if not kept or kept[0] != name or kept[1].run.settings != newest.run.settings:
            kept = self.shown = (name, newest)
        return kept[1]

    def advance(self, view: View, leaving: CaseName | None = None, passing: bool = False) -> CaseName | None:
        """Claim the next case and put it in the URL. With `passing`, the one left was not dealt with."""
        if leaving:
            (self.passed if passing else self.left).add(case_key(*leaving))
        if self.newer and self.newer.done() and not self.newer.exception():
            self.queue = self.newer.result()
        store, moderator = view.store, view.moderator
        if self.queue is None or self.queue.result.run.settings != view.result.run.settings:
            self.queue = queue_for(view.result, store)
        seen = store.version
        cases = cases_in(self.queue, store, self.wanted)
        candidates = next_cases(cases, moderator, self.passed, self._done())
        name = claim(store, candidates, moderator, seen) if moderator else next(candidates, None)
        self.waiting, self.handed, self.revised = cases.num_rows, name, None
        for parameter in ("kind", "id", "entry"):
            if parameter in st.query_params and (name is None or parameter == "entry"):
                del st.query_params[parameter]
        if name:
            self.shown, self.claimed = (name, self.queue.result), ((name, moderator), time.monotonic())
            links.select_case(*name)
        return name

    def go_back(self, kind: str, id: str) -> None:
        self.passed.discard(case_key(kind, id))
        self.waiting = None
        st.query_params.pop("entry", None)
        links.select_case(kind, id)

    def hold(self, view: View, case: Case) -> None:
        """Claim the case on screen, or renew the claim. Looking at a member keeps a campaign's."""
        held, since = self.claimed
        name, whole = (case.kind, case.id), ("campaign", case.campaign or "")
        name = whole if held == (whole, view.moderator) else name
        if view.moderator and (
            held != (name, view.moderator) or time.monotonic() - since > CLAIM.seconds / 3
        ):
            claim(view.store, [name], view.moderator)
            self.claimed = ((name, view.moderator), time.monotonic())

    def read_ahead(self, view: View, name: CaseName) -> None:
        result, store, moderator, wanted = view.result, view.store, view.moderator, self.wanted
        passed, done = {*self.passed, case_key(*name)}, self._done()

        def read() -> Queue:
            time.sleep(REPAINT)
            queue = queue_for(result, store)
            for kind, id in islice(
                next_cases(cases_in(queue, store, wanted), moderator, passed, done), AHEAD
            ):
                opened(queue.result, kind, id)
            return queue

        if self.read_for != (name, weakref.ref(result)):
            if self.newer and not self.newer.cancel() and self.newer.done() and not self.newer.exception():
                self.queue = self.newer.result()
            self.read_for, self.newer = (name, weakref.ref(result)), _reader.submit(read)

    def _done(self) -> set[str]:
        return set() if set(self.wanted.states) <= set(WAITING) else set(self.left)


def current(view: View) -> Shift:
    shift = st.session_state.get("_shift")
    if shift is None or shift.identity != view.identity:
        shift = st.session_state["_shift"] = Shift(view.identity)
    return shift
