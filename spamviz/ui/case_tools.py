"""What sits beside a case's evidence: the map, assignment, and the documents to hand over."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from spamviz.cases import statement
from spamviz.cases.case import Case
from spamviz.cases.report import Showing, case_report
from spamviz.cases.surroundings import OpenCase
from spamviz.charts.maps import shops_map
from spamviz.ui import dialogs, downloads, links, text
from spamviz.ui.view import View
from spamviz.workspace.decisions import DecisionStore, Entry, case_key
from spamviz.workspace.holds import assign, holds_of, people

MAP_HEIGHT = 220


def from_record(
    store: DecisionStore, history: Sequence[Entry], entry: str | None
) -> tuple[OpenCase | None, str | None]:
    """The snapshot kept with one entry, or else the latest, and its time."""
    for made in sorted(history, key=lambda made: str(made.entry) != entry):
        if snapshot := store.snapshots([made.entry]).get(made.entry):
            case = Case.from_snapshot(snapshot)
            fellows = store.snapshots(store.entries_of(made.step)).values() if case.kind == "campaign" else ()
            members = [kept for kept in fellows if kept["kind"] == "reviewer" and kept["id"] in case.members]
            return OpenCase(case, [Case.from_snapshot(member) for member in members]), made.time
    return None, None


def wider_decisions(store: DecisionStore, case: Case) -> list[Entry]:
    """Those on a review's author, and imported ones on its campaign, which leave no entry for each member."""
    on_author = store.history("reviewer", case.author) if case.author else []
    on_campaign = store.history("campaign", case.campaign) if case.campaign else []
    return [*on_author, *(entry for entry in on_campaign if entry.action == "import")]


def show(view: View, opened: OpenCase, showing: Showing, standing: Entry | None, as_of: str | None) -> None:
    case = opened.case
    with st.container(key="case_places"):
        _map(case)
    row = st.container(horizontal=True, gap="xsmall")
    report = partial(case_report, case, view.site.name, replace(showing, url=None, choosing=False), as_of)
    stem = statement.file_stem(text.account(case.id) if case.kind == "reviewer" else case.id)
    downloads.file("Report", report, f"{case.kind}-{stem}.html", "text/html", row, key="case_report")
    row.button(
        "Assign", "assign_case", icon=":material/person_add:", on_click=_assign, args=(view.store, case)
    )
    if case.kind != "product":
        cleared = case.kind != "campaign" and standing is not None and standing.verdict == "genuine"
        row.button(
            "Statement",
            "statement",
            "The reasons, for the account's holder. It needs a verdict of fake or genuine, and real names.",
            partial(_statement, view, opened, cleared),
            icon=":material/mail:",
            disabled=standing is None or standing.verdict == "unsure" or text.hiding_names(),
        )
    if case.kind == "reviewer" and not view.run:
        row, account = st.container(horizontal=True, gap="xsmall"), text.account(case.id)
        links.page("graph", ":primary[In the graph]", row, around=account)
        links.page("groups", ":primary[Its groups]", row, account=account)
        if case.places:
            links.page("trajectories", ":primary[Its travels]", row, account=account)


def choose_person(store: DecisionStore) -> str | None:
    return st.selectbox(
        "Assign to", people(store), None, placeholder="Choose or type a name", accept_new_options=True
    )


@dialogs.lasting("Assign this case")
def _assign(store: DecisionStore, case: Case) -> None:
    assignee = holds_of(store).assignees.get(case_key(case.kind, case.id))
    st.write(f"It is assigned to {text.plain(assignee or 'nobody')}.")
    chosen, row = choose_person(store), st.container(horizontal=True)
    if row.button("Assign", type="primary", disabled=not chosen):
        assign(store, [(case.kind, case.id)], chosen)
        dialogs.finish(f"Assigned to {chosen}.")
    if row.button("Release", disabled=not assignee):
        assign(store, [(case.kind, case.id)], None)
        dialogs.finish("Released.")


@dialogs.lasting("Statement of reasons", width="medium")
def _statement(view: View, opened: OpenCase, cleared: bool) -> None:
    store, site = view.store, view.site.name
    appeal = statement.APPEAL
    if not cleared:
        appeal = st.text_input("How to appeal", appeal, key="appeal", persist_state="session")
    if opened.case.kind == "campaign":
        st.write("One text file for each member who has a verdict. None of them names another account.")
        content = partial(statement.statements_zip, store, opened.members, site, appeal)
        downloads.file("Download the statements", content, "statements.zip", "application/zip")
    elif written := statement.statement_for(store, opened.case, site, appeal):
        st.code(written, language=None, wrap_lines=True, height=420)
        downloads.file(
            "Download", written, f"statement-{statement.file_stem(opened.case.id)}.txt", "text/plain"
        )


def _map(case: Case) -> None:
    if case.places:
        dark = st.context.theme.type == "dark"
        st.session_state["_case_map"] = shops_map(
            pd.DataFrame(case.places), dark=dark, width=360, height=MAP_HEIGHT
        )
    if deck := st.session_state.get("_case_map"):
        st.pydeck_chart(deck, height=MAP_HEIGHT, key="case_map", alt="Where the products of this case are")
    if not case.places:
        # Starting WebGL takes longer than all the rest of a case, so the last map is hidden and not dropped.
        st.html("<style>.st-key-case_places { position: absolute; visibility: hidden; }</style>")
