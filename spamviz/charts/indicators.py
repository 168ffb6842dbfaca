"""Figures 1 to 4 of Xu et al. 2013: each indicator's histograms, and their AUCs."""

from itertools import pairwise
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.indicators.catalogue import INDICATORS
from spamviz.indicators.indicator import FAMILIES

FAMILY_COLOURS = {
    "set": palette.CATEGORIES[7],
    "LI": palette.CATEGORIES[6],
    "IBI": palette.CATEGORIES[4],
    "CBI": palette.CATEGORIES[1],
}
_ROW_HEIGHT, _ROW_GAP, _COLUMN_GAP = 215, 62, 0.03


def histograms(
    bins: pd.DataFrame,
    sides: tuple[str, str] = ("Fake", "Genuine"),
    cumulative: bool = True,
    marked: tuple[str, float, float] | None = None,
    other_colour: str = palette.ORDINARY,
) -> go.Figure:
    """A panel for each indicator in `evaluation.distributions.distributions`; `marked` shades a range.

    Panel n has the axes x{n} and y{n}.
    """
    names = list(dict.fromkeys(bins["indicator"]))
    across = min(max(len(names), 1), 3 if len(names) in (5, 6, 9) else 4)
    down = max(-(-len(names) // across), 1)
    height = max(down * _ROW_HEIGHT, 300)
    columns = {name: bins[name].to_numpy() for name in bins}
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    for place, name in enumerate(names):
        row, column = divmod(place, across)
        number = str(place + 1) if place else ""
        own = {key: values[columns["indicator"] == name] for key, values in columns.items()}
        width = own["low"][1] - own["low"][0] if len(own["low"]) > 1 else 0.05
        edges = np.append(own["low"], own["low"][-1] + width)
        styles = (
            ("others", sides[1], other_colour, "dot"),
            ("suspects", sides[0], palette.SUSPECT, "solid"),
        )
        for side, label, colour, dash in styles:
            trace = _steps(edges, own[side], cumulative)
            trace["line"] = {"color": colour, "dash": dash, "width": 2 if cumulative else 1.5, "shape": "hv"}
            if not cumulative:
                trace |= {"fill": "tozeroy", "fillcolor": palette.translucent(colour, 0.12)}
            traces.append(
                trace
                | {"xaxis": f"x{number}", "yaxis": f"y{number}", "name": label, "legendgroup": side}
                | {"showlegend": place == 0, "visible": bool(own[side].any())}
            )

        left, top = column * (1 + _COLUMN_GAP) / across, 1 - row * (1 + _ROW_GAP / height) / down
        right = left + (1 + _COLUMN_GAP) / across - _COLUMN_GAP
        bottom = top - (1 + _ROW_GAP / height) / down + _ROW_GAP / height
        layout[f"xaxis{number}"] = {
            "anchor": f"y{number}",
            "domain": [left + (0 if cumulative or not column else 0.02), min(right, 1)],
            "range": [edges[0], edges[-1]],
            "nticks": 6,
        }
        layout[f"yaxis{number}"] = {
            "anchor": f"x{number}",
            "domain": [max(bottom, 0), top],
            "tickformat": ".3~%",
            "rangemode": "tozero",
            "nticks": 5,
            **({"range": [-0.02, 1.03], "dtick": 0.25, "showticklabels": not column} if cumulative else {}),
        }
        layout["annotations"].append(_heading(name, left, top))
        if marked and marked[0] == name:
            layout["shapes"].append(_band(number, *np.clip(marked[1:], edges[0], edges[-1])))
    layout |= {
        "height": height + 90,
        "margin": {"l": 44, "r": 8, "t": 62, "b": 28},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"},
        "dragmode": "select",
        "hovermode": "x",
        "selectdirection": "h",
    }
    return go.Figure({"data": traces, "layout": layout}, _validate=False)  # checking takes 40 ms


def _steps(edges: np.ndarray, accounts: np.ndarray, cumulative: bool) -> dict[str, Any]:
    """A histogram's outline, in shares of the side."""
    if cumulative:
        counts, ranges = accounts.cumsum(), [*(f"below {edge:.6g}" for edge in edges[1:-1]), "in all"]
    else:
        ranges = [f"from {low:.6g} to below {high:.6g}" for low, high in pairwise(edges[:-1])]
        counts, ranges = accounts, [*ranges, f"from {edges[-2]:.6g} up"]
    counts = np.append(counts, counts[-1])
    return {
        "type": "scatter",
        "mode": "lines+markers",  # Plotly selects only on traces with markers
        "marker": {"size": 1, "maxdisplayed": 1},
        "x": edges,
        "y": counts / max(accounts.sum(), 1),
        "text": [*ranges, ranges[-1]],
        "customdata": counts,
        "hovertemplate": "%{y:.1%} %{text} (%{customdata:,})",
    }


def _heading(name: str, left: float, top: float) -> dict[str, Any]:
    declared = INDICATORS[name]
    return {
        "text": f"<b>{declared.title}</b>",
        "hovertext": "<br>".join(wrap(f"{name}: {declared.definition}", 50)),
        "font": {"size": 12},
        "showarrow": False,
        **{"x": left, "xref": "paper", "xanchor": "left", "y": top, "yref": "paper", "yanchor": "bottom"},
    }


def _band(number: str, low: float, high: float) -> dict[str, Any]:
    return {
        "type": "rect",
        "fillcolor": palette.translucent(palette.ACCENT, 0.18),
        "line": {"width": 0},
        "layer": "below",
        **{"xref": f"x{number}", "x0": low, "x1": high, "yref": f"y{number} domain", "y0": 0, "y1": 1},
    }


def auc_bars(ranked: pd.DataFrame) -> go.Figure:
    """The rows of `evaluation.separation.separation`, sets first. A bar starts at chance."""
    ranked = ranked.sort_values("family", key=lambda family: family != "set", kind="stable")
    ranked = ranked.assign(label=ranked["title"] + " (" + ranked["name"] + ")")
    figure = go.Figure()
    for family, title in {"set": "A whole set", **FAMILIES}.items():
        own = ranked[ranked["family"] == family]
        figure.add_bar(
            name=title,
            orientation="h",
            y=own["label"],
            x=own["auc"] - 0.5,
            base=0.5,
            customdata=own[["name", "auc", "error"]].to_numpy(),
            text=[f"{auc:.2f}" for auc in own["auc"]],
            textposition="outside",
            textfont={"size": 11},
            cliponaxis=False,
            marker_color=FAMILY_COLOURS[family],
            hovertemplate="%{y}<br>AUC %{customdata[1]:.3f} ± %{customdata[2]:.3f}<extra></extra>",
        )
    lowest = ranked["auc"].min()
    return figure.update_layout(
        height=120 + 21 * len(ranked),
        margin={"l": 8, "r": 36, "t": 36, "b": 44},
        barmode="overlay",
        dragmode=False,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        xaxis={
            "range": [lowest - 0.04 if lowest < 0.5 else 0.5, 1],
            "showgrid": True,
            "title": "AUC: 0.5 is chance, 1 is perfect",
        },
        yaxis={"categoryorder": "array", "categoryarray": ranked["label"][::-1].tolist(), "dtick": 1},
    )
