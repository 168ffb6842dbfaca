"""Acting on many cases at once, after seeing how many they are."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st

from spamviz.cases.deciding import REASONS, Verdict, decisions_on_all, members_covered
from spamviz.cases.report import NOUNS
from spamviz.errors import InputError
from spamviz.results.result import Result
from spamviz.ui import case_tools, dialogs, session, text
from spamviz.ui.view import View
from spamviz.workspace.decisions import KINDS, VERDICTS
from spamviz.workspace.holds import CaseName, assign, snooze

SNOOZES = {"An hour": timedelta(hours=1), "A day": timedelta(days=1), "A week": timedelta(weeks=1)}


@dialogs.lasting("Decide these cases")
def decide(view: View, result: Result, cases: pa.Table, seen: int) -> None:
    """The cases are those that were on the page when the dialog opened, and `seen` is from then too."""
    names, store = _names(cases), view.store
    st.write(f"This decides **{_in_words(cases)}**. You can undo it as one step.")
    if members := len(members_covered(result, store, names)):
        st.write(f"It also decides **{text.count(members, 'other member')}** of those campaigns.")
    cautions = {
        "not flagged": pc.sum(pc.invert(cases["flagged"]), min_count=0).as_py(),
        "already decided": pc.sum(pc.is_in(cases["state"], pa.array(VERDICTS)), min_count=0).as_py(),
        "held by a colleague": pc.sum(
            pc.not_equal(cases["holder"], view.moderator or ""), min_count=0
        ).as_py(),
    }
    if any(cautions.values()):
        st.warning("Among them: " + ", ".join(f"{n:,} {what}" for what, n in cautions.items() if n) + ".")
    verdict = st.segmented_control("Verdict", VERDICTS, format_func=str.capitalize)
    fitting = [reason for reason, goes_with in REASONS.items() if goes_with == verdict]
    reason = st.selectbox("Reason", fitting, None, placeholder="The one that each case's evidence suggests")
    note, moderator = st.text_input("Note"), session.ask_name()
    label = f"Decide {text.count(len(names) + members, 'case')}"
    if st.button(label, type="primary", disabled=not (verdict and moderator)) and verdict and moderator:
        try:
            with st.spinner("Recording the evidence on each"):
                decisions = decisions_on_all(
                    result, store, names, Verdict(verdict, reason or "", note.strip())
                )
                store.record(decisions, moderator, action="bulk", run=result.run, seen=seen)
        except InputError as error:
            st.error(text.plain(error))
        else:
            dialogs.finish(f"Saved: {verdict} on {text.count(len(decisions), 'case')}.")


@dialogs.lasting("Assign these cases")
def hand_out(view: View, cases: pa.Table) -> None:
    st.write(f"Nobody else is handed an assigned case. These are **{_in_words(cases)}**.")
    chosen, row = case_tools.choose_person(view.store), st.container(horizontal=True)
    for label, assignee in (("Assign", chosen), ("Claim for me", view.moderator), ("Release", "")):
        if row.button(label, type="primary" if label == "Assign" else "secondary", disabled=assignee is None):
            assign(view.store, _names(cases), assignee)
            dialogs.finish(f"Assigned to {assignee or 'nobody'}: {text.count(cases.num_rows, 'case')}.")


@dialogs.lasting("Snooze these cases")
def put_off(view: View, cases: pa.Table) -> None:
    st.write(f"Keep **{_in_words(cases)}** out of the queue for:")
    row = st.container(horizontal=True)
    for label, length in {**SNOOZES, "Wake now": None}.items():
        if row.button(label):
            snooze(view.store, _names(cases), datetime.now(UTC) + length if length else None)
            dialogs.finish(f"{'Snoozed' if length else 'Woken'}: {text.count(cases.num_rows, 'case')}.")


def _names(cases: pa.Table) -> list[CaseName]:
    return list(zip(cases["kind"].to_pylist(), cases["id"].to_pylist(), strict=True))


def _in_words(cases: pa.Table) -> str:
    counts = {count["values"]: count["counts"] for count in pc.value_counts(cases["kind"]).to_pylist()}
    return ", ".join(text.count(counts[kind], NOUNS[kind].lower()) for kind in KINDS if kind in counts)
