"""The controls that decide a case with one key, and what each of them records."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial

import streamlit as st
from markupsafe import Markup

from spamviz.cases.deciding import REASONS, Verdict, decisions_on, verdicts_on
from spamviz.cases.report import NOUNS, score_text, templates
from spamviz.cases.surroundings import OpenCase
from spamviz.errors import InputError
from spamviz.results.result import Run
from spamviz.ui import panel, text
from spamviz.ui.view import View
from spamviz.workspace.decisions import VERDICTS, Step
from spamviz.workspace.holds import snooze

SNOOZE = timedelta(days=1)


@dataclass
class _State:
    blind: bool = False
    said: str = ""
    refused: tuple[str, str] = ("", "")  # on what and to whom, and why
    # It starts anywhere, so that a press from before a restart never counts.
    turn: int = field(default_factory=lambda: secrets.randbits(32))
    done: int = 0
    move: Callable[[], object] | None = None  # to the case that follows the last press
    lock: threading.Lock = field(default_factory=threading.Lock)


def blind() -> bool:
    return _state().blind


def show(
    view: View,
    opened: OpenCase | None,
    seen: int,
    *,
    then: Callable[[str], object] | None = None,
    back_to: Callable[[str, str], None] | None = None,
    aside: str = "",
    alert: str = "",
) -> None:
    """`seen` is the store's version from before anything of the case was read.

    `then` is told of each verdict, snooze or skip once it is on disk, and `back_to` of the case of an undo.
    """
    state, store, moderator = _state(), view.store, view.moderator
    last = store.last_step_of(moderator) if moderator else None
    subject = f"{state.done}/{_shown(opened.case.kind, opened.case.id)}" if opened else ""

    def carry_out(action: panel.Action) -> None:
        """Any call of Streamlit's may end a rerun, so none stands between a write and the note of it."""
        do = action["do"]
        if action["subject"] != subject:
            raise InputError("Not recorded: the page had moved on to this case.")
        if do == "blind":
            state.blind = not state.blind
        elif do != "undo":
            state.said = _decide(view, opened, action) if opened else ""
            state.move, state.done = partial(then, do) if then else None, state.done + 1
        elif last and moderator:
            undone = f"Undone: {describe(last)}."
            store.undo(last.step, moderator)
            state.said, state.move = undone, partial(back_to, last.kind, last.id) if back_to else None

    def act(action: panel.Action) -> None:
        # One press can arrive twice, on two threads. The repeat carries the old URL, so it moves on again.
        with state.lock:
            if action["turn"] == state.turn:
                state.said, state.refused, state.move = "", ("", ""), None
                try:
                    carry_out(action)
                except InputError as error:
                    state.refused = (f"{subject} {moderator}", str(error))
                state.turn += 1
            if action["turn"] == state.turn - 1 and state.move:
                try:
                    state.move()
                except InputError as error:
                    state.said += f" {error}"

    html = (
        templates()
        .get_template("bar.html")
        .render(
            deciding=opened is not None,
            queued=then is not None,
            reasons=REASONS,
            undoes=last and f"Take back {describe(last)}",
            blind=state.blind,
            said=state.said,
            aside=aside,
            alerts=filter(None, [state.refused[0] == f"{subject} {moderator}" and state.refused[1], alert]),
        )
    )
    panel.show(Markup(html), "verdict_bar", subject, act, seen=seen, turn=state.turn)


def describe(step: Step) -> str:
    if step.action == "import":
        return f"an import of {text.count(step.size, 'decision')}"
    if step.action == "bulk":
        return f"{step.verdict} on {text.count(step.size, 'case')}"
    members = f" and {text.count(step.size - 1, 'member')}" if step.size > 1 else ""
    return f"{step.verdict} on {_shown(step.kind, step.id)}{members}"


def _decide(view: View, opened: OpenCase, action: panel.Action) -> str:
    case, store, hidden = opened.case, view.store, blind()
    shown = _shown(case.kind, case.id)
    if action["do"] == "snooze":
        snooze(store, [(case.kind, case.id)], datetime.now(UTC) + SNOOZE)
        return f"Snoozed for a day: {shown}."
    if action["do"] not in VERDICTS:
        return ""
    listed = [("reviewer", partner.id) for partner in case.partners]
    decided = verdicts_on(store, [(member.kind, member.id) for member in opened.members])
    # A member who has a decision already is changed only by a tick that the moderator could see.
    excepted = {listed[place] for place in action["unticked"]} | (decided.keys() - listed)
    verdict = Verdict(action["do"], action["reason"], action["note"].strip(), hidden)
    decisions = decisions_on(case, verdict, opened.members, excepted)
    store.record(decisions, view.moderator or "", run=Run(**case.run), seen=action["seen"])
    members = f" and {text.count(len(decisions) - 1, 'member')}" if opened.members else ""
    score = f" Its score was {score_text(case.score)}." if hidden and case.score is not None else ""
    saved = "Saved" if view.stores else "Noted in this tab"
    return f"{saved}: {verdict.verdict} on {shown}{members} ({decisions[0].reason}).{score}"


def _shown(kind: str, id: str) -> str:
    return f"{NOUNS[kind].lower()} {text.account(id) if kind == 'reviewer' else id}"


def _state() -> _State:
    return st.session_state.setdefault("_verdict_bar", _State())
