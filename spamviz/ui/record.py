"""The record of decisions on screen: what stands, every step, undo and import."""

from typing import Any

import pandas as pd
import streamlit as st

from spamviz.cases.report import NOUNS, moment
from spamviz.errors import InputError
from spamviz.ui import dialogs, links, session, text
from spamviz.ui.verdict_bar import describe
from spamviz.ui.view import View
from spamviz.workspace.decisions import DecisionStore, Step
from spamviz.workspace.exchange import import_decisions, read_decisions

STEPS = 500


def case_column(rows: pd.DataFrame, key: str, titles: str = "id") -> tuple[list[str], Any]:
    """The labels and the configuration of a column that opens cases of mixed kinds."""
    names, account = list(zip(rows["kind"], rows["id"], strict=True)), text.namer()
    labels = [
        links._button_label(account(id) if kind == "reviewer" else title)
        for (kind, id), title in zip(names, rows[titles], strict=True)
    ]
    return labels, st.column_config.ButtonColumn(
        "Case",
        width=250 if (rows["kind"] == "product").any() else 170,
        help="Click one to open it.",
        alignment="left",
        type="tertiary",
        key=key,
        on_click=lambda: links.open_case(*names[st.session_state[key].row]),
    )


def show_decisions(rows: pd.DataFrame) -> None:
    labels, column = case_column(rows, "decision_click")
    table = {
        "When": rows["time"].map(moment),
        "Kind": rows["kind"].map(NOUNS),
        "Case": pd.array(labels, dtype="str"),
        "Verdict": rows["verdict"],
        "Reason": rows["reason"],
        "By": rows["moderator"],
        "Note": "" if text.hiding_names() else rows["note"],
        "Reference": rows["entry"],
    }
    st.dataframe(pd.DataFrame(table), column_config={"Case": column}, hide_index=True, row_height=30)


def show_steps(view: View) -> None:
    steps = view.store.steps(STEPS)
    table = {
        "Step": [step.step for step in steps],
        "When": [moment(step.time) for step in steps],
        "By": [step.moderator for step in steps],
        "What": [("Undid: " if step.action == "undo" else "") + describe(step) for step in steps],
        "Undo": [None if step.undone or step.action == "undo" else "Undo" for step in steps],
        "State": ["undone" if step.undone else "" for step in steps],
    }

    def choose() -> None:
        _undo(view.store, steps[st.session_state["undo_click"].row])

    undo = st.column_config.ButtonColumn("Undo", type="tertiary", key="undo_click", on_click=choose)
    st.dataframe(
        pd.DataFrame(table),
        column_config={"Undo": undo},
        hide_index=True,
        placeholder="",
        row_height=30,
    )
    if len(steps) == STEPS:
        st.caption(f"The latest {STEPS} steps. A case's page shows all of its own.")


@dialogs.lasting("Undo this step")
def _undo(store: DecisionStore, step: Step) -> None:
    st.write(
        text.plain(f"This takes back {describe(step)}, by {step.moderator}. The record keeps both steps.")
    )
    moderator = session.ask_name()
    if st.button("Undo", type="primary", disabled=not moderator) and moderator:
        try:
            store.undo(step.step, moderator)
        except InputError as error:
            st.error(text.plain(error))
        else:
            dialogs.finish(f"Undone: {describe(step)}.")


@dialogs.lasting("Import decisions")
def import_file(store: DecisionStore) -> None:
    file = st.file_uploader(
        "A table with kind, id and verdict, and optionally reason, moderator, time and note",
        ["csv", "xlsx", "parquet"],
    )
    moderator = session.ask_name()
    try:
        if file and moderator:
            decisions = read_decisions(file, file.name)
            if st.button(f"Import {text.count(len(decisions), 'decision')}", type="primary"):
                dialogs.finish(str(import_decisions(store, decisions, moderator)))
    except InputError as error:
        st.error(text.plain(error))
