"""How methods compare: curves, the papers' bars, and what a parameter does."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.evaluation.metrics import METRICS
from spamviz.evaluation.neighbourhoods import PAIRS
from spamviz.methods.catalogue import METHODS

LAYOUT = {
    "height": 340,
    "margin": {"l": 0, "r": 20, "t": 30, "b": 0},
    "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
}
SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%"}
# The second blue and the second yellow come last, away from the methods that are shown first.
COLOURS = [palette.CATEGORIES[place] for place in (0, 1, 2, 3, 6, 7, 4, 5)]
CHANCE = {"type": "line", "line": {"color": palette.ORDINARY, "dash": "dot", "width": 1}}


def curves(lines: Mapping[str, Mapping[str, np.ndarray]], points: pd.DataFrame) -> go.Figure:
    """ROC on the left and precision against recall on the right.

    `lines` has each method's `Ranking.curve`. `points` has its `method`, `recall`,
    `accuracy` and `base_rate` as it flags now.
    """
    traces = []
    for now in points.to_dict("records"):
        line, base_rate = lines[now["method"]], now["base_rate"]
        false_alarms = 1 - (now["accuracy"] - now["recall"] * base_rate) / (1 - base_rate)
        caught, accused = now["recall"] * base_rate, false_alarms * (1 - base_rate)
        precision = caught / (caught + accused) if caught + accused > 1e-9 else None
        shared = {"type": "scatter", "name": METHODS[now["method"]].title, "legendgroup": now["method"]}
        stroke = {"mode": "lines", "line": _stroke(now["method"])}
        dot = {
            "mode": "markers",
            "marker": {"color": _colour(now["method"]), "size": 10},
            "showlegend": False,
        }
        right = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
        traces += [
            shared | stroke | {"x": np.r_[0, line["false_alarms"]], "y": np.r_[0, line["recall"]]},
            shared | dot | {"x": [false_alarms], "y": [now["recall"]]},
            shared | stroke | right | {"x": line["recall"], "y": line["precision"]},
            shared | dot | right | {"x": [now["recall"]], "y": [precision]},
        ]
    base_rate, axis = float(points["base_rate"].mean()), SHARE | {"hoverformat": ".1%"}
    layout = {
        "xaxis": axis | {"title": "Genuine ones flagged (ROC curve)", "domain": [0, 0.45]},
        "yaxis": axis | {"title": "Fakes caught"},
        "xaxis2": axis | {"title": "Fakes caught (recall)", "domain": [0.55, 1], "anchor": "y2"},
        "yaxis2": axis | {"title": "Flags that are right (precision)", "anchor": "x2"},
        "shapes": [
            CHANCE | {"x0": 0, "y0": 0, "x1": 1, "y1": 1},
            CHANCE | {"xref": "x2", "yref": "y2", "x0": 0, "x1": 1, "y0": base_rate, "y1": base_rate},
        ],
    }
    return go.Figure(traces, LAYOUT | layout)


def measures(
    table: pd.DataFrame, metrics: tuple[str, ...] = ("precision", "recall", "accuracy", "f1")
) -> go.Figure:
    """SpamTracer's Figure 5, from `summarise`'s table, with standard errors."""
    traces = [
        {
            "type": "bar",
            "name": METHODS[row["method"]].title,
            "x": [METRICS[metric] for metric in metrics],
            "y": [row[metric] for metric in metrics],
            "error_y": _errors([row[f"{metric}_se"] for metric in metrics], palette.ORDINARY),
            "marker": {"color": _colour(row["method"]), "pattern": {"shape": "/" * _repeats(row["method"])}},
        }
        for row in table.to_dict("records")
    ]
    return go.Figure(
        traces, LAYOUT | {"showlegend": True, "yaxis": {"range": [0, 1.02], "hoverformat": ".3f"}}
    )


def by_parameter(table: pd.DataFrame, parameter: str, title: str, current: float) -> go.Figure:
    """Xu's Figures 8 and 9: one method's F1 and MCC along a parameter, with the value in use marked."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": METRICS[metric],
            "x": table[parameter].tolist(),
            "y": table[metric].tolist(),
            "error_y": _errors(table[f"{metric}_se"].tolist(), colour),
            "line": {"color": colour},
        }
        for metric, colour in zip(("f1", "mcc"), palette.CATEGORIES, strict=False)
    ]
    marker = CHANCE | {"x0": current, "x1": current, "yref": "paper", "y0": 0, "y1": 1}
    return go.Figure(
        traces, LAYOUT | {"xaxis": {"title": title}, "yaxis": {"hoverformat": ".3f"}, "shapes": [marker]}
    )


def similarities(table: pd.DataFrame) -> go.Figure:
    """Xu's Figure 6, from `Neighbourhoods.similarities`."""
    traces = [
        {
            "type": "scatter",
            "name": pair,
            "x": own["similarity"],
            "y": own["share"],
            "line": {"color": colour},
        }
        for pair, colour in zip(PAIRS, (palette.GENUINE, palette.UNSURE, palette.SUSPECT), strict=True)
        if len(own := table[table["pair"] == pair])
    ]
    axes = {
        "xaxis": {"title": "Similarity of two accounts"},
        "yaxis": {"title": "Pairs above it", "type": "log", "dtick": 1, "tickformat": ".2~p"},
    }
    return go.Figure(traces, LAYOUT | axes | {"showlegend": True})


def neighbour_counts(table: pd.DataFrame, k: int) -> go.Figure:
    """Xu's Figure 7, from `Neighbourhoods.neighbours`. Accounts left of k fall back on indicators."""
    x = np.maximum(table["neighbours"], 0.5)  # a log axis has no 0
    line = {"color": palette.ACCENT, "shape": "hv"}
    trace = {"type": "scatter", "mode": "lines", "x": x, "y": table["share"], "line": line,
             "text": table["neighbours"],
             "hovertemplate": "%{y:.1%} have at most %{text}<extra></extra>"}  # fmt: skip
    ticks = [digit * 10**power for power in range(6) for digit in (1, 3)]
    marker = CHANCE | {"x0": k, "x1": k, "yref": "paper", "y0": 0, "y1": 1}
    axes = {
        "xaxis": {"title": "Labelled neighbours (the dotted line is k)", "type": "log", "tickvals": ticks},
        "yaxis": SHARE | {"title": "Accounts with at most so many"},
    }
    return go.Figure([trace], LAYOUT | axes | {"shapes": [marker]})


def _colour(method: str) -> str:
    """A method keeps its colour whichever others are shown."""
    return COLOURS[list(METHODS).index(method) % len(COLOURS)]


def _repeats(method: str) -> bool:
    return list(METHODS).index(method) >= len(COLOURS)


def _stroke(method: str) -> dict[str, Any]:
    return {"color": _colour(method), "dash": "dash" if _repeats(method) else "solid"}


def _errors(values: list[float], colour: str) -> dict[str, Any]:
    return {"array": values, "color": colour, "thickness": 1, "width": 3}
