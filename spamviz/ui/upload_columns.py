"""How each column of an upload was read, and the lists that correct it."""

import shlex
from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from spamviz.dumps.cells import as_text
from spamviz.dumps.choices import ANSWERS, Choices, Question
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.dump import Dump
from spamviz.dumps.planning import Batch
from spamviz.dumps.report import TableReport
from spamviz.dumps.roles import ROLES
from spamviz.dumps.vocabulary import CORE_ROLES
from spamviz.ui import text
from spamviz.ui.upload import Upload

NO_COLUMN = ""
TITLES = {role: role.replace("_", " ").capitalize() for role in ROLES} | {
    "url": "Link",
    "joined": "Account's first day",
    "opened": "Product's first day",
    "device": "Device or address",
}
QUESTIONS = {
    "dates": "Dates",
    "scale": "Ratings",
    "fake_label": "Labels",
    "files_are": "Files with no product column",
}


def ask(upload: Upload, question: Question) -> None:
    with st.container(border=True, key="question"):
        st.markdown(f":orange[:material/help:] {text.plain(question.problem)}")
        row = st.container(horizontal=True)
        for answer in question.answers:
            label = ANSWERS[question.choice][answer]
            row.button(
                text.plain(label),
                f"answer:{answer}",
                on_click=upload.correct,
                kwargs={question.choice: answer},
            )
        if question.choice == "columns":
            st.caption("Choose the columns below.")


def show_tables(upload: Upload, dump: Dump | None, choices: Choices) -> Mapping[str, str]:
    """Each table's columns with their roles and first values. Gives the roles as they stand."""
    raws = {raw.name: raw for raw in upload.contents.tables if raw.table.num_rows}
    if dump and dump.report:
        reports = dump.report.tables
    else:  # what can be told without the answer
        largest = sorted(raws.values(), key=lambda raw: -raw.table.num_rows)[:3]
        reports = [_first_guess(raw, choices) for raw in largest]
    for place, report in enumerate(reports[:8]):
        used = "" if report.matched is None else f" about {report.holds}, {report.matched:,} of them used"
        st.markdown(f"**{text.plain(report.title)}** :gray[· {text.count(report.rows, 'row')}{used}]")
        rows = _rows(raws[report.files[0]], report)
        widths = {"Column": 170, "Read as": 240, "First values": "large"}
        st.dataframe(
            rows,
            hide_index=True,
            key=f"columns-{place}",
            row_height=30,
            height=min(len(rows), 12) * 30 + 38,
            column_config={name: st.column_config.TextColumn(width=width) for name, width in widths.items()},  # type: ignore[arg-type]
        )
    if len(reports) > 8:
        st.caption(f"{text.count(len(reports) - 8, 'more layout')} not shown.")
    return {role: name for report in reversed(reports) for role, name in report.columns.items()}


def show_corrections(upload: Upload, roles: Mapping[str, str], choices: Choices) -> None:
    raws = [raw for raw in upload.contents.tables if raw.table.num_rows]
    names = list(dict.fromkeys(name for raw in raws for name in raw.table.column_names if name))
    for role, where in zip(CORE_ROLES, st.columns(len(CORE_ROLES)), strict=True):
        _choose_column(upload, role, roles.get(role, NO_COLUMN), names, where)
    more = st.expander("Other roles, date order and rating scale", key="more_roles", on_change="rerun")
    if more.open:
        others = [role for role in ROLES if role not in CORE_ROLES]
        places = [place for _ in range(0, len(others) + len(QUESTIONS), 4) for place in more.columns(4)]
        for choice, where in zip(QUESTIONS, places, strict=False):
            _choose_answer(upload, choice, getattr(choices, choice), where)
        for role, where in zip(others, places[len(QUESTIONS) :], strict=False):
            _choose_column(upload, role, roles.get(role, NO_COLUMN), names, where)
    if options := choices.options():
        row = st.container(horizontal=True, vertical_alignment="center")
        row.caption("The site remembers these choices. On the command line:", width="content")
        row.code(shlex.join(options), language=None, wrap_lines=True)
        row.button("Undo all", icon=":material/undo:", type="tertiary", on_click=_undo, args=(upload,))


def _first_guess(raw: RawTable, choices: Choices) -> TableReport:
    return TableReport(
        [raw.name], "reviews", raw.table.num_rows, Batch.of([raw], choices).found.columns, {}, []
    )


def _rows(raw: RawTable, report: TableReport) -> pd.DataFrame:
    roles = {name: role for role, name in report.columns.items()}
    places = {name: place for place, name in enumerate(roles) if raw.header}
    rows = []
    for name in sorted(raw.table.column_names, key=lambda name: places.get(name, len(places))):
        role = roles.get(name, "")
        values = as_text(raw.table[name].slice(0, 500)).drop_null().unique()[:4].to_pylist()
        if text.hiding_names() and role not in ("product", "rating", "date"):  # any other may hold a name
            values = text.accounts(values) if role == "reviewer" else ["(hidden with the names)"]
        reading = f" ({report.readings[role]})" if role in report.readings else ""
        read_as = TITLES[role] + reading if role else "no role, kept" if name in report.kept else "no role"
        rows.append((name, read_as, "  ·  ".join(" ".join(value[:70].split()) for value in values)))
    return pd.DataFrame(rows, columns=["Column", "Read as", "First values"])


def _choose_column(upload: Upload, role: str, current: str, names: list[str], where: Any) -> None:
    key = f"role-{role}"
    st.session_state[key] = current
    where.selectbox(
        TITLES[role],
        [NO_COLUMN, *names],
        key=key,
        format_func=lambda name: name or "(none)",
        on_change=lambda: upload.correct(columns={role: st.session_state[key]}),
    )


def _choose_answer(upload: Upload, choice: str, current: str | None, where: Any) -> None:
    key = f"choice-{choice}"
    st.session_state[key] = current
    where.selectbox(
        QUESTIONS[choice],
        list(ANSWERS[choice]),
        key=key,
        format_func=ANSWERS[choice].get,
        placeholder="From the values",
        on_change=lambda: upload.correct(**{choice: st.session_state[key]}),
    )


def _undo(upload: Upload) -> None:
    upload.corrections, upload.afresh = Choices(), True
