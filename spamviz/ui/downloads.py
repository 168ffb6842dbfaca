"""Download buttons. A file is made only when its button is pressed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from spamviz.results.result import Result
from spamviz.ui import text
from spamviz.ui.widgets import PLOTLY_CONFIG
lazy from spamviz.cases.findings_report import findings_report
lazy from spamviz.cases.report import Showing
lazy from spamviz.dumps.export import table_bytes

ICON = ":material/download:"
FORMATS = {
    "csv": ("CSV", "text/csv"),
    "xlsx": ("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "parquet": ("Parquet", "application/vnd.apache.parquet"),
}


def file(label: str, content: Any, name: str, mime: str, where: Any = st, key: str | None = None) -> None:
    """`content` is bytes, text, or a function that makes them without calling Streamlit."""
    where.download_button(label, content, name, mime, key or f"download:{name}", on_click="ignore", icon=ICON)


def table(rows: Any | Callable[[], Any], stem: str, label: str = "Download", where: Any = st) -> None:
    """`rows` is a DataFrame or an Arrow table, or a function that gives one."""
    menu = where.popover(label, icon=ICON)
    for suffix, (title, mime) in FORMATS.items():
        file(title, partial(_table_bytes, rows, suffix), f"{stem}.{suffix}", mime, menu)


def figure(drawn: go.Figure, stem: str, label: str = "Download the figure", where: Any = st) -> None:
    """One HTML file that needs no network."""

    def page() -> str:
        return go.Figure(drawn).update_layout(template="plotly_white").to_html(config=PLOTLY_CONFIG)

    file(label, page, f"{stem}.html", "text/html", where)


def report(result: Result, site: str, where: Any = st) -> None:
    """All the findings as one printable page, with the names that the tab shows."""
    account, private = text.namer(), text.hiding_names()

    def page() -> str:
        return findings_report(result, site, Showing(account, private))

    file("Findings report", page, "findings.html", "text/html", where)


def _table_bytes(rows: Any, suffix: str) -> bytes:
    return table_bytes(rows() if callable(rows) else rows, suffix)
