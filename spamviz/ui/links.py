"""Ways to a case or another page. A link keeps the site, and never holds a name that is being hidden."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from streamlit.errors import StreamlitAPIException

from spamviz.ui import text

KINDS = ("reviewer", "review", "campaign", "product")
KEPT = ("site", "pseudonyms", "false_discovery")  # what a link carries to the next page


def page(name: str, label: str, where: Any = st, icon: str | None = None, **query: Any) -> None:
    """A link to pages/NAME.py. `label` is Markdown."""
    where.page_link(f"pages/{name}.py", label=label, icon=icon, help="", query_params=_kept() | query)


def open_page(name: str, **query: Any) -> None:
    # The sidebar's own parameters stay in the URL, and may not be set here.
    st.switch_page(f"pages/{name}.py", query_params=query)


def case(kind: str, id: str, label: str | None = None, where: Any = st, note: str = "") -> None:
    """A link to a case. `label` and `note` are shown as they stand."""
    shown = _shown(kind, id)
    aside = f" :gray[· {text.plain(note)}]" if note else ""
    page("case", f":blue[{text.plain(label or shown)}]{aside}", where, kind=kind, id=shown)


def open_case(kind: str, id: str) -> None:
    open_page("case", kind=kind, id=_shown(kind, id))


def case_url(kind: str, id: str) -> str:
    return "case?" + urlencode(_kept() | {"kind": kind, "id": _shown(kind, id)})


def selected_case() -> tuple[str, str] | None:
    """The kind and the real id of the case that the URL names."""
    kind, shown = st.query_params.get("kind"), st.query_params.get("id")
    if kind not in KINDS or shown is None:
        return None
    return kind, text.account_id(shown) if kind == "reviewer" else shown


def select_case(kind: str, id: str) -> None:
    """Put a case in the URL without leaving the page."""
    st.query_params.update(kind=kind, id=_shown(kind, id))


def leave_selection() -> None:
    """On a change of site: account 17 of one is not account 17 of another."""
    for name in ("kind", "id", "product"):
        with suppress(StreamlitAPIException):  # a widget holds it, and checks it
            st.query_params.pop(name, None)


def table(
    rows: pd.DataFrame,
    key: str,
    cases: Mapping[str, str] | None = None,
    accounts: Iterable[str] = (),
    limit: int = 1_000,
    total: int | None = None,
    column_config: Mapping[str, Any] | None = None,
    **options: Any,
) -> Any:
    """A table of the first `limit` rows, out of `total` if a query has cut them already.

    `cases` maps a column of ids to the kind of case that a click opens. `accounts` names other columns
    that hold an account or a list of them.
    """
    first = rows.head(limit)
    shown, config, name = first.copy(), dict(column_config or {}), text.namer()
    if pd.api.types.is_float_dtype(first.get("score")):
        shown["score"] = first["score"].clip(upper=0.99)  # rounded to 1.00, it would claim certainty
    for column in accounts:
        shown[column] = [
            list(map(name, v)) if pd.api.types.is_list_like(v) else name(v) for v in first[column]
        ]
    for column, kind in (cases or {}).items():
        if column not in first:
            continue
        ids = [None if pd.isna(id) else str(id) for id in first[column].tolist()]
        labels = [id and _button_label(name(id) if kind == "reviewer" else id) for id in ids]
        shown[column] = pd.array(labels, dtype="str")
        given = config.get(column) or {}
        given = {"label": given} if isinstance(given, str) else given
        click = f"{key}:{column}"
        config[column] = st.column_config.ButtonColumn(
            given.get("label") or column.replace("_", " ").capitalize(),
            width=given.get("width"),
            help=given.get("help") or "Click one to open its case.",
            pinned=given.get("pinned"),
            alignment="left",
            type="tertiary",
            on_click=_open_clicked,
            args=(click, kind, ids),
            key=click,
        )
    state = st.dataframe(
        shown, key=key, column_config=config, **{"hide_index": True, "placeholder": "", **options}
    )
    if (total or len(rows)) > len(first):
        st.caption(f"The first {len(first):,} of {total or len(rows):,} rows.")
    return state


def _open_clicked(click: str, kind: str, ids: list[str | None]) -> None:
    if id := ids[st.session_state[click].row]:
        open_case(kind, id)


def _button_label(name: str) -> str:
    # A button's label is text, except for a leading icon code.
    return "\u2060" + name if name.startswith(":") else name


def _shown(kind: str, id: str) -> str:
    return text.account(id) if kind == "reviewer" else str(id)


def _kept() -> dict[str, str]:
    values = {name: st.session_state.get(name) for name in KEPT}
    return {name: "true" if value is True else str(value) for name, value in values.items() if value}
