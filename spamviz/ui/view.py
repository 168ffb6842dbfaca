"""What a tab is looking at: a site, its dump, and what is known about it."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn
from weakref import WeakKeyDictionary, WeakValueDictionary

import pandas as pd
import streamlit as st

from spamviz import progress
from spamviz.dumps.dump import Dump
from spamviz.dumps.labelling import own_labels
from spamviz.dumps.labels import Labels
from spamviz.results.result import Result
from spamviz.study import Study
from spamviz.ui import links, sign_in, text
from spamviz.ui.cache import SHARED
from spamviz.ui.launch import LAUNCH
from spamviz.workspace.sites import DEMO, Site
from spamviz.workspace.stored_dump import StoredDump
lazy from spamviz.simulation.demo import demo_site
lazy from spamviz.ui.scoring import result_for
lazy from spamviz.workspace.decisions import DecisionStore
lazy from spamviz.workspace.verdict_labels import decision_labels

# A dump that a tab still holds is found here after the cache has let it go, so there is never a second copy.
_open_dumps: WeakValueDictionary[str, Dump] = WeakValueDictionary()
_tokens: WeakKeyDictionary[Result, object] = WeakKeyDictionary()
_stores: dict[str, Any] = {}
_stores_lock = threading.Lock()


@dataclass(eq=False)
class View:
    """Made for each rerun. Whatever takes time is fetched on first use."""

    site: Site
    stored: StoredDump | None
    run: Result | None = None
    notices: Any = st  # where background work says that it is under way

    @property
    def stores(self) -> bool:
        return not LAUNCH.demo

    @property
    def generated(self) -> bool:
        if self.run:
            return self.run.run.generated
        return self.site.generated or bool(self.stored and self.stored.generated)

    @property
    def user(self) -> str | None:
        return sign_in.user()

    @property
    def moderator(self) -> str | None:
        return sign_in.moderator()

    @property
    def identity(self) -> Hashable:
        """Changes when other data is shown."""
        return self.site.secret, self.stored and self.stored.id, self.run is None

    @cached_property
    def dump(self) -> Dump | None:
        """None for a run that is shown without its reviews, and for a site with no export yet."""
        if self.stored:
            return hold(self.stored)
        return SHARED.recall("demo", demo_dump) if LAUNCH.demo else None

    @cached_property
    def labels(self) -> Labels | None:
        """What was given as labels. These reach the score."""
        return SHARED.recall(("labels", self.stored.id), self.stored.labels) if self.stored else None

    @cached_property
    def truth(self) -> Labels | None:
        """The labels, or else the dump's own label column or the demo's truth. Never for a score."""
        dump = self.dump
        if self.labels or dump is None:
            return self.labels
        find = _demo_truth if self.site.generated else own_labels
        return self.recall(("truth", find), lambda: find(dump))

    @cached_property
    def store(self) -> Any:
        if LAUNCH.demo:
            if "_demo_store" not in st.session_state:
                st.session_state["_demo_store"] = DecisionStore(None)
            return st.session_state["_demo_store"]
        with _stores_lock:
            if self.site.secret not in _stores:
                _stores[self.site.secret] = DecisionStore(self.site.decisions_file)
            return _stores[self.site.secret]

    @property
    def decisions(self) -> Labels | None:
        dump, store = self.dump, self.store
        if dump is None:
            return None
        return self.recall(("decisions", store, store.version), lambda: decision_labels(dump, store))

    @cached_property
    def result(self) -> Result:
        """The default method's result. While a newer one is being made, this is the last."""
        if not (self.stored or self.run or LAUNCH.demo):
            self.require()
        return result_for(self)

    def study(self, **settings: Any) -> Study:
        return Study(self.require(), settings, self.labels, self.decisions, SHARED)

    def recall[T](self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        """The shared cache, for a value that depends on this dump and `key` alone."""
        dump = self.dump
        return SHARED.recall((self.identity if dump is None else dump.fingerprint, *key), compute)

    def about[T](self, summary: Callable[..., T], *arguments: Hashable) -> T:
        """`summary(result, *arguments)`, remembered. Other tabs get the same value, so don't change it."""
        result = self.result
        return SHARED.recall((summary, _token(result), arguments), lambda: summary(result, *arguments))

    def ask(self, sql: str, values: Sequence[Any] = ()) -> pd.DataFrame:
        """`result.query`, remembered."""
        result = self.result
        return SHARED.recall(("query", sql, _token(result), repr(values)), lambda: result.query(sql, values))

    def require(self, *roles: str, to: str = "show this page") -> Dump:
        """The dump, if it has these roles. Otherwise say what is missing, offer the demo and stop."""
        if self.run:
            self._stop(
                f"Can't {to}: this is a finished run, opened without its reviews. The overview, queue, "
                "cases and products work on it. To explore further, open the export itself."
            )
        if self.dump is None:
            self._stop(f"Can't {to}: the site {text.plain(self.site.name)} has no export yet.")
        if reason := self.dump.lacks(*roles):
            self._stop(f"Can't {to}: {reason}. If the file has one, say which on the upload page.")
        return self.dump

    def _stop(self, reason: str) -> NoReturn:
        st.info(reason, icon=":material/info:")
        offer_demo()
        st.stop()


def _token(result: Result) -> object:
    """Stands for a result in a key, without keeping its tables in memory."""
    return _tokens.setdefault(result, object())


def hold(stored: StoredDump, loaded: Dump | None = None) -> Dump:
    """The one copy of a stored dump in memory."""

    def read() -> Dump:
        dump = _open_dumps.get(stored.id, loaded)
        if dump is None:
            progress.report("Opening the stored dump")
            dump = stored.open()
        _open_dumps[stored.id] = dump
        return dump

    return SHARED.recall(("dump", stored.id), read)


def demo_dump() -> Dump:
    progress.report("Generating the demo")
    return demo_site().load()


def _demo_truth(dump: Dump) -> Labels | None:
    # A demo that was changed, or stored by an older version, is not the site that this truth describes.
    return demo_site().labels(dump) if dump.fingerprint == demo_dump().fingerprint else own_labels(dump)


def offer_demo() -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    if st.session_state.get("site") != DEMO:
        row.button(
            "See this page on the demo",
            icon=":material/science:",
            key="offer_demo",
            on_click=_open_demo,
        )
    if not LAUNCH.demo:
        links.page("upload", "Upload an export", row, icon=":material/upload:")


def _open_demo() -> None:
    st.session_state["site"] = DEMO
    links.leave_selection()
