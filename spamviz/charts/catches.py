"""How many planted accounts each method caught, and how many honest ones it flagged on the way."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.methods.catalogue import METHODS
from spamviz.simulation.challenge import Catch


def catch_bars(catches: Mapping[str, Catch | None], planted: int) -> go.Figure:
    """A row for each method by name. One that has no answer yet keeps its row."""
    titles = [
        METHODS[name].title + ("" if METHODS[name].needs_labels else " (no labels)") for name in catches
    ]
    found = catches.values()
    caught = [catch.caught if catch else 0 for catch in found]
    accused = [catch.accused if catch else 0 for catch in found]
    honest = next((f", of {catch.honest:,}" for catch in found if catch), "")
    bar: dict[str, Any] = {"type": "bar", "orientation": "h", "y": titles, "hoverinfo": "skip"}
    counted = bar | {"textposition": "outside", "cliponaxis": False, "constraintext": "none"}
    traces = [
        bar
        | {"x": [planted] * len(titles), "marker": {"color": palette.translucent(palette.ORDINARY, 0.18)}},
        counted | {"x": caught, "text": list(map(_caught, found)), "marker": {"color": palette.SUSPECT}},
        counted
        | {"x": accused, "text": [f"{catch.accused:,}" if catch else "" for catch in found], "xaxis": "x2"}
        | {"marker": {"color": palette.ACCENT}},
    ]
    axis = {"showticklabels": False, "showgrid": False, "fixedrange": True, "side": "top"}
    layout = {
        "barmode": "overlay",
        "showlegend": False,
        "margin": {"l": 0, "r": 0, "t": 40, "b": 0},
        "xaxis": axis
        | {"domain": [0, 0.56], "range": [0, 1.15 * planted]}
        | _title(f"Caught, of {planted:,}"),
        "xaxis2": axis
        | {"domain": [0.6, 1], "range": [0, 1.3 * max(planted, *accused)], "anchor": "y"}
        | _title(f"Honest flagged{honest}"),
        "yaxis": {"autorange": "reversed", "fixedrange": True},
    }
    return go.Figure(traces, layout)


def _title(text: str) -> dict[str, Any]:
    return {"title": {"text": text, "standoff": 4}}


def _caught(catch: Catch | None) -> str:
    if catch is None:
        return "working…"
    return f"{catch.caught:,}" + (f" (can't judge {catch.unjudged:,})" if catch.unjudged else "")
