"""Slow work in the background. The page keeps its last result, and a newer job replaces an older one."""

import threading
import traceback
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.runtime.fragment import fragment

from spamviz import progress
from spamviz.ui import text

PATIENCE = 0.1  # seconds for which a rerun waits before it draws the last result instead
POLL = 0.3


@dataclass(frozen=True)
class Outcome[T]:
    value: T | None  # of the last job that finished
    fresh: bool  # whether that is the job which was asked for


class Job[T]:
    """Work on a thread of its own, which stops at its next progress report once it is cancelled."""

    def __init__(self, key: Hashable, work: Callable[[], T], doing: str, delay: float = 0) -> None:
        self.key = key
        self.doing = doing
        self.share: float | None = None
        self.value: T | None = None
        self.error: Exception | None = None
        self.finished = threading.Event()
        self.cancelled = threading.Event()
        threading.Thread(target=self._run, args=(work, delay), daemon=True).start()

    def _run(self, work: Callable[[], T], delay: float) -> None:
        try:
            if self.cancelled.wait(delay):
                raise CancelledError
            with progress.listening(self._hear):
                self.value = work()
        except Exception as error:
            # The frames hold the half-done work, in a cycle that only a rare full collection would free.
            traceback.clear_frames(error.__traceback__)
            self.error = error
        finally:
            self.finished.set()

    def _hear(self, doing: str, share: float | None) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.doing, self.share = doing, share


@dataclass
class _Slot:
    job: Job[Any] | None = None
    last: Any = None


def latest[T](
    name: str,
    key: Hashable,
    work: Callable[[], T],
    doing: str = "Working",
    *,
    wait: bool = False,
    delay: float = 0,
    patience: float = PATIENCE,
    where: Any = st,
) -> Outcome[T]:
    """Run `work` once for each `key`, and rerun the page when it ends. It must not call Streamlit.

    With `wait`, a call that has no earlier value to give waits for this one. With `delay`, work that
    replaces an earlier value starts only if the key stays the same for that many seconds.
    """
    slot: _Slot = st.session_state.setdefault("_jobs", {}).setdefault(name, _Slot())
    job = slot.job
    if job is None or job.key != key:
        if job:
            job.cancelled.set()
            if job.finished.is_set() and not job.error:
                slot.last = job.value
        delay = 0 if slot.last is None else delay
        job = slot.job = Job(key, work, doing, delay)
        job.finished.wait(0 if delay else patience)
    while wait and slot.last is None and not job.finished.is_set():
        progress.report(job.doing, job.share)
        job.finished.wait(PATIENCE)
    # Always one element, so that what follows keeps its place and is not drawn afresh.
    notice = where.empty()
    if not job.finished.is_set():
        with notice.container():
            _watch(job, slot.last is not None)
        return Outcome(slot.last, fresh=False)
    if job.error:
        slot.job = None
        raise job.error
    slot.last = job.value
    return Outcome(job.value, fresh=True)


def seed(name: str, find: Callable[[], Any]) -> None:
    """Give a job that this tab has not run yet an older result to show meanwhile."""
    slots = st.session_state.setdefault("_jobs", {})
    if name not in slots:
        slots[name] = _Slot(last=find())


def forget() -> None:
    """Drop this tab's jobs and their results, so that one dump's figures never show under another."""
    for slot in st.session_state.pop("_jobs", {}).values():
        if slot.job:
            slot.job.cancelled.set()


def show_progress(where: Any, doing: str, share: float | None) -> None:
    where.progress(min(max(share or 0.0, 0.0), 1.0), text.plain(doing))


@fragment(run_every=POLL)
def _watch(job: Job[Any], stale: bool) -> None:
    if job.finished.is_set():
        st.rerun()
    show_progress(st, f"{job.doing}…" + " Showing the last result until then." * stale, job.share)
