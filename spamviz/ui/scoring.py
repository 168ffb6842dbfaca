"""Where a tab's result comes from: the cache, the workspace, or a background job."""

import threading
from collections.abc import Hashable
from contextlib import suppress
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.errors import StreamlitAPIException

from spamviz.errors import InputError
from spamviz.methods.auto import FALSE_DISCOVERY, METHOD
from spamviz.results.result import Result
from spamviz.study import Study
from spamviz.ui import jobs, widgets
from spamviz.ui.cache import SHARED
from spamviz.workspace.identity import recognise
from spamviz.workspace.site_result import site_result
from spamviz.workspace.stored_dump import StoredDump
lazy from spamviz.ui.view import View

PAUSE = 4  # seconds without a new decision before learning starts, so that key presses have the processor
PATIENCE = 0.5  # a new level only filters, which is quicker than drawing the page twice
LEVEL = FALSE_DISCOVERY.name

_latest: WeakValueDictionary[Hashable, Result] = WeakValueDictionary()
_kept: set[Hashable] = set()  # views whose result this server has stored; once is enough to reopen quickly


def level() -> float:
    """This tab's false-discovery level. Its slider is on one page, but it holds on all, and in their URLs."""
    state = st.session_state
    if LEVEL not in state and (linked := widgets.from_url(FALSE_DISCOVERY)):
        state[LEVEL] = linked
    chosen = FALSE_DISCOVERY.check(state.get(LEVEL, FALSE_DISCOVERY.default))
    if chosen != FALSE_DISCOVERY.default and LEVEL not in st.query_params:
        with suppress(StreamlitAPIException):  # raised where the slider keeps the URL itself
            st.query_params[LEVEL] = str(chosen)
    return chosen


def result_for(view: View) -> Result:
    store, stored, run = view.store, view.stored, view.run
    if run:
        return SHARED.recall(("run", view.identity, store), lambda: recognise(run, store))
    chosen, version = level(), store.version
    source = (view.identity, chosen, store)
    key = ("result", view.identity, source, version)
    on_disk = stored if chosen == FALSE_DISCOVERY.default else None

    def make() -> Result:
        result = on_disk and on_disk.result((chosen, version))
        if not result:
            assert view.dump
            result = site_result(Study(view.dump, {LEVEL: chosen}, view.labels, None, SHARED), METHOD, store)
            if on_disk and view.identity not in _kept:
                _kept.add(view.identity)
                threading.Thread(target=_keep, args=(on_disk, (chosen, version), result)).start()
        _latest[source] = result
        return result

    ready = key in SHARED
    if not ready and version:
        jobs.seed("result", lambda: _latest.get(source) or (on_disk and on_disk.result()))
    learning = not ready and bool(version) and st.session_state.get("_scored", source) == source
    st.session_state["_scored"] = source
    outcome = jobs.latest(
        "result",
        key,
        lambda: SHARED.recall(key, make, large=True),
        "Learning from new decisions" if learning else "Looking for campaigns",
        wait=True,
        delay=PAUSE if learning else 0,
        patience=PATIENCE,
        where=view.notices,
    )
    assert outcome.value
    return outcome.value


def _keep(stored: StoredDump, inputs: Hashable, result: Result) -> None:
    # It only saves time, so a full disk or a site deleted meanwhile costs nothing.
    with suppress(OSError, InputError):
        stored.keep_result(inputs, result)
