"""Box plots that help to choose the colluder graph's window (Xu et al. 2013, Figures 10 and 11)."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.collusion.windows import KINDS

COLOURS = dict(zip(KINDS, (palette.ORDINARY, palette.UNSURE, palette.SUSPECT), strict=True))
LAYOUT = {"height": 360, "margin": {"l": 0, "r": 0, "t": 30, "b": 0}}


def weights_by_window(boxes: pd.DataFrame, names: Mapping[str, str]) -> go.Figure:
    """`names` has what to call each kind of link."""
    traces = [
        _box(own, [f"{window} days" for window in own["window"]], kind, names[kind])
        for kind in KINDS
        if len(own := boxes[boxes["kind"] == kind])
    ]
    order = [f"{window} days" for window in sorted(set(boxes["window"]))]
    return go.Figure(traces, LAYOUT).update_layout(
        boxmode="group",
        showlegend=True,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis={"title": "Window", "categoryarray": order},
        yaxis={"title": "Weight", "rangemode": "tozero"},
    )


def intervals_by_kind(boxes: pd.DataFrame, names: Mapping[str, str], window: int) -> go.Figure:
    """Each kind's median is under its box, and the window in use is a line."""
    traces = [
        _box(own, [f"{names[kind]}<br>median {own['median'].iloc[0]:,.0f}"], kind, names[kind])
        for kind in KINDS
        if len(own := boxes[boxes["kind"] == kind])
    ]
    line = {
        "type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": window, "y1": window,
        "line": {"color": palette.ACCENT, "dash": "dash"},
        "label": {"text": "Window", "textposition": "start", "font": {"color": palette.ACCENT}},
    }  # fmt: skip
    return go.Figure(traces, LAYOUT).update_layout(
        showlegend=False, shapes=[line], yaxis={"title": "Days apart", "rangemode": "tozero"}
    )


def _box(boxes: pd.DataFrame, x: list[str], kind: str, name: str) -> dict[str, Any]:
    columns = {"lowerfence": "low", "q1": "q1", "median": "median", "q3": "q3", "upperfence": "high"}
    quantiles = {part: boxes[column].tolist() for part, column in columns.items()}
    return {
        "type": "box",
        "x": x,
        "name": name,
        "marker": {"color": COLOURS[kind]},
        "yhoverformat": ".3~g",
        **quantiles,
    }
